"""Pictures whose pixels are converted only where, and at the size that, someone looks."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.uint8]
"""(height, width, 3) in BGR order, or (height, width) for one plane."""

Points = NDArray[np.float32]
"""(points, 2) as x, y in pixels."""

GRID_PX = 8
"""Cuts start on this grid, so that they fall on whole pixels of chroma planes and reduced JPEGs."""
TURNS = {90: cv2.ROTATE_90_CLOCKWISE, 180: cv2.ROTATE_180, 270: cv2.ROTATE_90_COUNTERCLOCKWISE}


@dataclass(frozen=True, slots=True)
class Box:
    """A rectangle in pixels, from its top left corner. It may reach outside the picture."""

    x: float
    y: float
    width: float
    height: float

    @property
    def size(self) -> float:
        """The side of a square of the same area."""
        return math.sqrt(self.width * self.height)

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def square(self, factor: float = 1.0) -> Box:
        """The square around the same centre whose side is `factor` times this box's size."""
        side = self.size * factor
        x, y = self.centre
        return Box(x - side / 2, y - side / 2, side, side)

    def distance(self, other: Box) -> float:
        """Between the two centres."""
        return math.dist(self.centre, other.centre)

    def contains(self, point: tuple[float, float]) -> bool:
        return 0 <= point[0] - self.x <= self.width and 0 <= point[1] - self.y <= self.height

    def union(self, other: Box) -> Box:
        """The smallest box around both."""
        left, top = min(self.x, other.x), min(self.y, other.y)
        right = max(self.x + self.width, other.x + other.width)
        bottom = max(self.y + self.height, other.y + other.height)
        return Box(left, top, right - left, bottom - top)

    def intersection(self, other: Box) -> float:
        """The area that both cover."""
        width = min(self.x + self.width, other.x + other.width) - max(self.x, other.x)
        height = min(self.y + self.height, other.y + other.height) - max(self.y, other.y)
        return max(width, 0) * max(height, 0)

    def similarity(self, other: Box) -> float:
        """The Dice overlap: 0 when apart, 1 when equal."""
        return 2 * self.intersection(other) / (self.size**2 + other.size**2)


@dataclass(frozen=True, slots=True)
class View:
    """The pixels of `box`, a part of a picture."""

    image: Image
    box: Box

    @property
    def scale(self) -> tuple[float, float]:
        """Image pixels for each picture pixel, across and down."""
        return self.image.shape[1] / self.box.width, self.image.shape[0] / self.box.height

    def to_picture(self, points: Points) -> Points:
        return np.asarray(points / self.scale + (self.box.x, self.box.y), np.float32)

    def to_image(self, points: Points) -> Points:
        return np.asarray((points - (self.box.x, self.box.y)) * self.scale, np.float32)

    def box_in_picture(self, x: float, y: float, width: float, height: float) -> Box:
        across, down = self.scale
        return Box(self.box.x + x / across, self.box.y + y / down, width / across, height / down)


class Picture(ABC):
    """An image that converts only the parts that are asked for."""

    width: int
    height: int

    @property
    def bounds(self) -> Box:
        return Box(0, 0, self.width, self.height)

    def view(self, box: Box | None = None, scale: float = 1.0) -> View:
        """About the part of `box` that lies inside the picture; `View.box` says exactly which."""
        box = box or self.bounds
        left, right = _snap(box.x, box.width, self.width)
        top, bottom = _snap(box.y, box.height, self.height)
        size = max(round((right - left) * scale), 1), max(round((bottom - top) * scale), 1)
        image = self.cut(left, top, right, bottom, size)
        return View(image, Box(left, top, right - left, bottom - top))

    def patch(self, box: Box, size: tuple[int, int]) -> Image:
        """Exactly `box` at `size` (width, height); outside the picture the edge repeats."""
        view = self.view(box, min(size[0] / box.width, 1.0))
        across, down = view.scale
        step_x, step_y = box.width / size[0] * across, box.height / size[1] * down
        to_view = np.array(
            [
                [step_x, 0, (box.x - view.box.x) * across + (step_x - 1) / 2],
                [0, step_y, (box.y - view.box.y) * down + (step_y - 1) / 2],
            ]
        )
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        warped = cv2.warpAffine(view.image, to_view, size, None, flags, cv2.BORDER_REPLICATE)
        return cast(Image, warped)

    @abstractmethod
    def cut(self, left: int, top: int, right: int, bottom: int, size: tuple[int, int]) -> Image:
        """The BGR pixels of a rectangle inside the picture, at `size` (width, height)."""


