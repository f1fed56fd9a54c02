"""Detected faces, and the one rule that picks the subject of a photo among them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from seatwise.domain.picture import Box, Points

CLEARLY_LARGER = 1.4
CLEARLY_NEARER = 0.12
"""How much nearer to the centre, as a share of the picture, the central face must be."""


@dataclass(frozen=True, slots=True, eq=False)
class Face:
    """In the pixels of the picture in which it was found."""

    box: Box
    score: float
    """The detector's confidence, from 0 to 1."""
    landmarks: Points | None = None
    """(5, 2): the eyes, the nose's tip and the mouth's corners; pairs run left to right as seen."""


def choose(faces: Sequence[Face], bounds: Box) -> Face | None:
    """The clearly largest face or, between faces of like size, the clearly central one."""
    largest = max((face.box.size for face in faces), default=0)
    rivals = sorted(
        (face for face in faces if face.box.size * CLEARLY_LARGER > largest),
        key=lambda face: off_centre(face.box, bounds),
    )
    if len(rivals) > 1:
        first, second = (off_centre(face.box, bounds) for face in rivals[:2])
        if second - first < CLEARLY_NEARER:
            return None
    return rivals[0] if rivals else None


def off_centre(box: Box, bounds: Box) -> float:
    """As a share of the picture. Heads sit high in a picture, so height counts half."""
    (x, y), (middle_x, middle_y) = box.centre, bounds.centre
    return math.hypot((x - middle_x) / bounds.width, (y - middle_y) / bounds.height / 2)
