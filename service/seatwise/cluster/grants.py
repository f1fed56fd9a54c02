"""Who holds each camera, what to tell them, and whom to believe. Synchronous, with no I/O."""

import math
import secrets
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from seatwise.cluster.wire import Grant, ObservationMessage, Orders
from seatwise.cluster.worker_list import share_out
from seatwise.config.seats import CameraConfig, SeatConfig, cameras_of
from seatwise.domain.looks import Attention, Observation

LATE_S = 2.0
"""An observation that took longer to arrive is dropped."""
SILENT_S = 18.0
"""This is longer than any gap between two looks, and shorter than what counts as a stall."""
REPEAT_S = 5.0
SEATS_A_MESSAGE = 50
"""With their outlines, this many stay well within the broker's usual limit of 1 MB a message."""
REASONS = ("late", "duplicate", "superseded", "damaged", "overload")

NO_WORKER = "no worker has room for this seat; start or add one"
HANDING_OVER = "its worker was lost, and another is taking over"
NO_LOOKS = "its worker sends nothing for this seat; see the worker's log"
ATTACHED = "a worker cannot reach a camera that is plugged in; stream it by RTSP or ZeroMQ"


@dataclass(slots=True)
class _Camera:
    """What the central node knows of one camera and its worker."""

    config: CameraConfig
    worker: str | None = None
    grant: int = 0
    sequence: int | None = None
    """Of the last observation admitted under this grant."""
    heard_at: float = 0.0
    orphaned: bool = False
    lost_at: float = -math.inf
    """When it was last reported as lost. An observation resets it."""

    @property
    def reachable(self) -> bool:
        """False for a device such as /dev/video0, which is a different camera on each board."""
        return self.config.source.kind != "device"


@dataclass(slots=True)
class _Unsent:
    """The orders that one worker has still to be sent."""

    releases: dict[int, int] = field(default_factory=dict)
    cameras: set[int] = field(default_factory=set)
    """Those whose whole grant is to be sent."""
    seats: set[int] = field(default_factory=set)
    """Those whose attention has changed."""


