"""A sitter's upper body and surroundings as a few kilobytes, for the next process to watch them.

Without it, a new worker or a restarted service could not tell who is looking down, if anyone.
"""

import struct
from dataclasses import astuple

import cv2
import numpy as np

from seatwise.domain.picture import Box, Image, Picture
from seatwise.vision.appearance import Scene
from seatwise.vision.upper_body import UpperBodyTemplate

HEAD = struct.Struct("<2I4fI")
"""The picture's size, the face's box, and the length of the first of two JPEGs."""
FULL_COLOUR = (cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444)


def pack(body: UpperBodyTemplate) -> bytes:
    parts = body.scene.cells, body.image
    cells, image = (cv2.imencode(".jpg", one, FULL_COLOUR)[1].tobytes() for one in parts)
    return HEAD.pack(*body.scene.size, *astuple(body.face), len(cells)) + cells + image


def unpack(outline: bytes) -> UpperBodyTemplate:
    width, height, x, y, across, down, split = HEAD.unpack_from(outline)
    jpegs = np.frombuffer(outline, np.uint8, offset=HEAD.size)
    scene, body = (_Remembered(width, height, jpeg) for jpeg in (jpegs[:split], jpegs[split:]))
    return UpperBodyTemplate(body, Box(x, y, across, down), Scene(scene))


class _Remembered(Picture):
    """A picture of which only the one part that will be asked for is known."""

    def __init__(self, width: int, height: int, jpeg: Image) -> None:
        self.width, self.height = width, height
        self._part = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR), np.uint8)

    def cut(self, left: int, top: int, right: int, bottom: int, size: tuple[int, int]) -> Image:
        return self._part

    def patch(self, box: Box, size: tuple[int, int]) -> Image:
        return self._part
