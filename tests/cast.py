"""Simulated seats with the demo's faces, for tests that need no outside data."""

import shutil

from seatwise.domain.picture import to_jpeg
from seatwise.tools.demo.meeting import Unit
from seatwise.tools.demo.stage import Actor, Stage, subjects

PHOTOS = subjects()
NAMES = list(PHOTOS)


def enrolment_folder(folder, names):
    """A folder a person, without the two photos that `SeatCamera` shows."""
    for name in names:
        (folder / name).mkdir(parents=True)
        for photo in PHOTOS[name][:-2]:
            shutil.copy(photo, folder / name)
    return folder


def actor(name):
    return name and Actor(PHOTOS[name][-2:], NAMES.index(name))


class SeatCamera:
    """A ZeroMQ camera. `show` a name from `NAMES`, or None for the empty seat."""

    def __init__(self, name=None):
        self.on = True
        self._stage = Stage()
        self.show(name)
        self._unit = Unit(self._shoot)
        self.address = self._unit.address

    def show(self, name):
        self._actor = actor(name)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._unit.close()

    def _shoot(self, time_s):
        return to_jpeg(self._stage.draw(self._actor, time_s), 85) if self.on else None
