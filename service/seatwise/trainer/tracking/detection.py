"""Finds the faces in an anchor frame."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple
from typing import cast

import cv2
import numpy as np

from seatwise.domain.picture import Box, Image, Picture, View
from seatwise.vision.engine import Detector
from seatwise.vision.faces import Face
from seatwise.vision.haar import cascade

ROTATIONS_DEG = (-6, -4, -2, 0, 2, 4, 6)
SIMILAR = 0.65
MIN_COUNT = 3
INTERSECTING = 0.2
"""With `SIMILAR` and `MIN_COUNT`: the paper's D_inter, D_sim and D_count."""
FACE_PX = 32
"""A candidate's size in the patch that is rotated."""


def neural_faces(detector: Detector, picture: Picture) -> list[Face]:
    """Two scans, since a face that is huge in the fine one is missed by it."""
    size_px = picture.bounds.size
    faces: list[Face] = []
    for smallest_px in (size_px / 10, max(size_px / 45, 26)):
        for rough in detector.scan(picture, smallest_px):
            if all(intersection(rough.box, face.box) < 0.5 for face in faces):
                face = detector.near(picture, rough.box)
                if face and all(intersection(face.box, other.box) < 0.5 for other in faces):
                    faces.append(face)
    return faces


def classic_faces(picture: Picture) -> list[Face]:
    """Frontal and profile cascades over seven rotations (the paper's section 3.1).

    Only the candidates of one lenient upright scan are rotated, not the whole picture.
    """
    smallest_px = max(picture.bounds.size / 14, 24)
    whole = picture.view(scale=20 / smallest_px)
    rough = [whole.box_in_picture(*box) for box in _cascades(_grey(whole.image), 1.2, 0, 0, 0)]
    found = [box for candidate, _ in aggregate(rough, 1) for box in _rotated(picture, candidate)]
    return [Face(box, 1 - 0.4 * 0.85**count) for box, count in aggregate(found, MIN_COUNT)]


def aggregate(boxes: Sequence[Box], least_count: int) -> list[tuple[Box, int]]:
    """The mean of each group of similar detections, and its size, largest group first."""
    groups = []
    while boxes:
        group = max(([b for b in boxes if a.similarity(b) >= SIMILAR] for a in boxes), key=len)
        if len(group) < least_count:
            break
        mean = Box(*np.mean([astuple(box) for box in group], axis=0).tolist())
        groups.append((mean, len(group)))
        boxes = [box for box in boxes if intersection(box, mean) < INTERSECTING]
    return groups


def intersection(one: Box, other: Box) -> float:
    """0 when apart, 1 when one lies inside the other."""
    return one.intersection(other) / min(one.size, other.size) ** 2


def _rotated(picture: Picture, candidate: Box) -> Iterator[Box]:
    """The detections around a candidate, turned back about their centres."""
    side, around = round(FACE_PX * 1.7), candidate.square(1.7)
    view = View(_grey(picture.patch(around, (side, side))), around)
    for degrees in ROTATIONS_DEG:
        turn = cv2.getRotationMatrix2D((side / 2, side / 2), degrees, 1.0)
        turned = cv2.warpAffine(view.image, turn, (side, side), borderMode=cv2.BORDER_REPLICATE)
        back = cv2.invertAffineTransform(turn)
        sizes = round(FACE_PX * 0.75), round(FACE_PX * 1.3)
        for x, y, width, height in _cascades(cast(Image, turned), 1.1, 1, *sizes):
            x, y = (back @ (x + width / 2, y + height / 2, 1)).tolist()
            yield view.box_in_picture(x - width / 2, y - height / 2, width, height)


def _cascades(
    grey: Image, step: float, neighbours: int, smallest_px: int, largest_px: int
) -> Iterator[tuple[float, float, float, float]]:
    """The profile cascade knows one side only, so it also gets the mirror image."""
    for name, mirrored in (
        ("frontalface_alt2", False),
        ("profileface", False),
        ("profileface", True),
    ):
        for box in cascade(name).detectMultiScale(
            cv2.flip(grey, 1) if mirrored else grey,
            scaleFactor=step,
            minNeighbors=neighbours,
            minSize=(smallest_px, smallest_px),
            maxSize=(largest_px, largest_px),
        ):
            x, y, width, height = map(float, box)
            yield grey.shape[1] - x - width if mirrored else x, y, width, height


def _grey(image: Image) -> Image:
    return cast(Image, cv2.cvtColor(image, cv2.COLOR_BGR2GRAY))
