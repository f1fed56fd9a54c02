"""How far a board's clock can be believed, and how long the daemon was away."""

import ctypes
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

BOOT_ID = Path("/proc/sys/kernel/random/boot_id")
HARDWARE_CLOCK = Path("/sys/class/rtc/rtc0/since_epoch")
TIME_ERROR = 5
"""What adjtimex(2) returns while the clock is not synchronised."""
TIMEX_BYTES = 512
SMALL_STEP_S = 120
"""A step of the wall clock up to this is believed at once."""
DOUBT_SHARE, MAX_DOUBT_S = 0.01, 24 * 3600
"""A larger one must last for this share of its size: ten minutes for a night without power."""


def kept_by() -> str | None:
    """What keeps the wall clock right. With None, it went on from where the power failed."""
    if sys.platform != "linux":
        return "the operating system"
    if 0 <= ctypes.CDLL(None).adjtimex(ctypes.create_string_buffer(TIMEX_BYTES)) < TIME_ERROR:
        return "a time server"
    with suppress(OSError, ValueError):
        if abs(int(HARDWARE_CLOCK.read_text()) - time.time()) < 60:
            return "a hardware clock"
    return None


@dataclass(frozen=True, slots=True)
class Uptime:
    """How long this machine has been running."""

    boot: str
    """Differs after each start of the machine."""
    seconds: float

    @classmethod
    def now(cls) -> Uptime:
        try:
            return cls(BOOT_ID.read_text().strip(), time.clock_gettime(time.CLOCK_BOOTTIME))
        except OSError:
            return cls("", 0.0)


@dataclass(frozen=True, slots=True)
class Break:
    """How long the daemon was stopped."""

    seconds: float
    certain: bool
    """If not, it lasted at least this long."""
    measured_s: float | None = None
    """By the machine's own count, if it kept running. No step of the wall clock is in it."""


def break_between(
    before: tuple[datetime, Uptime], after: tuple[datetime, Uptime], clock_is_kept: bool
) -> Break:
    wall_s, (was, now) = (after[0] - before[0]).total_seconds(), (before[1], after[1])
    if now.boot and now.boot == was.boot:
        measured_s = now.seconds - was.seconds
        return Break(max(wall_s, measured_s), certain=True, measured_s=measured_s)
    return Break(max(wall_s, now.seconds), certain=clock_is_kept and wall_s >= 0)


@dataclass(frozen=True, slots=True)
class TrustedTime:
    """The time by which things may be destroyed. It follows the wall clock's steps only slowly."""

    unix_s: float
    doubted_s: float | None = None
    """For how long the wall clock has said otherwise."""

    def after(self, elapsed_s: float, wall_s: float) -> TrustedTime:
        expected_s = self.unix_s + elapsed_s
        step_s = abs(wall_s - expected_s)
        doubted_s = 0.0 if self.doubted_s is None else self.doubted_s + elapsed_s
        if step_s <= SMALL_STEP_S or doubted_s >= min(step_s * DOUBT_SHARE, MAX_DOUBT_S):
            return TrustedTime(wall_s)
        return TrustedTime(expected_s, doubted_s)
