"""What recognition tells the room about each face."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto

from seatwise.domain.looks import Place


class Life(Enum):
    """Whether a face is a person's or a picture's."""

    UNPROVEN = auto()
    ALIVE = auto()
    PICTURE = auto()


class Match(Enum):
    """How the newest look at a face compares with the earlier ones."""

    SAME = auto()
    UNJUDGED = auto()
    """It was too poor to tell, or no vector was made."""
    UNCLEAR = auto()
    """It may be of someone else, or of this face with a hand on it."""
    DIFFERENT = auto()
    """It was clearly of someone else."""


@dataclass(frozen=True, slots=True)
class FaceEvidence:
    """What the looks at one face add up to."""

    id: int
    """Stays with the face when it leaves the picture and comes back. Another face has another."""
    track: int | None = None
    """The track that shows it. None for a face that is only remembered."""
    places: Mapping[int, Place] = field(default_factory=dict)
    person_id: str | None = None
    """Whom the face is taken for."""
    resembles_id: str | None = None
    """Whom it may well be, even if that is too unsure for a name."""
    rejected_id: str | None = None
    """Whom it would be taken for, had an operator not said "Not this person"."""
    probability: float = 0.0
    """The window's average for that person."""
    strength: float = 0.0
    """The window's average log-odds for them, which still ranks where probabilities reach 1."""
    closeness: float = 0.0
    """The window's average of `CameraEvidence.closeness`."""
    holds_in_one_camera: bool = True
    """The name would stand even if the gallery were known to be from the room's cameras."""
    settled: bool = False
    """There were enough looks to call an unnamed face unknown."""
    distinct: bool = False
    """There were enough good looks to be sure that this is not a face that was seen earlier."""
    may_be: frozenset[int] = frozenset()
    """Earlier faces that this one is neither clearly the same as, nor clearly different from."""
    match: Match = Match.UNJUDGED
    verified_at: float = -math.inf
    """When a vector last showed this face, on the monotonic clock."""
    wants_looks: bool = False
    """More looks soon might change the answer."""
    life: Life = Life.UNPROVEN
    motionless: bool = False
    """It has kept one pose at every look so far, as a picture would."""
    wants_life_check: bool = False

    def unnamed(self) -> FaceEvidence:
        return replace(self, person_id=None, resembles_id=None)

    def rejected_as(self, person_id: str) -> FaceEvidence:
        return replace(self.unnamed(), rejected_id=person_id)
