"""How soon the control system's seating is right: after kills, and when a whole room sits down."""

import time

from tests.control.test_restarts import survive_kills
from tests.harness import until
from tests.stand import Simulator, Stand


def after_kills(folder):
    (theirs, ours), writes, _ = survive_kills(folder, "neural")
    repeated = len(writes) - len(set(map(tuple, writes)))
    print(f"after the control system {theirs:.2f} s, after Seatwise {ours:.2f} s; {repeated=}")


def whole_room(folder):
    for count in (50, 500):
        names = [f"Person {number}" for number in range(count)]
        with Simulator(names, count) as simulator:
            print(f"{count} seats written in {_fill(folder / str(count), names, simulator):.2f} s")


def _fill(folder, names, simulator):
    control = {"url": simulator.url, "write": "on", "seating_gives_votes": False}
    with Stand(folder, names, len(names), control=control) as stand:
        until(lambda: stand.live.meeting)
        started = time.monotonic()
        stand.show_all(dict(enumerate(names, 1)))
        until(lambda: len(simulator.hall.applied) == len(names))
        return time.monotonic() - started
