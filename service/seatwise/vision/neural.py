"""The neural engine: YuNet finds faces, and SFace describes them."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from seatwise.domain.people import Vector
from seatwise.domain.picture import Box, Picture, View
from seatwise.vision import models
from seatwise.vision.alignment import align
from seatwise.vision.faces import Face

STRIDES = (8, 16, 32)
MIN_PX = 20
"""A scan shrinks the picture until the smallest face wanted has this size."""
PATCH_PX = 128
PATCH_FACES = 1.9
"""The patch's side in face sizes."""


class YuNet:
    """The neural face detector."""

    face_share = 1.0
    score_noise = 0.0

    def __init__(self) -> None:
        self._session = models.open_session(models.YUNET)

    def scan(self, picture: Picture, smallest_px: float, area: Box | None = None) -> list[Face]:
        return self.detect(picture.view(area, min(MIN_PX / smallest_px, 2.0)), 0.6)

    def near(self, picture: Picture, box: Box) -> Face | None:
        patch = box.square(PATCH_FACES)
        faces = self.detect(View(picture.patch(patch, (PATCH_PX, PATCH_PX)), patch), 0.6)
        faces = [face for face in faces if face.box.similarity(box) > 0.3]
        return max(faces, key=lambda face: face.box.similarity(box), default=None)

    def detect(self, view: View, least_score: float) -> list[Face]:
        height, width = view.image.shape[:2]
        padded = -(-height // 32) * 32, -(-width // 32) * 32
        pixels = np.zeros((1, 3, *padded), np.float32)
        pixels[0, :, :height, :width] = view.image.transpose(2, 0, 1)
        anchors = self._session.run(None, {"pixels": pixels})[0][0]

        (kept,) = np.nonzero(anchors[:, 0] * anchors[:, 1] > least_score**2)
        anchors, grid = anchors[kept], _grid(*padded)[kept]
        cells, strides = grid[:, :2], grid[:, 2:]
        scores = np.sqrt(anchors[:, 0] * anchors[:, 1]).tolist()
        sizes = np.exp(anchors[:, 4:6]) * strides
        boxes = np.hstack([(cells + anchors[:, 2:4]) * strides - sizes / 2, sizes]).tolist()
        return [
            Face(
                view.box_in_picture(*boxes[best]),
                scores[best],
                view.to_picture((anchors[best, 6:].reshape(5, 2) + cells[best]) * strides[best]),
            )
            for best in cv2.dnn.NMSBoxes(boxes, scores, least_score, 0.3)
        ]


@lru_cache(maxsize=16)
def _grid(height: int, width: int) -> NDArray[np.float32]:
    """(anchors, 3): each anchor's column, row and stride."""
    levels = []
    for stride in STRIDES:
        rows, columns = np.indices((height // stride, width // stride)).reshape(2, -1)
        levels.append(np.column_stack([columns, rows, np.full_like(rows, stride)]))
    return np.vstack(levels).astype(np.float32)


class SFace:
    """The neural network that turns a face into a vector."""

    fingerprint = "sface-1"

    def __init__(self) -> None:
        self._session = models.open_session(models.SFACE)

    def describe(self, picture: Picture, face: Face) -> Vector:
        """128 values, of length one."""
        rgb = align(picture, face)[:, :, ::-1]
        pixels = np.ascontiguousarray(rgb.transpose(2, 0, 1)[None], np.float32)
        vector: Vector = self._session.run(None, {"pixels": pixels})[0][0]
        return vector / np.float32(np.linalg.norm(vector))
