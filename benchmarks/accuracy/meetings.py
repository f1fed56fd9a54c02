"""Simulated meetings: a person's first photo enrols them, and each later one is a meeting."""

from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.accuracy.photos import Described, first_photos, looks_of
from models.faces import engine_for
from seatwise.config.file import Config
from seatwise.domain.people import Person, Sample
from seatwise.enrolment.learning import Candidate, learn
from seatwise.recognition.classifiers import fit_classifier
from seatwise.storage.database import Database
from seatwise.storage.gallery import Gallery
from seatwise.tools.evaluation.trials import Trial, try_looks

MEETINGS = 10


@dataclass
class Season:
    trials: list[Trial] = field(default_factory=list)
    """From the second meeting on, since nothing is learned before the first."""
    learned: int = 0
    impostors_learned: set[tuple[str, str]] = field(default_factory=set)
    """Who, and as whom."""


def hold_meetings(
    folder: Path, features: str, people: Described, enrolled: int, mode: str
) -> Season:
    """`mode` is `off`, `on`, or `confirmed`, in which an operator confirms each enrolled person.

    Every third of the most photographed people is an impostor, as is everyone not enrolled. Each
    of their photos is offered as a sample of whoever it matches best, named or not.
    """
    ranked = sorted(people, key=lambda label: -len(people[label]))
    known = set([label for index, label in enumerate(ranked) if index % 3][:enrolled])
    fingerprint, config, season = engine_for(features).fingerprint, Config(), Season()
    with closing(Database(folder)) as database:
        gallery = Gallery(database)
        with database.writing():
            for label, vectors in first_photos(people, sorted(known)).items():
                samples = [Sample(b"", 1.0, vector, fingerprint, "first") for vector in vectors]
                gallery.add(Person(label, label), samples, "photo")

        for meeting in range(1, MEETINGS + 1):
            faces = gallery.faces(fingerprint)
            classifier = fit_classifier(
                fingerprint, config.recognition, faces.person_ids, faces.vectors
            )
            candidates = defaultdict(list)
            for label, vectors in people.items():
                # An impostor's photos start again when they run out: they sit through them all.
                if label in known and meeting >= len(vectors):
                    continue
                if (vector := vectors[meeting % len(vectors)]) is None:
                    continue
                (trial,) = try_looks(classifier, label, label in known, looks_of([vector]))
                season.trials += [trial] * (meeting > 1)
                sample = Sample(b"", 1.0, vector, fingerprint, f"{label} {meeting}")
                vouched = trial.enrolled and mode == "confirmed"
                candidates[label if vouched else trial.scores.leader].append(
                    Candidate(sample, vouched)
                )
            if mode != "off":
                season.learned += learn(gallery, fingerprint, config, str(meeting), candidates)
        season.impostors_learned = {
            (sitter, label)
            for label in known
            for sample in gallery.samples(label)
            if (sitter := sample.digest.split()[0]) not in ("first", label)
        }
    return season
