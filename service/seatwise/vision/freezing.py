"""Notices a camera that keeps sending one picture."""

from collections.abc import Sequence

from seatwise.domain.looks import CameraHealth
from seatwise.domain.picture import Box
from seatwise.vision.appearance import Scene

FROZEN_S = 30
CLOCK_SHARE = 0.05
"""An on-screen clock covers no more of the picture than this."""
CODING_LEVELS = 3
"""An encoder that repeats one picture gets each cell right to within this many grey levels."""


class FreezeWatch:
    """A picture is frozen if nothing in it changes, or if nothing but a clock does.

    An empty room under a clock looks just like a frozen one. So a clock is excused only with a
    face in view, which would have moved.
    """

    def __init__(self) -> None:
        self._still: Scene | None = None
        self._still_since = 0.0

    def health(
        self, scene: Scene, now: float, faces: Sequence[Box], living_faces: Sequence[Box]
    ) -> CameraHealth:
        """A poster stays the same up to the sensor's noise. A living face does not."""
        still = self._still
        if still is None or not (
            not scene.differing(still, 0).any()
            or _only_a_clock(scene, still, faces, 0)
            or _only_a_clock(scene, still, living_faces, CODING_LEVELS)
        ):
            self._still, self._still_since = scene, now
        return CameraHealth.FROZEN if now - self._still_since > FROZEN_S else CameraHealth.OK


def _only_a_clock(scene: Scene, still: Scene, faces: Sequence[Box], levels: int) -> bool:
    if not faces:
        return False
    differing = scene.differing(still, levels)
    on_a_face = any(differing[scene.cells_in(face)].any() for face in faces)
    return bool(differing.mean() <= CLOCK_SHARE) and not on_a_face
