"""Tells a sitter whose face is hidden from an empty seat, by their head and shoulders.

Unless a threshold says otherwise, it was tuned on the composed scenes of `benchmarks.scenes`, with
seeds under its `TUNING_SEEDS`.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from seatwise.domain.looks import BodyMatch
from seatwise.domain.picture import Box, Image, Picture
from seatwise.vision.appearance import Floats, Scene, edges, largest_channel

CELLS = 16
"""Cells across one face."""
SIDE, ABOVE, BELOW = 20, 14, 34
"""The template's reach from the face's centre, in cells."""
SLACK = 10
"""How far, in cells, the sitter may have shifted."""
MAX_KNOCK = 0.3
"""How far a knock may shift the picture, as a share of its width."""
COLOUR_TOLERANCE = 1.0
"""In square roots of a level, in which a camera's noise is about the same everywhere."""
MIN_BODY_EDGES = 25
BODY_ALONE = 0.6
"""Clothes are less telling than clothes with hair, so their match alone counts this much."""
MIN_MATCH = {BodyMatch.PRESENT: 0.2, BodyMatch.FAINT: 0.07}
"""Chosen on the seated clips with their faces covered, and with their sitters painted out."""
TELLING_SHARE = 0.5
"""Where less of the template than this is in view, its match counts for that much less."""
MIN_KNOCKED_MATCH = 0.35
BEYOND_FURNITURE, NEVER_MOVED = 0.45, 0.8
"""Under the first, a body that has never moved is matched by its foreground, times the second."""
SAME_CLOTHES, MIN_CHEST_CELLS = 0.6, 40
"""How well the chest's colours must agree. Empty rooms and other people stayed under 0.5."""
MOVED_LEVEL, MOVED_SHARE = 0.3, 0.015
"""A body has moved when this share of its cells differ by this much, in square roots of a level."""

_DOWN, _ACROSS = (np.mgrid[-ABOVE:BELOW, -SIDE:SIDE] + 0.5) / CELLS
"""Of each cell from the face's centre, in faces."""


def body_region(face: Box) -> Box:
    """The head and shoulders that go with a face."""
    (x, y), cell = face.centre, face.size / CELLS
    return Box(x - SIDE * cell, y - ABOVE * cell, 2 * SIDE * cell, (ABOVE + BELOW) * cell)


def with_arms(face: Box) -> Box:
    """All of the picture that the person with this face may cover."""
    box, margin = body_region(face), face.size / 2
    return Box(box.x - margin, box.y - margin, box.width + 2 * margin, 4 * box.height)


