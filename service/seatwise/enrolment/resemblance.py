"""Finds one face under two names, and people whom a seat could take for each other."""

import math
import threading
import time
from collections import defaultdict
from dataclasses import dataclass

from seatwise.config.recognition import RecognitionConfig
from seatwise.recognition.classifiers import fit_classifier, load_likeness
from seatwise.storage.gallery import Faces, Gallery, Revision

ALIKE, SAME_FACE = 0.0, 4.0
"""The log-odds that two people's faces are one person's, given how many there are to compare:
even odds, and about 50 to 1."""
MIN_CROWD = 50
"""In a smaller gallery, a chance resemblance would count for too much."""
SAMPLES_COMPARED = 3
SEARCH_STEP_S = 0.5


@dataclass(frozen=True, slots=True)
class Lookalike:
    """Someone whose face is like another person's."""

    person_id: str
    same_face: bool

    def warning(self, name: str) -> str:
        if self.same_face:
            advice = "if they are one person, merge them, and else remove the wrong photo"
            return f"this seems to be the face of {name}; {advice}"
        return f"looks like {name}; add more photos of both, and check their seats"


class LookalikeFinder:
    """Compares one person at a time with all the others in a set of faces."""

    def __init__(self, fingerprint: str, faces: Faces) -> None:
        self.rows: dict[str, list[int]] = defaultdict(list)
        """By person: where their vectors are in `faces`."""
        for row, person_id in enumerate(faces.person_ids):
            self.rows[person_id].append(row)
        self._vectors, self._likeness = faces.vectors, load_likeness(fingerprint)
        settings = RecognitionConfig()
        self._everyone = fit_classifier(fingerprint, settings, faces.person_ids, faces.vectors)
        self._crowd = math.log(max(len(self.rows), MIN_CROWD))

    def like(self, person_id: str) -> list[Lookalike]:
        odds: dict[str, float] = {}
        for vector in self._vectors[self.rows[person_id][-SAMPLES_COMPARED:]]:
            others = [one for one in self._everyone.score(vector).people if one != person_id]
            for other in others[:1]:
                ratio = self._likeness.same_person(vector, self._vectors[self.rows[other]])
                odds[other] = max(ratio - self._crowd, odds.get(other, -math.inf))
        return [
            Lookalike(other, odds[other] >= SAME_FACE) for other in odds if odds[other] >= ALIKE
        ]


class DuplicateFaces:
    """The pairs of people in the gallery who seem to have one face.

    A large gallery takes seconds to search, so each call goes on from the last, and only people
    whose faces have changed are searched again.
    """

    def __init__(self, gallery: Gallery, fingerprint: str) -> None:
        self._gallery, self._fingerprint = gallery, fingerprint
        self._lock, self._revision = threading.Lock(), Revision()
        self._hashes: dict[str, int] = {}
        self._waiting: set[str] = set()
        self._pairs: set[frozenset[str]] = set()
        self._finder: LookalikeFinder | None = None

    def search(self) -> tuple[list[frozenset[str]], int]:
        """The pairs of ids found so far, and how many people are still to be searched."""
        with self._lock:
            if not (revision := self._gallery.revision()).has_faces_of(self._revision):
                self._read_gallery()
                self._revision = revision
            deadline = time.monotonic() + SEARCH_STEP_S
            while self._finder and self._waiting and time.monotonic() < deadline:
                found = self._finder.like(person_id := self._waiting.pop())
                self._pairs |= {frozenset([person_id, f.person_id]) for f in found if f.same_face}
            if not self._waiting:
                self._finder = None  # it holds a copy of every vector
            return sorted(self._pairs, key=sorted), len(self._waiting)

    def _read_gallery(self) -> None:
        faces = self._gallery.faces(self._fingerprint)
        self._finder = LookalikeFinder(self._fingerprint, faces)
        hashes = {
            one: hash(faces.vectors[rows].tobytes()) for one, rows in self._finder.rows.items()
        }
        changed = {person_id for person_id, _ in hashes.items() ^ self._hashes.items()}
        partners = {person_id for pair in self._pairs if pair & changed for person_id in pair}
        self._pairs = {pair for pair in self._pairs if not pair & changed}
        self._hashes, self._waiting = hashes, (self._waiting | changed | partners) & hashes.keys()
