"""Carries a plan out, and never repeats a write that may still be taking effect."""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from seatwise.control.plan import Flag, Write
from seatwise.control.system import (
    ControlError,
    ControlState,
    Delegate,
    Driver,
    TooSlow,
    Unreachable,
)
from seatwise.live.saved_state import SavedState

log = logging.getLogger(__name__)

FIRST_RETRY_S, MAX_RETRY_S = 2.5, 60.0
LATE_TIMEOUTS = 3
"""A write that got no answer is given this many more time-outs to show in the seating."""


@dataclass(slots=True)
class _Attempt:
    """How often one write has been tried, and how that went."""

    count: int = 0
    retry_at: float = 0.0
    unanswered: bool = False
    fault: str | None = None


class SeatingWriter:
    """Sends writes to the control system, and repeats those that fail."""

    def __init__(self, driver: Driver, saved: SavedState, timeout_s: float) -> None:
        self._driver, self._saved, self._timeout_s = driver, saved, timeout_s
        self._written = saved.value("control:written", list[tuple[int, str]], [])
        self._unapplied = saved.value("control:unapplied", bool, False)
        self._attempts: dict[Write, _Attempt] = {}

    @property
    def written(self) -> dict[int, str]:
        """The delegate whom Seatwise last put in each seat."""
        return dict(self._written.get())

    def flags(self) -> list[Flag]:
        return [
            Flag("refused", write.seat, None, write.delegate, attempt.fault or "It does not show.")
            for write, attempt in self._attempts.items()
            if attempt.fault or attempt.count > 1
        ]

    def start_afresh(self) -> None:
        """After a reconnection, what failed is worth trying at once."""
        self._attempts = {write: one for write, one in self._attempts.items() if one.unanswered}

    def read_back(self, writes: Sequence[Write]) -> None:
        """Forget each write that is not in the new plan: it took effect, or is no longer wanted."""
        before = self._attempts
        self._attempts = {one: before.pop(one) for one in writes if one in before}
        if any(attempt.unanswered for attempt in before.values()):
            self._unapplied.set(True)  # it may have landed after the last apply

    async def carry_out(
        self,
        writes: Sequence[Write],
        reading: ControlState,
        delegates: Mapping[str, Delegate],
        outdated: Callable[[Write], bool],
    ) -> bool:
        """True if anything was sent."""
        taken, sent = dict(reading.seating), False
        for write in writes:
            blocked = write.action == "seat" and (
                write.seat in taken or write.delegate in taken.values()
            )
            if blocked or self._attempts.get(write, _Attempt()).retry_at > time.monotonic():
                continue
            if not sent:
                await self._announce(writes)
            if await self._driver.voting():
                return sent
            if outdated(write):
                break
            sent, delegate = True, delegates.get(write.delegate, Delegate(write.delegate))
            if await self._send(write, reading, delegate) and write.action == "unseat":
                del taken[write.seat]
        if self._unapplied.get() and not await self._driver.voting():
            await self._driver.apply()
            self._unapplied.set(False)
        return sent

    async def _announce(self, writes: Sequence[Write]) -> None:
        """Stored first, so that after a crash half-way the next start finishes the job."""
        written = self.written | {one.seat: one.delegate for one in writes if one.action == "seat"}
        self._written.set(sorted(written.items()))
        self._unapplied.set(True)
        await self._saved.store()

    async def _send(self, write: Write, reading: ControlState, delegate: Delegate) -> bool:
        assert reading.meeting is not None
        attempt = self._attempts.setdefault(write, _Attempt())
        wait_s = min(FIRST_RETRY_S * 2 ** min(attempt.count, 8), MAX_RETRY_S)
        attempt.count += 1
        attempt.fault, attempt.unanswered = None, False
        call = self._driver.seat if write.action == "seat" else self._driver.unseat
        try:
            await call(reading.meeting, delegate, write.seat)
            log.info("Control system: %s", describe(write))
        except ControlError as error:
            attempt.fault, attempt.unanswered = str(error), isinstance(error, TooSlow)
            if attempt.unanswered:
                wait_s = max(wait_s, LATE_TIMEOUTS * self._timeout_s)
            if isinstance(error, Unreachable):
                raise
            if attempt.count == 1:
                log.warning("Cannot %s. %s", describe(write), error)
        finally:
            attempt.retry_at = time.monotonic() + wait_s
        return attempt.fault is None


def describe(write: Write) -> str:
    """For the log, which holds no names."""
    return f"{write.action} delegate {write.delegate} at its seat {write.seat}"
