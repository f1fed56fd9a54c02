"""Warns of one face under two names, and of people whom a seat could take for each other."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from seatwise.config.recognition import RecognitionConfig
from seatwise.recognition.classifiers import fit_classifier, load_likeness
from seatwise.storage.gallery import Faces

ALIKE, SAME = 0.0, 4.0
"""The log-odds that two people's faces are one person's, given how many there are to compare."""
MIN_CROWD = 50
"""In a smaller gallery, a chance resemblance would count for too much."""


def resemblances(
    fingerprint: str, faces: Faces, person_ids: Iterable[str], name_of: Callable[[str], str]
) -> Iterator[tuple[str, str]]:
    """Each of `person_ids` who looks like someone else in `faces`, with a warning."""
    rows = defaultdict(list)
    for row, person_id in enumerate(faces.person_ids):
        rows[person_id].append(row)
    everyone = fit_classifier(fingerprint, RecognitionConfig(), faces.person_ids, faces.vectors)
    likeness, crowd = load_likeness(fingerprint), math.log(max(len(rows), MIN_CROWD))
    for person_id in person_ids:
        odds: dict[str, float] = {}
        for vector in faces.vectors[rows[person_id][-3:]]:
            others = [one for one in everyone.score(vector).people if one != person_id]
            for other in others[:1]:
                ratio = likeness.same_person(vector, faces.vectors[rows[other]]) - crowd
                odds[other] = max(ratio, odds.get(other, ratio))
        for other, log_odds in odds.items():
            if log_odds >= SAME:
                advice = "if they are one person, merge them, and else remove the wrong photo"
                yield person_id, f"this seems to be the face of {name_of(other)}; {advice}"
            elif log_odds >= ALIKE:
                advice = "add more photos of both, and check their seats"
                yield person_id, f"looks like {name_of(other)}; {advice}"
