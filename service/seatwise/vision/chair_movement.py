"""Notices someone in a free seat whose face has not been seen, as when they are reading.

Unless a threshold says otherwise, it was tuned on the composed scenes of `benchmarks.scenes`, with
seeds under its `TUNING_SEEDS`.
"""

import math
from collections import deque
from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from seatwise.domain.picture import Box
from seatwise.vision.appearance import Scene
from seatwise.vision.upper_body import with_arms

CHAIR = Box(0.25, 0.35, 0.5, 0.65)
"""In shares of the region: where a sitter's chest is in the composed scenes. People who move
behind a seat mostly show above and beside it."""
MIN_CELLS, MIN_LEVELS = 2, 7
"""So many cells must change by so much, which is twice what an encoder does to a still one."""
MAX_PAUSE_S = 6.5
"""Someone in the chair has moved again by the third look at a free seat."""
EARLIER_S = 1.0
"""Movement that began less than this before a face showed is that person's own arrival."""
MEMORY_S = 20.0
"""No face waits longer than this for the chair to come to rest."""


class ChairMovement:
    """The recent movements in one free seat. Boxes are in the pixels of its region."""

    def __init__(self) -> None:
        self._movements: deque[tuple[float, NDArray[np.bool_]]] = deque()
        """When, and in which cells of the scene that no face accounted for."""
        self._resting: tuple[Scene, Mapping[int, Box]] | None = None
        self._shown_since: dict[int, float] = {}

    def note(self, scene: Scene, faces: Mapping[int, Box], now: float) -> frozenset[int]:
        """The tracks beside which someone else is in the chair, and was there first."""
        recent = {
            key: at for key, at in self._shown_since.items() if key in faces or now - at < MEMORY_S
        }
        self._shown_since = dict.fromkeys(faces, now) | recent
        resting, faces_before = self._resting or (scene, faces)
        width, height = scene.size
        chair = Box(CHAIR.x * width, CHAIR.y * height, CHAIR.width * width, CHAIR.height * height)
        seen = _covered_by(scene, [*faces.values(), *faces_before.values()])
        moved = scene.changed_cells(resting, MIN_LEVELS) & scene.cells_in(chair) & ~seen
        if has_moved := moved.sum() >= MIN_CELLS:
            self._movements.append((now, moved))
        if self._resting is None or has_moved or faces.keys() != faces_before.keys():
            self._resting = scene, faces
        while self._movements and now - self._movements[0][0] > MEMORY_S:
            self._movements.popleft()
        since = self._taken_since(scene, faces, now) if faces else math.inf
        return frozenset(track for track in faces if since <= self._shown_since[track] - EARLIER_S)

    def _taken_since(self, scene: Scene, faces: Mapping[int, Box], now: float) -> float:
        """Since when something has kept moving that belongs to none of these faces, if at all."""
        first, last = math.inf, -math.inf
        explained = _covered_by(scene, faces.values())
        for at, moved in self._movements:
            if (moved & ~explained).sum() >= MIN_CELLS:
                first, last = first if at - last < MAX_PAUSE_S else at, at
        # The longer it has gone on, the longer a pause in it may be.
        return first if now - last < min(last - first, MAX_PAUSE_S) else math.inf


def _covered_by(scene: Scene, faces: Collection[Box]) -> NDArray[np.bool_]:
    """The cells of these people's heads, and of all below their chins."""
    heads = [face.square(2) for face in faces]
    bodies = [replace(with_arms(face), y=face.y + face.height) for face in faces]
    return scene.cells_in(*heads, *bodies)
