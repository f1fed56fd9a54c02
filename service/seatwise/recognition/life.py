"""Adds up the signs of life of one track, and says whether it shows a person or a picture.

The thresholds were tuned on the clips and prints of `benchmarks.accuracy pictures`, and on the
pictures in the composed scenes.
"""

import math
from collections import deque

from seatwise.domain.evidence import Life
from seatwise.domain.looks import FaceObservation

FLAT_S, MIN_FLAT_LOOKS = 3.0, 6
"""A face is a picture if it has not moved for so long, and so many looks in a row were flat."""
RECHECK_S, LAPSE_S = 30.0, 50.0
"""A living face is checked again after the first time, and must have moved by the second."""
MOVEMENT_COUNTS_S = 10.0
PASSING_S = 1.5
"""Someone who passes a picture changes it for about this long, which counts as one movement."""
EVEN_REALNESS = 0.01
"""Above this, the model's answer speaks for a person. Its usual 0.5 refuses many real ones."""
MAX_EVIDENCE, ENOUGH_EVIDENCE = 2.0, 3.8
"""In powers of ten around `EVEN_REALNESS`: the most that one look counts, and the sum that is
needed. Two clear looks reach it. The best stretch of 14 printed photos reached 3.5."""
PLAINLY_PRINTED = -5.0
"""At this sum, from three clear looks, a new face is refused without waiting for `FLAT_S`. A waved
print often leaves its track sooner than that."""


class LifeCheck:
    """Decides whether one track shows a person or a picture.

    Both checks must pass: the face must move as no flat picture can, and not look printed.
    """

    def __init__(self, enabled: bool, now: float, skip_looks: int = 0) -> None:
        """The first `skip_looks` may have been compared with the face that was here before."""
        self.life = Life.UNPROVEN if enabled else Life.ALIVE
        self._enabled, self._skip_looks = enabled, skip_looks
        self._evidence: deque[float] = deque(maxlen=8)
        self._moved_at: deque[float] = deque([-math.inf] * 2, maxlen=2)
        self._proof_due_at, self._proved_at = now + FLAT_S, -math.inf
        self._flat_looks = self._other_looks = 0

    @property
    def motionless(self) -> bool:
        """All looks but the first, which has nothing to be compared with, repeat one pose."""
        return self.life is Life.PICTURE or (self._flat_looks >= 2 and self._other_looks <= 1)

    @property
    def _looks_real(self) -> bool:
        needed = 0 if self.life is Life.ALIVE else ENOUGH_EVIDENCE
        return not self._evidence or sum(self._evidence) >= needed

    def wants_looks(self, now: float) -> bool:
        """A picture has just moved, or the model has not answered: it runs only with a vector."""
        if self.life is Life.PICTURE:
            return now - self._moved_at[1] < MOVEMENT_COUNTS_S
        return self.life is Life.UNPROVEN and not self._looks_real

    def wants_check(self, now: float) -> bool:
        return self._enabled and now - self._proved_at > RECHECK_S

    def add(self, face: FaceObservation, now: float) -> None:
        if not self._enabled:
            return
        if face.interrupted and self.life is Life.ALIVE and self._proved_at > -math.inf:
            self._evidence.clear()
            self._moved_at.extend([-math.inf] * 2)
            self._proof_due_at, self._proved_at, self._flat_looks = now + FLAT_S, -math.inf, 0
        if face.realness is not None:
            evidence = math.log10(max(face.realness, 1e-9) / EVEN_REALNESS)
            self._evidence.append(max(evidence, -MAX_EVIDENCE))
        self._skip_looks -= 1
        same_movement = self.life is Life.PICTURE and now - self._moved_at[1] < PASSING_S
        if face.moved and self._skip_looks < 0 and not same_movement:
            self._moved_at.append(now)
        self._flat_looks = self._flat_looks + 1 if face.moved is False else 0
        self._other_looks += face.moved is not False

        # Someone who walks past can make a poster seem to move once.
        moved_at = self._moved_at[0 if self.life is Life.PICTURE else 1]
        has_moved = moved_at > max(self._proved_at, now - MOVEMENT_COUNTS_S)
        looks_printed = len(self._evidence) > 1 and sum(self._evidence) < 0
        plainly_printed = self.life is Life.UNPROVEN and sum(self._evidence) <= PLAINLY_PRINTED
        looks_flat = self._flat_looks >= MIN_FLAT_LOOKS and not has_moved
        if has_moved and self._looks_real:
            self.life, self._flat_looks = Life.ALIVE, 0
            self._proof_due_at, self._proved_at = now + LAPSE_S, now
        elif plainly_printed or (now >= self._proof_due_at and (looks_flat or looks_printed)):
            self.life, self._proved_at = Life.PICTURE, -math.inf
