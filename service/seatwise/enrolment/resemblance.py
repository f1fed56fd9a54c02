"""Finds one face under two names, and people whom a seat could take for each other."""

import math
import threading
import time
from collections import defaultdict
from dataclasses import dataclass

from seatwise.config.recognition import RecognitionConfig
from seatwise.domain.people import Vector
from seatwise.enrolment.vectors import classifier_for
from seatwise.recognition.classifiers import load_likeness
from seatwise.recognition.plda import load_prior
from seatwise.recognition.posterior import DOUBLE_GAP, DOUBLE_ODDS, log_strangers
from seatwise.storage.gallery import Faces, Gallery, Revision

BEYOND_DOUBT = math.log(100)
"""The log-odds for one person, even within one camera, from which a merge is advised."""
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
        return f"looks so like {name} that a seat may name neither; add more photos of both"


class LookalikeFinder:
    """Compares one person at a time with all the others in a set of faces."""

    def __init__(self, fingerprint: str, faces: Faces) -> None:
        self.rows: dict[str, list[int]] = defaultdict(list)
        """By person: where their vectors are in `faces`."""
        for row, person_id in enumerate(faces.person_ids):
            self.rows[person_id].append(row)
        self._vectors, self._likeness = faces.vectors, load_likeness(fingerprint)
        self._everyone = classifier_for(faces, fingerprint, RecognitionConfig())
        prior = load_prior(fingerprint)
        self._stranger = log_strangers(prior, len(self.rows))
        self._one_face = self._stranger + prior.one_camera_shift + BEYOND_DOUBT

    def like(self, person_id: str) -> list[Lookalike]:
        ratios: dict[str, float] = {}
        for vector in self._vectors[self.rows[person_id][-SAMPLES_COMPARED:]]:
            others = [one for one in self._everyone.score(vector).people if one != person_id]
            for other in others[:1]:
                ratio = self._likeness.same_person(vector, self._vectors[self.rows[other]])
                if self._would_confuse(ratio, vector):
                    ratios[other] = max(ratio, ratios.get(other, ratio))
        return [Lookalike(other, ratio >= self._one_face) for other, ratio in ratios.items()]

    def _would_confuse(self, ratio: float, vector: Vector) -> bool:
        """A seat names neither of two whose matches are good, and about as good as each other.

        On another day, a person's own match is about half of a perfect one.
        """
        if ratio - self._stranger < math.log(DOUBLE_ODDS):
            return False
        return ratio >= self._likeness.same_person(vector, vector[None]) / 2 - DOUBLE_GAP


class LookalikePairs:
    """The pairs of people in the gallery whom a seat would confuse.

    A large gallery takes seconds to search, so each call goes on from the last, and only people
    whose faces have changed are searched again.
    """

    def __init__(self, gallery: Gallery, fingerprint: str) -> None:
        self._gallery, self._fingerprint = gallery, fingerprint
        self._lock, self._revision = threading.Lock(), Revision()
        self._hashes: dict[str, int] = {}
        self._waiting: set[str] = set()
        self._pairs: dict[frozenset[str], bool] = {}
        self._finder: LookalikeFinder | None = None

    def search(self) -> tuple[dict[frozenset[str], bool], int]:
        """The pairs of ids found so far, and how many people are still to be searched.

        With each pair comes whether the two have one face beyond doubt.
        """
        with self._lock:
            if not (revision := self._gallery.revision()).has_faces_of(self._revision):
                self._read_gallery()
                self._revision = revision
            deadline = time.monotonic() + SEARCH_STEP_S
            while self._finder and self._waiting and time.monotonic() < deadline:
                for found in self._finder.like(person_id := self._waiting.pop()):
                    pair = frozenset([person_id, found.person_id])
                    self._pairs[pair] = found.same_face or self._pairs.get(pair, False)
            if not self._waiting:
                self._finder = None  # it holds a copy of every vector
            return {pair: self._pairs[pair] for pair in sorted(self._pairs, key=sorted)}, len(
                self._waiting
            )

    def _read_gallery(self) -> None:
        faces = self._gallery.faces(self._fingerprint)
        self._finder = LookalikeFinder(self._fingerprint, faces)
        hashes = {
            one: hash(faces.vectors[rows].tobytes()) for one, rows in self._finder.rows.items()
        }
        changed = {person_id for person_id, _ in hashes.items() ^ self._hashes.items()}
        partners = {person_id for pair in self._pairs if pair & changed for person_id in pair}
        self._pairs = {pair: same for pair, same in self._pairs.items() if not pair & changed}
        self._hashes, self._waiting = hashes, (self._waiting | changed | partners) & hashes.keys()
