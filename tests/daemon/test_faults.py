import io
import itertools
import random
from contextlib import closing

import PIL.Image

from seatwise.domain.picture import to_jpeg
from seatwise.tools.demo.meeting import Unit
from seatwise.tools.demo.stage import Stage
from tests.cast import NAMES, SeatCamera, actor
from tests.harness import Site, Subscriber, name_in, until

A, B, C = NAMES[:3]


def bad_frames():
    chance, good = random.Random(1), to_jpeg(Stage().draw(actor(B), 0))
    size_at = good.index(b"\xff\xc0") + 5
    giant = io.BytesIO()
    PIL.Image.new("L", (5000, 5000)).save(giant, "JPEG")
    return [
        chance.randbytes(5000),
        b"\xff\xd8" + chance.randbytes(5000),
        b"\xff\xd8",
        good[:300],
        good[: len(good) // 2],
        good[:size_at] + b"\xff\xf0\xff\xf0" + good[size_at + 4 :],
        good[:size_at] + b"\0\0\0\0" + good[size_at + 4 :],
        giant.getvalue(),
        good + bytes(17_000_000),
    ]


def test_garbage_truncated_and_oversized_frames_harm_only_their_own_seat(known_three):
    stage, sitter, frames = Stage(), actor(B), bad_frames()
    garbage, sent = itertools.cycle(frames), []

    def shoot_badly(_):
        sent.append(None)
        return next(garbage)

    def shoot_well(time_s):
        return to_jpeg(stage.draw(sitter, time_s))

    pace = "[attention]\ncalm_s = 0.1"
    with (
        SeatCamera(A) as healthy,
        closing(Unit(shoot_well)) as faulty,
        Site(known_three, [healthy.address, faulty.address], extra=pace).start() as site,
        Subscriber(site) as subscriber,
    ):
        site.await_seat(1, A)
        site.await_seat(2, B)
        seq = site.http.get("/api/v1/seats").json()["seq"]
        faulty.shoot = shoot_badly
        until(lambda: len(sent) > 2 * len(frames))
        assert [event for event in subscriber.seat_events(1) if event["seq"] > seq] == []
        healthy.show(C)
        site.await_seat(1, C)

        sitter, faulty.shoot = actor(A), shoot_well
        assert {name_in(e) for e in subscriber.seat_events(2) if e["seq"] > seq} <= {B}
        site.await_seat(2, A, camera="ok")
        assert '"error"' not in site.log.read_text()
