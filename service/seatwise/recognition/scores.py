"""What a classifier says of one look, the average over a window, and when that gives a name."""

import math
from collections import defaultdict, deque
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from seatwise.domain.people import Vector, Vectors

TOP_PEOPLE = 4


@dataclass(frozen=True, slots=True)
class CameraEvidence:
    """What a look's best match has to do with whether the gallery is from the room's cameras."""

    penalty: float = 0.0
    """What comes off its log-odds if the room shows that the gallery is."""
    closeness: float = 0.0
    """The match as a share of a perfect one. 0 for someone who was enrolled at a seat."""


@dataclass(frozen=True, slots=True)
class Scores:
    """The probabilities of the likeliest people, and of a stranger."""

    people: Mapping[str, float]
    """The probabilities of the `TOP_PEOPLE` likeliest people, by id."""
    stranger: float
    """The probability that the face is of nobody enrolled."""
    strength: float = 0.0
    """The likeliest person's log-odds against a stranger."""
    camera: CameraEvidence = CameraEvidence()

    @property
    def leader(self) -> str | None:
        return max(self.people, key=self.people.__getitem__, default=None)

    def of(self, person_id: str | None) -> float:
        return self.people.get(person_id, 0.0) if person_id else 0.0

    def holds_in_one_camera(self, threshold: float) -> bool:
        strict = self.strength - self.camera.penalty
        return not self.camera.penalty or strict >= math.log(threshold / (1 - threshold))

    def decide(self, threshold: float) -> str | None:
        """The person to name, if any: the one rule for a photo and for a seat's window."""
        leader = self.leader
        return leader if self.of(leader) >= threshold else None


class Classifier(Protocol):
    """Scores a face against the gallery.

    Fitted to one state of the gallery, and never changed, so threads may share it.
    """

    def score(self, vector: Vector) -> Scores: ...


class Likeness(Protocol):
    """Compares faces with each other, whoever is enrolled."""

    def same_person(self, vector: Vector, others: Vectors) -> float:
        """The log-likelihood ratio that `vector` shows the one person in `others`."""

    def same_sitter(self, vector: Vector, others: Vectors) -> tuple[float, float]:
        """The same for looks from one camera, in which any two people are more alike.

        The second value is the ratio of a perfect match, to measure the first against.
        """


class Window:
    """The scores of the latest looks at one face.

    Looks at one sitter are correlated, so their probabilities are averaged, not multiplied.
    """

    def __init__(self, size: int) -> None:
        self._looks: deque[tuple[Scores, float]] = deque(maxlen=size)

    def __len__(self) -> int:
        return len(self._looks)

    def add(self, scores: Scores, weight: float) -> None:
        self._looks.append((scores, weight))

    def clear(self) -> None:
        self._looks.clear()

    def average(self) -> Scores:
        total = sum(weight for _, weight in self._looks)
        if total == 0:
            return Scores({}, 1.0)
        people: defaultdict[str, float] = defaultdict(float)
        stranger = strength = penalty = closeness = 0.0
        for scores, weight in self._looks:
            for person_id, probability in scores.people.items():
                people[person_id] += probability * weight / total
            stranger += scores.stranger * weight / total
            strength += scores.strength * weight / total
            penalty += scores.camera.penalty * weight / total
            closeness += scores.camera.closeness * weight / total
        return Scores(dict(people), stranger, strength, CameraEvidence(penalty, closeness))
