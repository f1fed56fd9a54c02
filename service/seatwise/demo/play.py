"""The simulated meeting: who sits down, speaks, swaps and leaves, and when."""

import asyncio
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from seatwise.control.simulator.serve import hall_in_session
from seatwise.demo.photos import subjects
from seatwise.demo.stage import Actor, Stage
from seatwise.demo.units import Unit
from seatwise.domain.picture import to_jpeg

SEATS = range(1, 9)
ATTENDEES = 8
PLAYED_PHOTOS = 2
STRANGER = ATTENDEES
NOBODY = None


class DemoStep(NamedTuple):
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
