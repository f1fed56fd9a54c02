"""How a player shows a video's pictures: stretched to square pixels, mirrored and turned."""

import math
import struct
from dataclasses import dataclass
from typing import cast

import av
import cv2
from av.video.codeccontext import VideoCodecContext
from av.video.stream import VideoStream

from seatwise.domain.picture import Image, Picture, RotatedPicture

MAX_STRETCH = 4
"""Recorders halve or quarter a side. A header that asks for more is wrong."""


@dataclass(frozen=True, slots=True)
class VideoDisplay:
    """What a file or a stream says about showing its pictures, in the order in which it is done."""

    pixel_shape: float = 1.0
    """A pixel's width over its height."""
    mirrored: bool = False
    rotation: int = 0
    """In degrees, clockwise."""

    @classmethod
    def of(cls, stream: VideoStream, first: av.VideoFrame) -> VideoDisplay:
        """The container's pixel shape overrules the codec's, as it does in FFmpeg's player."""
        shape = pixel_shape_of(stream, stream.codec_context)
        matrix = first.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return cls(shape)
        # It takes (x, y) to (a x + c y, b x + d y).
        a, b, _, c, d = struct.unpack_from("5i", bytes(matrix))
        sign = -1 if a * d < b * c else 1
        quarters = round(math.atan2(sign * b, sign * a) / (math.pi / 2))
        return cls(shape, sign < 0, quarters % 4 * 90)

    def show(self, picture: Picture) -> Picture:
        if self.pixel_shape != 1:
            picture = _StretchedPicture(picture, self.pixel_shape)
        if self.mirrored:
            picture = _MirroredPicture(picture)
        return RotatedPicture(picture, self.rotation) if self.rotation else picture


def pixel_shape_of(*sources: VideoStream | VideoCodecContext) -> float:
    """From the first that states one."""
    stated = (float(one.sample_aspect_ratio) for one in sources if one.sample_aspect_ratio)
    return next((shape for shape in stated if 1 / MAX_STRETCH <= shape <= MAX_STRETCH), 1.0)


class _StretchedPicture(Picture):
    """A picture whose pixels are not square, with the side that was squeezed made longer."""

    def __init__(self, picture: Picture, pixel_shape: float) -> None:
        self._picture = picture
        self.width = round(picture.width * max(pixel_shape, 1))
        self.height = round(picture.height / min(pixel_shape, 1))

    def cut(self, left: int, top: int, right: int, bottom: int, size: tuple[int, int]) -> Image:
        left, right = _squeezed(left, right, self._picture.width, self.width)
        top, bottom = _squeezed(top, bottom, self._picture.height, self.height)
        return self._picture.cut(left, top, right, bottom, size)


def _squeezed(start: int, end: int, stored: int, shown: int) -> tuple[int, int]:
    first = min(round(start * stored / shown), stored - 1)
    return first, max(round(end * stored / shown), first + 1)


class _MirroredPicture(Picture):
    """A picture with left and right exchanged."""

    def __init__(self, picture: Picture) -> None:
        self._picture, self.width, self.height = picture, picture.width, picture.height

    def cut(self, left: int, top: int, right: int, bottom: int, size: tuple[int, int]) -> Image:
        image = self._picture.cut(self.width - right, top, self.width - left, bottom, size)
        return cast(Image, cv2.flip(image, 1))
