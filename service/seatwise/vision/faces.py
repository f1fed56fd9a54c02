"""Detected faces, their quality, and the rule that picks the subject of a photo among them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from seatwise.domain.picture import Box, Picture, Points

CLEARLY_LARGER = 1.4
CLEARLY_NEARER = 0.12
"""How much nearer to the centre, as a share of the picture, the central face must be."""
SIDE_PX = 48


@dataclass(frozen=True, slots=True, eq=False)
class Face:
    """One detected face, in the pixels of the picture in which it was found."""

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


@dataclass(frozen=True, slots=True)
class Quality:
    """The measures by which a face is judged."""

    size_px: float
    sharpness: float
    """Fine detail relative to coarse, which does not depend on the light."""
    brightness: float
    """The mean grey value, from 0 to 255."""
    turn: float
    """0 faces the camera; at 0.5 the nose is in line with an eye. 0 without landmarks."""
    inside: float
    """The share of the face's box that lies in the picture."""
    confidence: float

    @property
    def weight(self) -> float:
        """From 0 to 1: the look's weight in the window."""
        return (
            _ramp(self.size_px, 16, 48)
            * _ramp(self.sharpness, 0.1, 0.26)
            * _ramp(self.turn, 1.3, 0.3)
            * _ramp(self.inside, 0.4, 0.9)
            * _ramp(self.confidence, 0.5, 0.9)
        )


def judge(picture: Picture, face: Face) -> Quality:
    patch = picture.patch(face.box.square(0.75), (SIDE_PX, SIDE_PX))
    grey = cv2.cvtColor(patch, cv2.COLOR_BGR2GRAY).astype(np.float32)
    fine, middle, coarse = (cv2.GaussianBlur(grey, (0, 0), sigma) for sigma in (0.7, 1.4, 4.0))
    return Quality(
        size_px=face.box.size,
        sharpness=float(np.std(fine - middle) / (np.std(middle - coarse) + 0.5)),
        brightness=float(grey.mean()),
        turn=_turn(face),
        inside=face.box.intersection(picture.bounds) / face.box.size**2,
        confidence=face.score,
    )


def _turn(face: Face) -> float:
    if face.landmarks is None:
        return 0.0
    left, right, nose = face.landmarks[:3]
    across = right - left
    return abs(float((nose - (left + right) / 2) @ across / max(across @ across, 1e-6)))


def _ramp(value: float, zero: float, one: float) -> float:
    return min(max((value - zero) / (one - zero), 0.0), 1.0)
