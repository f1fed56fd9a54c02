"""The classic engine's landmarks and features, which `models/fit_features.py` fits.

The landmarks are placed by supervised descent (Xiong and De la Torre, 2013).
"""

from functools import cache
from importlib.resources import files
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from seatwise.domain.people import Vector
from seatwise.domain.picture import Box, Image, Picture, Points
from seatwise.vision.alignment import SIDE_PX, TEMPLATE, similarity, warp
from seatwise.vision.faces import Face

PATCH_PX = 128
PATCH_FACES = 1.7
STEP_PX = 48
START = np.array([[50, 55], [77, 55], [63.5, 71], [52, 83], [75, 83]], np.float32)
"""Where the landmarks usually are in a patch."""

_gradients = cv2.HOGDescriptor((STEP_PX, STEP_PX), (12, 12), (6, 6), (6, 6), 9)
PIXELS_PX = 32
GRADIENTS_PX = 64
HALF_PX = 40
"""Half of the face, and the cells just across its middle."""
INNER_FACE = ((TEMPLATE - (56, 80)) * 1.35 + (56, 80)).astype(np.float32)
"""Brows to chin. Hair and background say more about the day and the room than the person."""

_histograms = cv2.HOGDescriptor(
    (HALF_PX, GRADIENTS_PX), (16, 16), (8, 8), (8, 8), 12,
    _gammaCorrection=True, _signedGradient=True,
)  # fmt: skip


def grey_patch(picture: Picture, box: Box) -> Image:
    patch = picture.patch(box.square(PATCH_FACES), (PATCH_PX, PATCH_PX))
    return cast(Image, cv2.cvtColor(patch, cv2.COLOR_BGR2GRAY))


def locate(patch: Image, steps: NDArray[np.float32]) -> Points:
    """`steps` is (steps, gradients + 1, 10)."""
    points = START
    for step in steps:
        points = move(points, gradients(patch, points) @ step)
    return points


def gradients(patch: Image, points: Points) -> NDArray[np.float32]:
    """Ends in a 1, for the map's constant."""
    return np.append(_gradients.compute(straighten(patch, points, STEP_PX)), np.float32(1))


def move(points: Points, by: NDArray[np.float32]) -> Points:
    """`by`, (10,), is in the template's frame."""
    shift = (by[0::2] + 1j * by[1::2]) / similarity(points, TEMPLATE)[0]
    return np.asarray(points + np.column_stack([shift.real, shift.imag]), np.float32)


def straighten(patch: Image, points: Points, side_px: int, template: Points = TEMPLATE) -> Image:
    matrix = warp(points, template * np.float32(2 * side_px / SIDE_PX))
    size = 2 * side_px, 2 * side_px
    double = cv2.warpAffine(patch, matrix, size, borderMode=cv2.BORDER_REPLICATE)
    return cast(Image, cv2.resize(double, (side_px, side_px)))


class Pixels:
    """The paper's features: the grey values of the face's box."""

    fingerprint = "pixels-1"

    def describe(self, picture: Picture, face: Face) -> Vector:
        grey = cv2.cvtColor(picture.patch(face.box, (PIXELS_PX, PIXELS_PX)), cv2.COLOR_BGR2GRAY)
        return cv2.equalizeHist(grey).ravel().astype(np.float32) / np.float32(255)


class Gradients:
    """Histograms of oriented gradients (HOG) of the aligned face, as 256 principal components."""

    fingerprint = "hog-1"

    def __init__(self) -> None:
        self._steps, self._components = weights("landmarks"), weights("components")

    def describe(self, picture: Picture, face: Face) -> Vector:
        patch = grey_patch(picture, face.box)
        vector: Vector = histograms(patch, locate(patch, self._steps)) @ self._components
        return vector


def histograms(patch: Image, points: Points) -> Vector:
    """The face's two halves added up, which cancels much of a side light and of a turned head."""
    face = straighten(patch, points, GRADIENTS_PX, INNER_FACE)
    left, right = (
        np.sqrt(_histograms.compute(np.ascontiguousarray(side[:, :HALF_PX])))
        for side in (face, face[:, ::-1])
    )
    both = np.asarray(left + right, np.float32)
    return both / np.float32(np.linalg.norm(both) + 1e-6)


@cache
def weights(name: str) -> NDArray[np.float32]:
    with (files(__package__) / "weights" / f"{name}.npy").open("rb") as file:
        return np.asarray(np.load(file), np.float32)