class UpperBodyTemplate:
    """A sitter's hair, neck and clothes. The face is left out, since that is what gets hidden."""

    def __init__(
        self, picture: Picture, face: Box, scene: Scene, foreground: NDArray[np.bool_] | None = None
    ) -> None:
        """`foreground` has the cells of the scene that may show the sitter, and not the room."""
        self.face, self.scene, self.foreground = face, scene, foreground
        self._taken_at, self._bounds = face, picture.bounds
        self.image = self._cut(picture, 0)
        self._resting: Image | None = None
        self._has_moved = False
        self._was_absent = False
        """At the last `find`. What moves after that may be the sitter walking off."""

    @property
    def region(self) -> Box:
        return body_region(self.face)

    def is_at(self, face: Box) -> bool:
        return face.distance(self.face) < self.face.size * SLACK / CELLS

    def find(self, picture: Picture, faces: Sequence[Box], *, moving: bool) -> BodyMatch:
        """How well the sitter's place matches. `faces` are those in view.

        A body that is clearly somewhere else, and under no face, has been shifted by a knock to
        the camera. The template then goes with it.
        """
        clear = self._clear_of(faces)
        if covered := any(self.is_at(face) for face in faces):  # perhaps by a brochure
            clear &= (_DOWN > 1.2) | (abs(_ACROSS) > 1.1)
        match = self._match(picture, SLACK, clear)[0]
        if not self._has_moved and MIN_MATCH[BodyMatch.PRESENT] <= match < BEYOND_FURNITURE:
            # A desk or a chair stays when its sitter goes, and matches as well as ever.
            own = self._match(picture, SLACK, clear & self._in_foreground())[0]
            match = max(NEVER_MOVED * min(own, match), MIN_MATCH[BodyMatch.FAINT])
        if match < MIN_MATCH[BodyMatch.PRESENT] and not covered:
            reach = math.ceil(MAX_KNOCK * picture.width * CELLS / self.face.size)
            far_match, head = self._match(picture, max(reach, SLACK), self._clear_of(()))
            hidden = not any(face.distance(head) < head.size for face in faces)
            inside = picture.bounds.contains(head.centre)
            if far_match >= MIN_KNOCKED_MATCH and hidden and inside:
                match, self.face = far_match, head
        found = next(
            (kind for kind, least in MIN_MATCH.items() if match >= least), BodyMatch.ABSENT
        )
        self._was_absent = found is BodyMatch.ABSENT
        # Plain clothes have few edges. A chair may share their colour, but it does not move.
        if found < BodyMatch.PRESENT and self._has_same_clothes(picture, clear):
            return BodyMatch.PRESENT if moving and not covered else BodyMatch.FAINT
        return found

    def has_moved(self, picture: Picture, faces: Sequence[Box]) -> bool:
        """Since the first call, or the last yes. A change of light or of a neighbour is none."""
        image, whole = self._cut(picture, 0), (np.maximum(*self._masks) > 0) & (abs(_ACROSS) < 1)
        self._resting = image if self._resting is None else self._resting
        counted = whole & self._clear_of(faces, margin=0.35)
        differing = _colour_gaps(image, self._resting, counted)[counted] > MOVED_LEVEL
        moved = differing.sum() > MOVED_SHARE * whole.sum()
        if moved:
            self._resting = image
            self._has_moved |= not self._was_absent
        return bool(moved)

    def _clear_of(self, faces: Sequence[Box], margin: float = 0.0) -> NDArray[np.bool_]:
        """(rows, columns): the cells that no neighbour's head or shoulders may cover.

        `margin` is in faces.
        """
        clear, (x, y) = np.ones(_DOWN.shape, bool), self.face.centre
        for face in faces:
            if not self.is_at(face):
                across = np.abs(x + _ACROSS * self.face.size - face.centre[0]) / face.size
                down = (y + _DOWN * self.face.size - face.centre[1]) / face.size
                clear &= (down < -1.1 - margin) | (
                    across - margin > np.clip(0.2 + 1.3 * down, 0.85, 1.6)
                )
        return clear

    def _in_foreground(self) -> NDArray[np.bool_]:
        if self.foreground is None:
            return np.ones(_DOWN.shape, bool)
        (x, y), (rows, columns) = self._taken_at.centre, self.foreground.shape
        across = (x + _ACROSS * self.face.size) * columns / self._bounds.width
        down = (y + _DOWN * self.face.size) * rows / self._bounds.height
        cells = down.clip(0, rows - 1).astype(int), across.clip(0, columns - 1).astype(int)
        return np.asarray(self.foreground[cells])

    def _has_same_clothes(self, picture: Picture, clear: NDArray[np.bool_]) -> bool:
        chest = clear & (self._masks[1] > 0) & (abs(_ACROSS) < 0.75) & (_DOWN < 1.9)
        if chest.sum() < MIN_CHEST_CELLS:
            return False
        found, known = _roots(self._cut(picture, SLACK)), _roots(self.image)
        errors = cv2.matchTemplate(found, known, cv2.TM_SQDIFF, mask=chest.astype(np.float32))
        left, top = cv2.minMaxLoc(errors)[2]
        gaps = largest_channel(np.abs(found[_window(left, top)] - known))
        return bool(np.exp(-((gaps[chest] / COLOUR_TOLERANCE) ** 2)).mean() >= SAME_CLOTHES)

    def _match(self, picture: Picture, slack: int, clear: NDArray[np.bool_]) -> tuple[float, Box]:
        """From 0 to 1, and where the face would be. A bowed head moves, so clothes count alone."""
        image = self._cut(picture, slack)
        found, known = edges(image, 3), edges(self.image, 3)
        head, body = (mask * clear for mask in self._masks)
        matches = [self._correlate(image, found, known, np.maximum(head, body))]
        if (known**2).sum(axis=2)[body > 0].sum() >= MIN_BODY_EDGES:
            match, left, top = self._correlate(image, found, known, body)
            matches.append((BODY_ALONE * match, left, top))
        (match, left, top), cell = max(matches), self.face.size / CELLS
        in_view = np.maximum(head, body).sum() / max(float(np.maximum(*self._masks).sum()), 1)
        match *= min(float(in_view) / TELLING_SHARE, 1)
        x, y = self.face.x + (left - slack) * cell, self.face.y + (top - slack) * cell
        return match, replace(self.face, x=x, y=y)

    def _correlate(
        self, image: Image, found: Floats, known: Floats, mask: Floats
    ) -> tuple[float, int, int]:
        """The correlation of edges at the best shift, counting only where colours agree too."""
        known = known * mask[..., None]
        energy = cv2.matchTemplate((found**2).sum(axis=2), mask, cv2.TM_CCORR)
        norms = np.sqrt(np.maximum(energy, 1) * (known**2).sum()) + 1e-3
        left, top = cv2.minMaxLoc(cv2.matchTemplate(found, known, cv2.TM_CCORR) / norms)[3]
        there = _window(left, top)
        gaps = _colour_gaps(image[there], self.image, mask > 0)
        alike = np.exp(-((gaps / COLOUR_TOLERANCE) ** 2))
        match = ((found[there] * known).sum(axis=2) * alike).sum() / norms[top, left]
        return float(match), left, top

    @cached_property
    def _masks(self) -> tuple[Floats, Floats]:
        down, across = _DOWN, _ACROSS
        x = self._taken_at.centre[0] + across * self.face.size
        y = self._taken_at.centre[1] + down * self.face.size
        inside = (x > 0) & (x < self._bounds.width) & (y > 0) & (y < self._bounds.height)
        head = (np.hypot(across / 0.62, down / 0.8) < 1) | ((down > 0.5) & (abs(across) < 0.5))
        features = np.hypot(across / 0.46, (down - 0.08) / 0.58) < 1
        body = (down > 0.95) & (abs(across) < 0.3 + down * 0.6)
        return (head & ~features & inside).astype(np.float32), (body & inside).astype(np.float32)

    def _cut(self, picture: Picture, slack: int) -> Image:
        cell, (x, y) = self.face.size / CELLS, self.face.centre
        columns, rows = 2 * (SIDE + slack), ABOVE + BELOW + 2 * slack
        left, top = x - (SIDE + slack) * cell, y - (ABOVE + slack) * cell
        return picture.patch(Box(left, top, columns * cell, rows * cell), (columns, rows))


def _window(left: int, top: int) -> tuple[slice, slice]:
    """The rows and columns that a template covers in a larger cut, at this shift."""
    return slice(top, top + ABOVE + BELOW), slice(left, left + 2 * SIDE)


def _colour_gaps(image: Image, other: Image, mask: NDArray[np.bool_]) -> Floats:
    """(rows, columns): how far the colours differ, once the light within the mask is the same."""
    now, then = _roots(image), _roots(other)
    gain = np.median((now / then)[mask]) if mask.any() else 1
    return np.asarray(largest_channel(np.abs(now / gain - then)), np.float32)


def _roots(image: Image) -> Floats:
    return np.asarray(np.sqrt(cv2.blur(image, (3, 3)) + np.float32(1)), np.float32)
