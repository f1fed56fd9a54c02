"""A sitter's upper body and surroundings as a few kilobytes, for the next process to watch them.

Without it, a new worker or a restarted service could not tell who is looking down, if anyone.
"""

import math
import struct
from dataclasses import astuple

import cv2
import numpy as np

from seatwise.domain.picture import Box, Image, Picture
from seatwise.vision.appearance import SCENE_CELLS, Scene
from seatwise.vision.upper_body import UpperBodyTemplate

GRID = SCENE_CELLS[::-1]
HEAD = struct.Struct(f"<2I4fI{math.prod(GRID) // 8}s")
"""The picture's size, the face's box, the length of the first of two JPEGs, and a bit for each cell
of the scene that may show the sitter."""
FULL_COLOUR = (cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444)


def pack(body: UpperBodyTemplate) -> bytes:
    parts = body.scene.cells, body.image
    cells, image = (cv2.imencode(".jpg", one, FULL_COLOUR)[1].tobytes() for one in parts)
    foreground = np.packbits(np.ones(GRID, bool) if body.foreground is None else body.foreground)
    head = HEAD.pack(*body.scene.size, *astuple(body.face), len(cells), foreground.tobytes())
    return head + cells + image


def unpack(outline: bytes) -> UpperBodyTemplate:
    width, height, x, y, across, down, split, bits = HEAD.unpack_from(outline)
    jpegs = np.frombuffer(outline, np.uint8, offset=HEAD.size)
    scene, body = (_Remembered(width, height, jpeg) for jpeg in (jpegs[:split], jpegs[split:]))
    foreground = np.unpackbits(np.frombuffer(bits, np.uint8)).reshape(GRID).astype(bool)
    return UpperBodyTemplate(body, Box(x, y, across, down), Scene(scene), foreground)


class _Remembered(Picture):
    """A picture of which only the one part that will be asked for is known."""

    def __init__(self, width: int, height: int, jpeg: Image) -> None:
        self.width, self.height = width, height
        self._part = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR), np.uint8)

    def cut(self, left: int, top: int, right: int, bottom: int, size: tuple[int, int]) -> Image:
        return self._part

    def patch(self, box: Box, size: tuple[int, int]) -> Image:
        return self._part
