"""Half an hour of a busy room. `SEATWISE_SOAK_MINUTES` changes the length."""

import os
import random
import time
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from statistics import median

import psutil
import pytest

from seatwise.domain.picture import to_jpeg
from seatwise.tools.demo.meeting import Unit
from seatwise.tools.demo.stage import Stage
from tests.cast import NAMES, actor, enrolment_folder
from tests.harness import Site, Subscriber, name_in
from tests.rtsp import RATE, Publisher, encode, rtsp_server

MINUTES = float(os.environ.get("SEATWISE_SOAK_MINUTES", 30))
SEATS, RTSP_SEATS = 32, 6
ENROLLED, STRANGERS = NAMES[:-5], NAMES[-5:]
STEP_S, SETTLED_S, JPEG_HZ = 2, 30, 3


@cache
def jpegs(name):
    stage, sitter = Stage(), actor(name)
    return [to_jpeg(stage.draw(sitter, step * 0.43), 75) for step in range(7)]


class JpegUnit:
    def __init__(self):
        self._pictures = None
        self._unit = Unit(self._shoot, JPEG_HZ)
        self.address, self.close = self._unit.address, self._unit.close

    def show(self, name, on):
        self._pictures = jpegs(name) if on else None

    def _shoot(self, time_s):
        return (pictures := self._pictures) and pictures[round(time_s * JPEG_HZ) % len(pictures)]


class RtspUnit:
    def __init__(self, address, clips):
        self.address, self._clips, self._publisher = address, clips, None

    def show(self, name, on):
        if not on:
            self.close()
        elif self._publisher:
            self._publisher.play(self._clips[name])
        else:
            self._publisher = Publisher(self.address, self._clips[name])

    def close(self):
        if self._publisher:
            self._publisher.close()
        self._publisher = None


@dataclass
class Place:
    unit: JpegUnit | RtspUnit
    sitter: str | None = None
    on: bool = True
    changed_at: float = 0.0

    def __post_init__(self):
        self.history = []

    def set(self, sitter, on):
        self.sitter, self.on, self.changed_at = sitter, on, time.monotonic()
        self.history.append((self.changed_at, sitter))
        self.unit.show(sitter, on)

    def sitters_before(self, moment):
        past = [(at, sitter) for at, sitter in self.history if at <= moment]
        recent = sum(at > moment - SETTLED_S for at, _ in past)
        return {sitter for _, sitter in past[-recent - 1 :]}


def stir(places, chance):
    """Someone arrives, leaves, moves or is replaced, or a camera goes or comes back."""
    place, other = chance.sample(places, 2)
    dark, roll = [one for one in places if not one.on], chance.random()
    away = [name for name in NAMES if all(one.sitter != name for one in places)]
    if roll < 0.25 and dark:
        place = chance.choice(dark)
        place.set(place.sitter, on=True)
    elif roll < 0.42:
        place.set(place.sitter, on=False)
    elif roll < 0.6:
        moving = other.sitter
        other.set(None, other.on)
        place.set(moving, place.on)
    else:
        place.set(chance.choice([*away, None]), place.on)


@pytest.mark.slow
@pytest.mark.timeout(MINUTES * 60 + 600)
def test_a_busy_room_stays_flat_and_names_nobody_wrongly(tmp_path, models, tool):
    clips = {}
    for number, name in enumerate([None, *NAMES]):
        stage, sitter = Stage(), actor(name)
        images = (stage.draw(sitter, step / RATE) for step in range(2 * RATE))
        clips[name] = encode(tmp_path / f"{number}.mkv", images, bitrate=400_000)

    with ExitStack() as stack:
        server = stack.enter_context(rtsp_server(tmp_path, tool("mediamtx")))
        units = [RtspUnit(f"rtsp://{server}/{number}", clips) for number in range(RTSP_SEATS)]
        units += [JpegUnit() for _ in range(SEATS - RTSP_SEATS)]
        places, chance = [Place(unit) for unit in units], random.Random(1)
        for place, sitter in zip(places, [*NAMES[2:], *[None] * SEATS], strict=False):
            stack.callback(place.unit.close)
            place.set(sitter, on=True)
        site = stack.enter_context(Site(tmp_path / "site", [unit.address for unit in units]))
        assert site.run("enroll", enrolment_folder(tmp_path / "people", ENROLLED)).returncode < 2
        subscriber = stack.enter_context(Subscriber(site))
        daemon = psutil.Process(site.start().process.pid)

        usage, settled, started = [], [], time.monotonic()
        while (now := time.monotonic()) < started + MINUTES * 60:
            usage.append((daemon.memory_info().rss / 1e6, daemon.num_threads(), daemon.num_fds()))
            seats = site.http.get("/api/v1/seats").json()["seats"]
            settled += [
                (place.sitter, name_in(seat))
                for place, seat in zip(places, seats, strict=True)
                if place.on and now - max(place.changed_at, started) > SETTLED_S
            ]
            stir(places, chance)
            time.sleep(STEP_S)
        assert site.stop() == 0

    named = [e for e in subscriber.seat_events() if e["person"] not in (None, e["previous"])]
    wrong = [
        event
        for event in named
        if name_in(event) not in places[event["seat"] - 1].sitters_before(event["received_at"])
    ]
    stale = [pair for pair in settled if pair[1] not in (None, pair[0])]
    found = [sitter == name for sitter, name in settled if sitter in ENROLLED]
    sixth = len(usage) // 6
    sixths = [
        [round(median(column), 1) for column in zip(*usage[at : at + sixth], strict=True)]
        for at in range(0, 6 * sixth, sixth)
    ]
    losses = sum(event["camera"] == "lost" for event in subscriber.seat_events())
    print(f"\nMB, threads and descriptors in each sixth: {sixths}")
    print(f"{len(named)} names, {len(wrong)} wrong; {losses} events with a lost camera")
    print(f"{len(settled)} settled readings, {len(stale)} wrong; {sum(found)}/{len(found)} named")
    assert not wrong and not stale
    assert losses and sum(found) > 0.8 * len(found)
    (early_mb, early_threads, early_files), (mb, threads, files) = sixths[1], sixths[-1]
    assert mb < 1.05 * early_mb and threads <= early_threads + 2 and files <= early_files + 6
