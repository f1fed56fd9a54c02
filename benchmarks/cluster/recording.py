"""Observations of real faces, recorded once, and a stand-in for `LookScheduler` that plays them."""

import asyncio
import pickle
import random
import time
from dataclasses import dataclass
from itertools import islice
from types import SimpleNamespace

import cv2

from benchmarks.capacity import footage
from seatwise.config.seats import CameraConfig
from seatwise.domain.looks import Attention, CameraHealth
from seatwise.domain.people import Vector
from seatwise.domain.picture import ArrayPicture
from seatwise.live.replay import SEAT
from seatwise.vision.engine import load_engine
from seatwise.vision.observer import CameraObserver, LookTools
from seatwise.vision.seat_view import OUTLINE_EVERY_S
from tests.looks import observation, seen_face

RECORDED_PEOPLE = 2300


@dataclass(frozen=True)
class Take:
    name: str
    enrolled: Vector
    seen: Vector
    outline: bytes


def takes():
    """LFW people. One photo is enrolled; the last is seen at the seat, mirrored."""

    def look_twice(engine, image):
        """The face's vector, and the outline that comes once the room has seated it."""
        observer = CameraObserver(LookTools(engine, picture_check=False))
        observer.set_seats(CameraConfig((SEAT,)), {})
        faces = observer.look(ArrayPicture(image), 0, {SEAT.id: Attention(1, 0)}).faces
        if len(faces) != 1 or faces[0].vector is None:
            return None
        attention = Attention(1, 0, occupied=True, sitter=faces[0].track)
        return faces[0].vector, observer.look(ArrayPicture(image), 1, {SEAT.id: attention}).seats[
            0
        ].outline

    def record(engine):
        for folder in sorted((footage.DATA / "lfw").iterdir()):
            first, last = (cv2.imread(str(pick(folder.iterdir()))) for pick in (min, max))
            if (enrolled := look_twice(engine, first)) and (
                seen := look_twice(engine, cv2.flip(last, 1))
            ):
                yield Take(folder.name, enrolled[0], *seen)

    def make(path):
        path.write_bytes(pickle.dumps(list(islice(record(engine), RECORDED_PEOPLE))))

    engine = load_engine("neural")
    return pickle.loads(footage.cached(f"sitters-{engine.fingerprint}.pickle", make).read_bytes())


class Script:
    """Who sits where, and when each seat's observations left."""

    def __init__(self, recorded, seats):
        self.sitters = dict(enumerate(recorded[:seats], 1))
        self.sent_at = {}
        self.probes = {}
        """When each seat's camera last changed its health, which always makes one event."""
        self.probing = 0.0
        self.random = random.Random(0)
        self._outside = recorded[seats:]

    def replace_someone(self):
        seat = self.random.randrange(len(self.sitters)) + 1
        self._outside.append(self.sitters[seat])
        self.sitters[seat] = self._outside.pop(0)


class Player:
    """Looks as often as attention asks, and sends a vector when an observer would."""

    late_s, full = 0.0, False

    def __init__(self, script, tools, report, *_):
        self.posts, self._fingerprint = {}, tools.engine.fingerprint
        self._script, self._report = script, report
        self._attention = {}
        self._loop = asyncio.get_running_loop()

    def set_seats(self, seats):
        before, self.posts = self.posts, {}
        for seat in seats:
            self.posts[seat.id] = before.pop(seat.id, None) or self._post(seat)
        for post in before.values():
            post.timer.cancel()

    def attend(self, seat_id, attention):
        self._attention[seat_id] = attention
        if post := self.posts.get(seat_id):
            post.attention = attention
            post.timer.cancel()
            self._plan(post)

    def stop(self):
        self._loop.call_soon_threadsafe(self.set_seats, [])

    def _post(self, seat):
        post = SimpleNamespace(seat=seat, attention=self._attention[seat.id], take=None)
        post.camera, post.verified_at, post.outlined_at = CameraHealth.OK, 0, 0
        post.looked_at = time.monotonic() - self._script.random.random() * 2
        self._plan(post)
        return post

    def _plan(self, post):
        wait_s = post.looked_at + post.attention.look_every_s - time.monotonic()
        post.timer = self._loop.call_later(wait_s, self._look, post)

    def _look(self, post):
        script, seat, attention = self._script, post.seat.id, post.attention
        now, take, vector = time.monotonic(), script.sitters[seat], None
        due = now + attention.look_every_s - post.verified_at >= attention.verify_every_s
        if due or take is not post.take:
            vector, post.verified_at = take.seen, now
            if seat not in script.probes and script.random.random() < script.probing:
                frozen = post.camera is CameraHealth.FROZEN
                post.camera = CameraHealth.OK if frozen else CameraHealth.FROZEN
                script.probes[seat] = post.camera, now
        post.take, post.looked_at, script.sent_at[seat] = take, now, now
        outline = None
        if now - post.outlined_at >= OUTLINE_EVERY_S:
            outline, post.outlined_at = take.outline, now
        faces = [seen_face(seat, vector, unchanged=vector is None)]
        self._report(
            observation(seat, post.camera, faces, self._fingerprint, usable=True, outline=outline)
        )
        self._plan(post)
