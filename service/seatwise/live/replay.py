"""Plays recorded pictures through the room's real code, as fast as they decode."""

import math
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime, timedelta

from seatwise.config.file import Config
from seatwise.config.seats import SeatConfig, cameras_of
from seatwise.domain.picture import Picture
from seatwise.domain.seats import Moment, SeatRecord
from seatwise.live.seating import Seating, score_faces
from seatwise.recognition.scores import Classifier
from seatwise.vision.observer import CameraObserver, LookTools

SEAT = SeatConfig.model_validate({"id": 1, "source": "replay"})
START = datetime(2000, 1, 1, tzinfo=UTC)


class RoomReplay:
    """A room whose clock and pictures are given to it.

    Looks come when attention asks for them. There are no packet sizes to bring one forward, so a
    change can take up to `calm_s` longer to show than it does live.
    """

    def __init__(self, config: Config, tools: LookTools, classifier: Classifier) -> None:
        self.now = Moment(0, START)
        self.seating = Seating(config, tools.engine.fingerprint, self.now)
        self._classifier = classifier
        self._cameras = {camera: CameraObserver(tools) for camera in cameras_of(config.seats)}
        self._looked_at: dict[int, float] = {}

    def play(self, time_s: float, picture_of: Callable[[int], Picture | None]) -> None:
        """`picture_of` takes the id of a camera's first seat, and gives None if it is lost."""
        now = self.now = Moment(time_s, START + timedelta(seconds=time_s))
        seating, room = self.seating, self.seating.room
        for camera, observer in self._cameras.items():
            attention = {seat_id: room.attention(seat_id, now) for seat_id in camera.seat_ids}
            every_s = min(one.look_every_s for one in attention.values())
            if time_s - self._looked_at.get(camera.id, -math.inf) < every_s - 1e-3:
                continue
            self._looked_at[camera.id] = time_s
            observer.set_seats(camera, seating.outlines)
            if (picture := picture_of(camera.id)) is None:
                observation = observer.without_picture("the recording has no picture here")
            else:
                observation = observer.look(picture, time_s, attention, every_s)
            seating.observe(observation, score_faces(observation, self._classifier), now)
            room.settle(now)

    def record(self, seat_id: int) -> SeatRecord:
        self.seating.room.settle(self.now)
        return self.seating.room.seats[seat_id].record


def replay(
    pictures: Iterable[tuple[float, Picture]],
    tools: LookTools,
    classifier: Classifier,
    config: Config,
    seat: SeatConfig = SEAT,
) -> Iterator[tuple[float, SeatRecord]]:
    """The record of one seat at each picture, given with its time in seconds."""
    room = RoomReplay(config.model_copy(update={"seats": (seat,)}), tools, classifier)
    for time_s, picture in pictures:
        room.play(time_s, {seat.id: picture}.get)
        yield time_s, room.record(seat.id)
