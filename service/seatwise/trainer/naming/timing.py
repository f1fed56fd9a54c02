"""Finds out whether cues are in step with the picture. Out of step, they would give wrong names.

The constants were chosen on the recordings that `benchmarks.trainer` measures.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from seatwise.trainer.naming.learner import Indices
from seatwise.trainer.naming.matching import best_total, name_gains
from seatwise.trainer.naming.speakers import Mouths, SpeakingTimes
from seatwise.trainer.speech.cues import Cue

SHIFTS_S = np.linspace(-60, 60, 241)
RATES = (1.0, 25 / 23.976, 23.976 / 25)
"""Subtitles made for a film's PAL release, or the other way round."""
FAR_S = 8.0
CLEARLY_BETTER = 1.5
MIN_TURNS = 20
"""With fewer changes of speaker, or with long speeches, chance fits too well to judge by."""


@dataclass(frozen=True, slots=True)
class Timing:
    """A correction to the times of subtitles."""

    rate: float = 1.0
    shift_s: float = 0.0

    def apply(self, cues: Sequence[Cue]) -> list[Cue]:
        rate, shift_s = self.rate, self.shift_s
        return [
            replace(cue, start_s=cue.start_s * rate + shift_s, end_s=cue.end_s * rate + shift_s)
            for cue in cues
        ]


def find_timing(
    mouths: Mouths, people: Indices, speaking_times: SpeakingTimes, length_s: float
) -> Timing | None:
    """The correction under which people and names match best; None if they match only by chance.

    `people` groups the tracks by their faces alone.
    """
    turns_s = speaking_times.turns_s()
    turns_s = turns_s[(turns_s > 0) & (turns_s < length_s)]
    if len(turns_s) < MIN_TURNS or people.max() < 1:
        return Timing()

    def fit(rate: float, shift_s: float) -> float:
        return best_total(name_gains(mouths.speech(speaking_times, rate, shift_s), people))

    fits = np.array([[fit(rate, shift_s) for shift_s in SHIFTS_S] for rate in RATES])
    given = fits[0, len(SHIFTS_S) // 2]
    rate, shift = np.unravel_index(fits.argmax(), fits.shape)
    rival = fits[rate, abs(SHIFTS_S - SHIFTS_S[shift]) > FAR_S].max()
    if fits[rate, shift] > CLEARLY_BETTER * max(given, rival) + 5:
        return Timing(RATES[rate], float(SHIFTS_S[shift]))
    beaten = np.mean(fits[0, abs(SHIFTS_S) > FAR_S] > 1.03 * given) > 0.04
    return None if beaten and np.median(np.diff(turns_s)) < FAR_S else Timing()
