"""Cheap comparisons of how a seat looks, which decide when the costly ones are needed."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from seatwise.domain.picture import Box, Image, Picture

Floats = NDArray[np.float32]

SAME_FACE = 0.87
"""At this correlation of two glances, no new vector is made. In the studio portraits, glances at
two different people nearly always correlated less, although they were posed alike."""
SCENE_CELLS = (48, 27)
DARK, BLACK = 24, 12
CHANGED_LEVELS = 14


def edges(image: Image, faint: float) -> Floats:
    """(rows, columns, 2): gradients, flattened so that all edges well over `faint` count alike."""
    grey = np.sqrt(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), dtype=np.float32)
    smooth = cv2.GaussianBlur(grey, (0, 0), 0.8)
    across, down = cv2.Sobel(smooth, -1, 1, 0), cv2.Sobel(smooth, -1, 0, 1)
    flattened: Floats = np.dstack([across, down]) / (cv2.magnitude(across, down) + faint)[..., None]
    return flattened


def largest_channel(image: NDArray[Any]) -> NDArray[Any]:
    """As `image.max(axis=2)`, which is ten times slower over so short an axis."""
    larger: NDArray[Any] = np.maximum(image[..., 0], image[..., 1])
    largest: NDArray[Any] = np.maximum(larger, image[..., 2])
    return largest


def glance(picture: Picture, face: Box) -> Floats:
    """A unit vector of the head's edges. It says that nothing changed, never who it is."""
    field = edges(picture.patch(face.square(1.4), (32, 32)), 2)
    values: Floats = (field - field.mean(axis=(0, 1))).ravel()
    return values / np.float32(np.linalg.norm(values) + 1e-3)


class Scene:
    """The whole picture as a few cells."""

    def __init__(self, picture: Picture) -> None:
        self.size = picture.width, picture.height
        self.cells = picture.cut(0, 0, *self.size, SCENE_CELLS)
        mean, spread = cv2.meanStdDev(self.cells)
        self._level, self._spread = mean.ravel(), float(spread.max())

    @property
    def blank(self) -> bool:
        """Featureless, as behind a shutter or a sheet of paper, or with the lights out."""
        return self._spread < 2.5 or int(self.cells.max()) < DARK

    @property
    def could_be_wall(self) -> bool:
        """Neither dark, nor the grey that decoders fill a broken picture with."""
        return bool(self._level.max() > 2 * DARK and np.abs(self._level - 129).max() > 4)

    @property
    def without_bars(self) -> Box:
        """The picture inside any black bars along its edges."""
        lit = largest_channel(self.cells) > BLACK
        (left, right), (top, bottom) = (_lit_span(np.asarray(lit.any(axis))) for axis in (0, 1))
        width, height = self.size
        return Box(left * width, top * height, (right - left) * width, (bottom - top) * height)

    def changed(
        self, other: Scene, *, inside: Box | None = None, outside: Sequence[Box] = ()
    ) -> float:
        """The share of lit cells, in or around boxes, that differ beyond a change of light."""
        if self.size != other.size:
            return 1.0
        lit = self._lit(other)
        counted = lit & (self.cells_in(inside) if inside else ~self.cells_in(*outside))
        if not counted.any():
            return 0.0
        return float(self._changed_among(lit, other, CHANGED_LEVELS)[counted].mean())

    def changed_cells(self, other: Scene, levels: int) -> NDArray[np.bool_]:
        """(rows, columns): the lit cells that differ beyond a change of light."""
        lit = self._lit(other)
        return self._changed_among(lit, other, levels) if lit.any() else lit

    def _changed_among(
        self, lit: NDArray[np.bool_], other: Scene, levels: int
    ) -> NDArray[np.bool_]:
        now, then = self.cells.astype(np.float32) + 1, other.cells.astype(np.float32) + 1
        gain = min(max(float(np.median((now[..., 1] / then[..., 1])[lit])), 0.3), 3)
        return np.asarray(lit & (largest_channel(np.abs(now - gain * then)) > levels))

    def _lit(self, other: Scene) -> NDArray[np.bool_]:
        return np.asarray(largest_channel(np.maximum(self.cells, other.cells)) >= DARK)

    def equal_share(self, other: Scene) -> float:
        """The share of cells that are the same, in the same light."""
        return 1 - float(self.differing(other, CHANGED_LEVELS).mean())

    def differing(self, other: Scene, levels: int) -> NDArray[np.bool_]:
        """(rows, columns): the cells that differ by more than so many levels."""
        return np.asarray(largest_channel(cv2.absdiff(self.cells, other.cells)) > levels)

    def cells_in(self, *boxes: Box) -> NDArray[np.bool_]:
        """(rows, columns): the cells that any of the boxes touches."""
        across, down = np.divide(SCENE_CELLS, self.size)
        boxed = np.zeros(self.cells.shape[:2], bool)
        for box in boxes:
            boxed[
                max(int(box.y * down), 0) : max(int((box.y + box.height) * down) + 1, 0),
                max(int(box.x * across), 0) : max(int((box.x + box.width) * across) + 1, 0),
            ] = True
        return boxed


def _lit_span(lit: NDArray[np.bool_]) -> tuple[float, float]:
    """From where to where, as shares. The cell next to a bar is left out, as it is partly black."""
    first, after = int(lit.argmax()), len(lit) - int(lit[::-1].argmax())
    if after - first < len(lit) / 3:
        return 0.0, 1.0
    return (first + (first > 0)) / len(lit), (after - (after < len(lit))) / len(lit)
