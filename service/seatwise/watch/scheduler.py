"""Watches a set of cameras with a fixed number of threads."""

import ctypes
import logging
import math
import platform
import threading
import time
from collections.abc import Callable, Iterable, Mapping

from seatwise.config.seats import CameraConfig, CameraKey, SeatConfig, cameras_of
from seatwise.domain.looks import Attention, Observation
from seatwise.host.concurrency import usable_cores
from seatwise.vision.observer import LookTools
from seatwise.watch.monitor import CameraMonitor

M_ARENA_MAX = -8
log = logging.getLogger(__name__)

URGENT_LEAD_S = 3.0
THRIFTY_S = 0.25
"""When looks start this late, they settle for older pictures that cost less to decode."""
FULL_S, FULL_FOR_S = 1.0, 10.0
"""The node is full when looks have started this late for this long."""


def share_one_heap() -> None:
    """glibc gives threads heaps of their own, and each keeps the pictures freed in it."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_ARENA_MAX, 1)
        libc.malloc_trim(0)  # what loading the models left behind


class LookScheduler:
    """Decides which camera is looked at next, and runs the looks on its threads.

    A camera waits for one look at most, and the longest overdue goes first.

    So under overload all cameras slow down alike, and each look still takes a fresh picture.
    """

    def __init__(
        self,
        tools: LookTools,
        report: Callable[[Observation], None],
        outlines: Mapping[int, bytes],
        threads: int | None = None,
    ) -> None:
        """`report` is called on the looking threads, in order for each camera.

        `outlines` are by seat. A seat that is new to its camera goes on from its outline.
        """
        share_one_heap()
        self.monitors: dict[CameraKey, CameraMonitor] = {}
        self.late_s = 0.0
        """How long looks have lately waited for a thread."""
        self.full = False
        self.busy_s = 0.0
        """The time spent looking so far, over all threads."""
        self._tools, self._report, self._outlines = tools, report, outlines
        self._attention: dict[int, Attention] = {}
        self._by_seat: dict[int, CameraMonitor] = {}
        self._waiting: dict[CameraKey, CameraMonitor] = {}
        self._change = threading.Condition()
        self._turned_at = time.monotonic()
        self._stopping = False
        self.threads = [
            threading.Thread(target=self._work, name="look", daemon=True)
            for _ in range(threads or usable_cores())
        ]
        for thread in self.threads:
            thread.start()

    def set_seats(self, seats: Iterable[SeatConfig]) -> None:
        """Watch exactly these. A camera that stays keeps its connection and its tracks."""
        wanted = {camera.key: camera for camera in cameras_of(seats)}
        with self._change:
            for key, monitor in list(self.monitors.items()):
                if key not in wanted or wanted[key].transport != monitor.config.transport:
                    self.monitors.pop(key).camera.stop()
                    self._waiting.pop(key, None)
            for key, camera in wanted.items():
                if key not in self.monitors:
                    self.monitors[key] = self._waiting[key] = self._start(camera)
                self.monitors[key].set_seats(camera, self._outlines)
                self.monitors[key].attend(self._attention)
            self._by_seat = {
                seat: one for one in self.monitors.values() for seat in one.config.seat_ids
            }
            self._change.notify_all()

    def attend(self, seat_id: int, attention: Attention) -> None:
        self._attention[seat_id] = attention
        if monitor := self._by_seat.get(seat_id):
            monitor.attend(self._attention)

    def stop(self, timeout_s: float = 1.5) -> None:
        """Threads that a stalled camera holds for longer are left to end by themselves."""
        cameras = [monitor.camera for monitor in self.monitors.values()]
        self._stopping = True
        self.set_seats([])
        deadline = time.monotonic() + timeout_s
        for join in [thread.join for thread in self.threads] + [one.join for one in cameras]:
            join(max(deadline - time.monotonic(), 0))

    def _start(self, camera: CameraConfig) -> CameraMonitor:
        def wake() -> None:
            with self._change:
                if self._waiting.get(camera.key) is monitor:
                    self._plan(monitor)

        monitor = CameraMonitor(camera, self._tools, wake)
        monitor.due_at = time.monotonic()
        monitor.camera.start()
        return monitor

    def _plan(self, monitor: CameraMonitor, keep_turn: bool = True) -> None:
        """A camera that becomes due joins the end of the queue. One in it keeps its place."""
        now, planned = time.monotonic(), monitor.plan()
        in_line = keep_turn and monitor.due_at <= now and planned <= now
        monitor.due_at = monitor.due_at if in_line else max(planned, now)
        self._change.notify()

    def _work(self) -> None:
        while monitor := self._take():
            started = time.monotonic()
            try:
                observation = monitor.look(started, self.late_s > THRIFTY_S)
                if observation and self.monitors.get(monitor.config.key) is monitor:
                    self._report(observation)
            except Exception:
                log.exception("A look at the camera of seat %s failed", monitor.config.id)
                self._report(monitor.fail(started))
            with self._change:
                self.busy_s += time.monotonic() - started
                if self.monitors.get(monitor.config.key) is monitor:
                    self._waiting[monitor.config.key] = monitor
                    self._plan(monitor, keep_turn=False)

    def _take(self) -> CameraMonitor | None:
        with self._change:
            while not self._stopping:
                now = time.monotonic()
                if due := [monitor for monitor in self._waiting.values() if monitor.due_at <= now]:
                    monitor = min(due, key=lambda p: p.due_at - URGENT_LEAD_S * p.attention.urgent)
                    self._note(now - monitor.due_at, now)
                    return self._waiting.pop(monitor.config.key)
                soonest = min(
                    (monitor.due_at for monitor in self._waiting.values()), default=math.inf
                )
                self._change.wait(min(soonest - now, 60))
        return None

    def _note(self, late_s: float, now: float) -> None:
        self.late_s += 0.2 * (late_s - self.late_s)
        if (self.late_s > FULL_S) == self.full:
            self._turned_at = now
        elif now - self._turned_at > FULL_FOR_S:
            self.full = not self.full
            if self.full:
                log.warning(
                    "This node is full: looks start %.1f s late, so changes show late. Watch fewer "
                    "seats here, or smaller pictures; `seatwise doctor` says what fits.",
                    self.late_s,
                )
            else:
                log.info("This node keeps up again")
