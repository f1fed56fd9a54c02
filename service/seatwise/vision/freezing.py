"""Notices a camera that keeps sending one picture."""

from collections.abc import Sequence

from seatwise.domain.looks import CameraHealth
from seatwise.domain.picture import Box
from seatwise.vision.appearance import Scene

FROZEN_S = 30
CODING_LEVELS = 3
"""An encoder that repeats one picture gets nearly every cell right to within so many levels."""
CLOCK_SHARE = 0.05
"""No more of a frozen picture, or of a face in it, changes by more. That allows for a clock."""
NOISELESS_SHARE = 0.35
"""Through H.264, up to a third of a repeated picture's cells changed at all, and with a sensor's
noise at least two fifths."""


class FreezeWatch:
    """Notices that a camera is frozen.

    A picture is frozen if nothing in it changes, or if nothing but a clock does.

    An empty room under a clock looks just like a frozen one. So a clock is excused only with a face
    in a seat, which would have moved.
    """

    def __init__(self) -> None:
        self._still: Scene | None = None
        self._still_since = 0.0

    def health(self, scene: Scene, now: float, faces: Sequence[Box], alive: bool) -> CameraHealth:
        """`faces` are those in seats, and `alive` says that one of them has been seen to move."""
        if self._still is None or not _repeats(scene, self._still, faces, alive):
            self._still, self._still_since = scene, now
        return CameraHealth.FROZEN if now - self._still_since > FROZEN_S else CameraHealth.OK


def _repeats(scene: Scene, still: Scene, faces: Sequence[Box], alive: bool) -> bool:
    changed_at_all = scene.differing(still, 0)
    if not faces:
        return not changed_at_all.any()
    changed = scene.differing(still, CODING_LEVELS)
    on_faces = changed[scene.cells_in(*faces)]
    if changed.mean() > CLOCK_SHARE or on_faces.sum() > CLOCK_SHARE * on_faces.size:
        return False
    # A poster keeps as still as that before a working camera, but it has the sensor's noise.
    return alive or bool(changed_at_all.mean() <= NOISELESS_SHARE)
