"""The simulated meeting: who sits down, speaks and leaves, and the cameras that show it."""

import asyncio
import socket
import threading
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

import zmq

from seatwise.domain.picture import to_jpeg
from seatwise.tools.demo.stage import Actor, Stage, subjects
from seatwise.tools.simulator.serve import hall_in_session

SEATS = range(1, 9)
ATTENDEES = 8
PLAYED_PHOTOS = 2
STRANGER = ATTENDEES
NOBODY = None


class Unit:
    """A simulated conference unit, whose camera publishes JPEGs on a ZeroMQ socket."""

    def __init__(self, shoot: Callable[[float], bytes | None], rate_hz: float = 8) -> None:
        """`shoot` gives the JPEG for a time in seconds since the start, or None to send nothing."""
        self.shoot = shoot
        self._socket: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.PUB)
        self._socket.setsockopt(zmq.LINGER, 0)
        self._socket.setsockopt(zmq.SNDHWM, 4)
        self.address = f"tcp://127.0.0.1:{self._socket.bind_to_random_port('tcp://127.0.0.1')}"
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(1 / rate_hz,), daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._stopping.set()
        self._thread.join()

    def _run(self, step_s: float) -> None:
        start = time.monotonic()
        with self._socket:
            while not self._stopping.wait(step_s - (time.monotonic() - start) % step_s):
                if jpeg := self.shoot(time.monotonic() - start):
                    self._socket.send(jpeg)


def free_address() -> str:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return f"127.0.0.1:{probe.getsockname()[1]}"


class DemoStep(NamedTuple):
    """One thing that happens in the demo."""

    wait_s: float
    line: str
    sitters: Mapping[int, int | None] = {}
    """Which actor each changed seat then shows."""
    microphones: Mapping[int, str] = {}


SCRIPT = (
    DemoStep(1, "Four people arrive", {1: 0, 2: 1, 3: 2, 4: 3}),
    DemoStep(3, "Two more arrive, and seat 3 speaks", {6: 4, 7: 5}, {3: "on"}),
    DemoStep(
        3, "A stranger sits down at seat 5; seat 6 asks to speak", {5: STRANGER}, {6: "request"}
    ),
    DemoStep(4, "Seats 1 and 2 swap, and seat 6 speaks", {1: 1, 2: 0}, {3: "off", 6: "on"}),
    DemoStep(4, "Seat 3 leaves, and the stranger speaks", {3: NOBODY}, {6: "off", 5: "on"}),
    DemoStep(4, "Seat 1 speaks", microphones={5: "off", 1: "on"}),
    DemoStep(4, "Someone else takes seat 4, and one more arrives", {4: 6, 8: 7}),
    DemoStep(6, "The stranger leaves, and seat 4 speaks", {5: NOBODY}, {1: "off", 4: "on"}),
    DemoStep(10, "Seat 8 speaks", microphones={4: "off", 8: "on"}),
    DemoStep(10, "Everyone leaves", dict.fromkeys(SEATS, NOBODY), {8: "off"}),
    DemoStep(9, "The next meeting begins"),
)


class DemoMeeting:
    """The demo's units, control system and people."""

    def __init__(self) -> None:
        cast = list(subjects().items())[: ATTENDEES + 1]
        self.enrolment: dict[str, list[Path]] = {
            name: photos[:-PLAYED_PHOTOS] for name, photos in cast[:ATTENDEES]
        }
        """Other photos than those that the cameras show."""
        self._actors = [Actor(photos[-PLAYED_PHOTOS:], at) for at, (_, photos) in enumerate(cast)]
        self.sitters: dict[int, Actor | None] = dict.fromkeys(SEATS)
        self.hall = hall_in_session(SEATS, self.enrolment)
        """The simulated control system."""
        self.units = {seat: Unit(partial(self._shoot, seat, Stage(seat))) for seat in SEATS}

    async def perform(self, narrate: Callable[[str], None]) -> None:
        while True:
            for scene in SCRIPT:
                await asyncio.sleep(scene.wait_s)
                narrate(scene.line)
                for seat, actor in scene.sitters.items():
                    self.sitters[seat] = None if actor is None else self._actors[actor]
                for seat, state in scene.microphones.items():
                    self.hall.set_microphone(seat, state)
            self.hall.end_meeting()
            self.hall.start_meeting(f"Simulated meeting {len(self.hall.meetings) + 1}")

    def close(self) -> None:
        for unit in self.units.values():
            unit.close()

    def _shoot(self, seat: int, stage: Stage, time_s: float) -> bytes:
        return to_jpeg(stage.draw(self.sitters[seat], time_s), 85)
