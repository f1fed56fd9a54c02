"""Pictures over decoded video and over JPEG bytes."""

import io
from functools import cache
from typing import cast

import cv2
import numpy as np
import PIL.Image
from av import VideoFrame
from numpy.typing import NDArray

from seatwise.domain.picture import Image, Picture, resize

MAX_PIXELS = 4096 * 4096
BT709, FULL_RANGE = 1, 2  # FFmpeg's AVCOL_SPC_BT709 and AVCOL_RANGE_JPEG


class VideoPicture(Picture):
    """A decoded frame of a video.

    It cuts and scales the YUV planes first, so that only the result is converted to BGR.
    """

    def __init__(self, frame: VideoFrame) -> None:
        self.width, self.height = frame.width, frame.height
        full_range = frame.color_range == FULL_RANGE or frame.format.name.startswith("yuvj")
        self._to_bgr = _colour_matrix(frame.colorspace == BT709, full_range)
        if frame.format.name not in ("yuv420p", "yuvj420p"):
            frame = frame.reformat(format="yuvj420p" if full_range else "yuv420p")
        self._planes = [
            np.frombuffer(memoryview(plane), np.uint8).reshape(plane.height, -1)[:, : plane.width]
            for plane in frame.planes
        ]

    @property
    def has_gaps(self) -> bool:
        """FFmpeg's H.265 decoder leaves what a lost packet held as zeros, and flags nothing.

        No real colour has both chroma values at zero.
        """
        blue, red = (plane[::8, ::8] for plane in self._planes[1:])
        return bool(np.mean((blue | red) == 0) > 0.01)

    def cut(self, left: int, top: int, right: int, bottom: int, size: tuple[int, int]) -> Image:
        luma, *chroma = self._planes
        half = slice(top // 2, (bottom + 1) // 2), slice(left // 2, (right + 1) // 2)
        planes = [luma[top:bottom, left:right], *(plane[half] for plane in chroma)]
        yuv = cv2.merge([resize(plane, size) for plane in planes])
        return cast(Image, cv2.transform(yuv, self._to_bgr))


@cache
def _colour_matrix(bt709: bool, full_range: bool) -> NDArray[np.float64]:
    """(3, 4): from Y, U, V, 1 to B, G, R."""
    red, blue = (0.2126, 0.0722) if bt709 else (0.299, 0.114)
    to_blue, to_red, green = 2 * (1 - blue), 2 * (1 - red), 1 - red - blue
    matrix = np.array(
        [[1, to_blue, 0], [1, -to_blue * blue / green, -to_red * red / green], [1, 0, to_red]]
    )
    if not full_range:
        matrix *= (255 / 219, 255 / 224, 255 / 224)
    return np.column_stack([matrix, -matrix @ (0 if full_range else 16, 128, 128)])


class JpegPicture(Picture):
    """A JPEG as a picture.

    It decodes at a half, a quarter or an eighth of the size, unless a cut needs more.

    Raises `OSError` if the bytes are not one whole JPEG of a sane size.
    """

    def __init__(self, jpeg: bytes, reduction: int = 2) -> None:
        self.jpeg = jpeg
        self.finest_needed = 8
        """The reduction that would have served every cut so far: a guess for the next picture."""
        self._decode(reduction)

    def cut(self, left: int, top: int, right: int, bottom: int, size: tuple[int, int]) -> Image:
        shrink = (right - left) / size[0]
        needed = next(step for step in (8, 4, 2, 1) if step <= max(1.5 * shrink, 1))
        self.finest_needed = min(self.finest_needed, needed)
        if needed < self._reduction:
            self._decode(needed)
        step = self._reduction
        rows, columns = (
            slice(top // step, -(-bottom // step)),
            slice(left // step, -(-right // step)),
        )
        image, spare = self._image[rows, columns], needed // step
        if spare > 1 and min(image.shape[:2]) >= spare:
            # Average as the decoder would have, so that a cut does not depend on earlier cuts.
            shrunk = cv2.resize(
                image, None, fx=1 / spare, fy=1 / spare, interpolation=cv2.INTER_AREA
            )
            image = cast(Image, shrunk)
        return resize(image, size)

    def _decode(self, reduction: int) -> None:
        try:
            image = PIL.Image.open(io.BytesIO(self.jpeg), formats=["JPEG"])
        except (PIL.Image.DecompressionBombError, ValueError) as error:
            raise OSError("not a usable JPEG") from error
        self.width, self.height = image.size
        if self.width * self.height > MAX_PIXELS or min(image.size) < 16:
            raise OSError("not a usable size")
        image.draft("RGB", (self.width // reduction, self.height // reduction))
        self._reduction = round(self.width / image.width)
        self._image = to_bgr(image)


def to_bgr(image: PIL.Image.Image) -> Image:
    pixels = (image if image.mode == "RGB" else image.convert("RGB")).tobytes("raw", "BGR")
    return np.frombuffer(pixels, np.uint8).reshape(image.height, image.width, 3)