class ArrayPicture(Picture):
    """A picture that is already in memory as BGR."""

    def __init__(self, image: Image) -> None:
        self._image = image
        self.height, self.width = image.shape[:2]

    def cut(self, left: int, top: int, right: int, bottom: int, size: tuple[int, int]) -> Image:
        return resize(self._image[top:bottom, left:right], size)


class Region(Picture):
    """A part of a picture, given as left, top, width and height in shares of it."""

    def __init__(self, picture: Picture, shares: tuple[float, float, float, float]) -> None:
        self._picture = picture
        self._left = int(shares[0] * picture.width) // GRID_PX * GRID_PX
        self._top = int(shares[1] * picture.height) // GRID_PX * GRID_PX
        self.width = max(min(round(shares[2] * picture.width), picture.width - self._left), 1)
        self.height = max(min(round(shares[3] * picture.height), picture.height - self._top), 1)
        self.box = Box(self._left, self._top, self.width, self.height)
        """Where it lies in the whole picture."""

    def local(self, box: Box) -> Box:
        """A box of the whole picture, measured from this region's corner."""
        return Box(box.x - self._left, box.y - self._top, box.width, box.height)

    def cut(self, left: int, top: int, right: int, bottom: int, size: tuple[int, int]) -> Image:
        across, down = self._left, self._top
        return self._picture.cut(left + across, top + down, right + across, bottom + down, size)


class RotatedPicture(Picture):
    """A picture turned clockwise."""

    def __init__(self, picture: Picture, rotation: int) -> None:
        self._picture, self._rotation = picture, rotation
        self.width, self.height = picture.width, picture.height
        if rotation % 180:
            self.width, self.height = picture.height, picture.width

    def cut(self, left: int, top: int, right: int, bottom: int, size: tuple[int, int]) -> Image:
        width, height = self._picture.width, self._picture.height
        match self._rotation:
            case 0:
                return self._picture.cut(left, top, right, bottom, size)
            case 90:
                image = self._picture.cut(top, height - right, bottom, height - left, size[::-1])
            case 180:
                image = self._picture.cut(
                    width - right, height - bottom, width - left, height - top, size
                )
            case _:
                image = self._picture.cut(width - bottom, left, width - top, right, size[::-1])
        return cast(Image, cv2.rotate(image, TURNS[self._rotation]))


def resize(image: Image, size: tuple[int, int]) -> Image:
    """Resize to (width, height) with little aliasing.

    OpenCV's area filter is fast only when it halves, so a large step is a linear one and a halving.
    """
    width, height = size
    if image.shape[1] > 2 * width:
        image = cast(Image, cv2.resize(image, (2 * width, 2 * height)))
    return cast(Image, cv2.resize(image, size))


def to_jpeg(image: Image, quality: int = 92) -> bytes:
    return cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()


def from_jpeg(jpeg: bytes) -> Picture:
    """Open a JPEG that `to_jpeg` made."""
    return ArrayPicture(cast(Image, cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)))


def _snap(start: float, length: float, limit: int) -> tuple[int, int]:
    first = int(min(max(start, 0), limit - 1)) // GRID_PX * GRID_PX
    last = math.ceil((start + length) / GRID_PX) * GRID_PX
    return first, min(max(last, first + GRID_PX), limit)