class Grants:
    """Which worker has been granted which camera. Cameras go by `CameraConfig.id`."""

    def __init__(self, fingerprint: str, outlines: Mapping[int, bytes]) -> None:
        """`outlines` are by seat. They are read whenever a camera is granted."""
        self.dropped = Counter(dict.fromkeys(REASONS, 0))
        self._fingerprint, self._outlines = fingerprint, outlines
        self._cameras: dict[int, _Camera] = {}
        self._by_seat: dict[int, _Camera] = {}
        self._attention: dict[int, Attention] = {}
        self._unsent: defaultdict[str, _Unsent] = defaultdict(_Unsent)
        self._dealt_for: Mapping[str, int] | None = None

    def set_seats(self, seats: Iterable[SeatConfig], now: float) -> None:
        """A camera whose seats are the same is left alone."""
        before, self._cameras, self._dealt_for = self._cameras, {}, None
        for config in cameras_of(seats):
            camera = self._cameras[config.id] = before.pop(config.id, _Camera(config))
            if camera.config != config:
                camera.config = config
                self._give(camera, camera.worker if camera.reachable else None, now)
        for camera in before.values():
            self._give(camera, None, now)
        self._by_seat = {
            seat: one for one in self._cameras.values() for seat in one.config.seat_ids
        }

    def attend(self, seat_id: int, attention: Attention) -> None:
        self._attention[seat_id] = attention
        if (camera := self._by_seat.get(seat_id)) and camera.worker:
            self._unsent[camera.worker].seats.add(seat_id)

    def reconcile(self, worker: str, held: Mapping[int, int], resend: bool, now: float) -> None:
        """Compare the grants in a worker's lease with ours, and send again any order that was lost.

        A worker keeps a camera that nobody else has, so restarting this node moves no camera.
        """
        unsent = self._unsent[worker]
        for camera_id, grant in held.items():
            camera = self._cameras.get(camera_id)
            if camera and camera.worker is None and camera.reachable and resend:
                self._give(camera, worker, now)
                self._dealt_for = None
            elif camera is None or camera.worker != worker:
                unsent.releases[camera_id] = grant
        for camera_id, camera in self._cameras.items():
            if camera.worker == worker and (resend or held.get(camera_id) != camera.grant):
                unsent.cameras.add(camera_id)

    def orphan(self, worker: str) -> None:
        for camera in self._cameras.values():
            camera.orphaned |= camera.worker == worker

    def deal(self, capacities: Mapping[str, int], now: float) -> None:
        if capacities == self._dealt_for:
            return
        self._dealt_for = capacities
        cameras = [camera for camera in self._cameras.values() if camera.reachable]
        holders = {camera.config.id: camera.worker for camera in cameras if camera.worker}
        # A move costs a second or two of pictures, so a speaker or an enrolment moves last.
        in_use_first = sorted(cameras, key=lambda camera: not self._in_use(camera))
        sizes = {camera.config.id: len(camera.config.seats) for camera in in_use_first}
        dealt = share_out(sizes, holders, capacities)
        for camera in cameras:
            if camera.worker != dealt.get(camera.config.id):
                self._give(camera, dealt.get(camera.config.id), now)
        for worker in self._unsent.keys() - capacities.keys():
            del self._unsent[worker]

    def orders(self, now: float) -> list[tuple[str, Orders]]:
        """What has to be said since the last call, and to whom."""
        unsent, self._unsent = self._unsent, defaultdict(_Unsent)
        return [(key, one) for key in unsent for one in self._orders(key, unsent[key], now)]

    def admit(self, message: ObservationMessage, now: float) -> Observation | None:
        observation = message.observation()
        seat_ids = [view.seat for view in observation.seats]
        camera = self._cameras.get(seat_ids[0]) if seat_ids else None
        if camera is None or camera.worker is None or message.grant != camera.grant:
            return self._drop("superseded")
        if camera.sequence is not None and message.sequence <= camera.sequence:
            return self._drop("duplicate")
        if not abs(now - message.clock) <= LATE_S:
            return self._drop("late")
        if observation.fingerprint != self._fingerprint or seat_ids != camera.config.seat_ids:
            return self._drop("damaged")

        missed = camera.sequence != message.sequence - 1
        camera.sequence, camera.heard_at = message.sequence, now
        camera.orphaned, camera.lost_at = False, -math.inf
        if missed:  # "unchanged" may refer to a look that never came
            faces = tuple(replace(face, unchanged=False) for face in observation.faces)
            return replace(observation, faces=faces)
        return observation

    def lost(self, now: float, outage: str | None = None) -> list[Observation]:
        """Report each camera that nobody watches as lost: at once, then every few seconds."""
        lost = []
        for camera in self._cameras.values():
            if now - camera.lost_at >= REPEAT_S and (problem := outage or _problem(camera, now)):
                camera.lost_at = now
                lost.append(Observation.lost(self._fingerprint, camera.config.seat_ids, problem))
        return lost

    def by_worker(self) -> dict[str, list[int]]:
        """The seats of each worker. Those that nobody holds are under the empty key."""
        seats = defaultdict(list)
        for seat_id, camera in self._by_seat.items():
            seats[camera.worker or ""].append(seat_id)
        return seats

    def _give(self, camera: _Camera, worker: str | None, now: float) -> None:
        if camera.worker and camera.worker != worker:
            self._unsent[camera.worker].releases[camera.config.id] = camera.grant
        # Random, so that no earlier run of this node gave the same number.
        camera.worker, camera.grant = worker, secrets.randbits(52)
        camera.sequence, camera.heard_at = None, now
        if worker:
            self._unsent[worker].cameras.add(camera.config.id)

    def _orders(self, worker: str, unsent: _Unsent, now: float) -> Iterator[Orders]:
        granted = [
            camera
            for camera_id in sorted(unsent.cameras)
            if (camera := self._cameras.get(camera_id)) and camera.worker == worker
        ]
        seats = unsent.seats.union(*(camera.config.seat_ids for camera in granted))
        attention = {
            seat_id: self._attention[seat_id]
            for seat_id in seats & self._attention.keys() & self._by_seat.keys()
            if self._by_seat[seat_id].worker == worker
        }
        # Even an empty message is worth sending, for its clock.
        yield Orders(clock=now, releases=unsent.releases, attention=attention)
        grants: list[Grant] = []
        for camera in granted:
            grants.append(Grant.of(camera.grant, camera.config, self._outlines))
            if camera is granted[-1] or sum(len(one.seats) for one in grants) >= SEATS_A_MESSAGE:
                yield Orders(clock=now, grants=grants)
                grants = []

    def _in_use(self, camera: _Camera) -> bool:
        wanted = (self._attention.get(seat_id) for seat_id in camera.config.seat_ids)
        return any(one and (one.urgent or one.preview) for one in wanted)

    def _drop(self, reason: str) -> Observation | None:
        self.dropped[reason] += 1
        return None


def _problem(camera: _Camera, now: float) -> str | None:
    if camera.worker is None:
        return NO_WORKER if camera.reachable else ATTACHED
    if now - camera.heard_at > SILENT_S:
        return NO_LOOKS
    return HANDING_OVER if camera.orphaned else None
