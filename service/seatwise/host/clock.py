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


def break_between(
    before: tuple[datetime, Uptime], after: tuple[datetime, Uptime], clock_is_kept: bool
) -> Break:
    wall_s, (was, now) = (after[0] - before[0]).total_seconds(), (before[1], after[1])
    if now.boot and now.boot == was.boot:
        return Break(max(wall_s, now.seconds - was.seconds), certain=True)
    return Break(max(wall_s, now.seconds), certain=clock_is_kept and wall_s >= 0)
