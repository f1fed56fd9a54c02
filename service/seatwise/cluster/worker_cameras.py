"""The cameras that one worker holds, watched by the same code as on a single node."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from seatwise.cluster.wire import ObservationMessage, Orders
from seatwise.config.seats import CameraConfig
from seatwise.domain.looks import Observation
from seatwise.vision.observer import LookTools
from seatwise.watch.scheduler import LookScheduler


@dataclass(frozen=True, slots=True)
class _GrantedCamera:
    """A camera, with the number of the grant under which it is watched."""

    config: CameraConfig
    grant: int


class WorkerCameras:
    """Carries out orders, and sends each observation back."""

    def __init__(
        self, tools: LookTools, threads: int | None, send: Callable[[bytes], None]
    ) -> None:
        """`send` is called on the looking threads, with each `ObservationMessage` encoded."""
        self._outlines: dict[int, bytes] = {}
        self.scheduler = LookScheduler(tools, self._report, self._outlines, threads)
        self._send = send
        self._held: dict[int, _GrantedCamera] = {}
        self._sent = Counter[int]()
        self._ahead_s = 0.0
        self._reported_at = 0.0

    @property
    def grants(self) -> dict[int, int]:
        return {camera_id: held.grant for camera_id, held in self._held.items()}

    def silent_s(self, now: float) -> float:
        """Even a lost camera reports, so a long silence means a stall."""
        return now - self._reported_at if self._held else 0.0

    def take_orders(self, orders: Orders, now: float) -> None:
        # The orders' time on the way is not counted, so observations seem older, never fresher.
        self._ahead_s = orders.clock - now
        if not self._held:
            self._reported_at = now
        for seat_id, attention in orders.attention.items():
            self.scheduler.attend(seat_id, attention)
        held = {
            camera_id: one
            for camera_id, one in self._held.items()
            if orders.releases.get(camera_id) != one.grant
        }
        for grant in orders.grants:
            config = grant.config
            held[config.id] = _GrantedCamera(config, grant.number)
            for seat_id in config.seat_ids:
                self._outlines.pop(seat_id, None)
            self._outlines |= grant.outlines
        if orders.releases or orders.grants:
            self._held = held
            seats = [seat for one in held.values() for seat in one.config.seats]
            for seat_id in self._outlines.keys() - {seat.id for seat in seats}:
                del self._outlines[seat_id]
            self.scheduler.set_seats(seats)

    def release_all(self) -> None:
        self._held = {}
        self._outlines.clear()
        self.scheduler.set_seats([])

    def _report(self, observation: Observation) -> None:
        now = self._reported_at = time.monotonic()
        seat_ids = [view.seat for view in observation.seats]
        held = self._held.get(seat_ids[0])
        if held and held.config.seat_ids == seat_ids:
            self._sent[seat_ids[0]] += 1
            clock, sequence = now + self._ahead_s, self._sent[seat_ids[0]]
            self._send(ObservationMessage.of(observation, held.grant, sequence, clock).encode())
