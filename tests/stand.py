"""The real daemon and the simulator in this process, with looks that a test dictates."""

import asyncio
import itertools
import threading
from collections import Counter, defaultdict, deque
from contextlib import AsyncExitStack, closing
from functools import cache

import httpx
import uvloop
from starlette.responses import Response

from seatwise.config.file import Config
from seatwise.daemon.serve import started
from seatwise.domain.looks import CameraHealth, SeatLook
from seatwise.domain.people import Person
from seatwise.domain.seats import Moment
from seatwise.enrolment.samples import samples_of
from seatwise.recognition.classifiers import load_likeness
from seatwise.storage.database import Database
from seatwise.storage.gallery import Gallery
from seatwise.storage.tokens import load_tokens
from seatwise.tools.demo.stage import subjects
from seatwise.tools.simulator.serve import hall_in_session, simulating
from seatwise.vision.engine import load_engine
from tests.harness import free_port, until
from tests.looks import hidden, known_face, observation

A, B, C = NAMES = ("Person A", "Person B", "Person C")
STRANGER = "a stranger"
_face_ids = itertools.count(10**9)


class Background:
    """Holds what `_open` opens, on a loop in a thread of its own."""

    def __enter__(self):
        self._loop = uvloop.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._stop, ready = asyncio.Event(), threading.Event()

        async def hold():
            async with AsyncExitStack() as stack:
                await self._open(stack)
                ready.set()
                await self._stop.wait()

        self._holding = asyncio.run_coroutine_threadsafe(hold(), self._loop)
        self._holding.add_done_callback(lambda _: ready.set())
        ready.wait()
        if self._holding.done():
            self._holding.result()
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._stop.set)
        try:
            self._holding.result(30)
        finally:
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
            self._loop.close()

    def do(self, function, *arguments):
        """Call it on the loop, and let what it schedules for at once happen too."""

        async def call():
            result = function(*arguments)
            await asyncio.sleep(0)
            return result

        return asyncio.run_coroutine_threadsafe(call(), self._loop).result(30)


@cache
def any_face():
    engine, photo = load_engine("classic"), next(iter(subjects().values()))[0]
    return samples_of(engine, load_likeness(engine.fingerprint), photo, "digest")


class Stand(Background):
    """Entering it again is a restart. Its cameras give no picture, and `show` speaks for them."""

    def __init__(self, folder, people=NAMES, seats=4, **settings):
        self.url, self.data_dir = f"http://127.0.0.1:{free_port()}", folder / "data"
        self._seats = [{"id": n} for n in range(1, seats + 1)] if isinstance(seats, int) else seats
        self._settings = settings | {
            "data_dir": self.data_dir,
            "engine": "classic",
            "recognition": {"picture_check": False},
            "http": {"listen": self.url.removeprefix("http://")} | settings.get("http", {}),
            "events": {"listen": f"127.0.0.1:{free_port()}"},
            "room": {"vacant_s": 0} | settings.get("room", {}),
        }
        self.people = {
            one.name: one for one in (Person(p) if isinstance(p, str) else p for p in people)
        }
        with closing(Database(self.data_dir)) as database:
            gallery = Gallery(database)
            with database.writing():
                for person in self.people.values():
                    gallery.add(person, any_face(), "photo")
        self.tokens = load_tokens(self.data_dir)

    async def _open(self, stack):
        (no_picture := self.data_dir.parent / "empty.mp4").touch()
        seats = [{"source": str(no_picture)} | seat for seat in self._seats]
        headers = {"Authorization": f"Bearer {self.tokens.operator}"}
        self.http = stack.enter_context(plain_client(self.url, headers))
        config = Config.model_validate(self._settings | {"seats": seats})
        self.node = await stack.enter_async_context(started(config))
        self.venue, self.events = self.node.venue, []
        self.venue.observe = lambda *_: None
        self.venue.journal.listeners.append(self.events.append)

    def show(self, seat, name):
        """One telling look: a person's name, `STRANGER`, or None for an empty seat."""
        self.do(self.show_now, seat, name)

    def show_now(self, seat, name, **fields):
        """`fields` are of the `FaceEvidence`."""
        person = self.people.get(name)
        sitter = self.venue.room.seats[seat].sitter
        stays = sitter and sitter.face.person_id == (person and person.id)
        face_id = sitter.face.id if stays else next(_face_ids)

        def faces(now_s):
            return [known_face(seat, face_id, person and person.id, now_s, **fields)] * bool(name)

        self._look(observation(seat), faces)

    def hide(self, seat):
        self.do(self._look, hidden(seat))

    def lose(self, seat):
        self.do(self._look, observation(seat, CameraHealth.LOST))

    def assign(self, seat, name, operator="first operator"):
        def assign():
            with self.venue.changing() as room:
                room.assign(seat, self.people[name].id, operator, Moment.now())

        self.do(assign)

    def get(self, path):
        return self.http.get(f"/api/v1/{path}").raise_for_status().json()

    def seat(self, number):
        return next(seat for seat in self.get("seats")["seats"] if seat["seat"] == number)

    def microphones(self, *speakers, requests=()):
        body = {"speakers": speakers, "requests": requests}
        return self.http.put("/api/v1/microphones", json=body).raise_for_status().json()

    def _look(self, look, faces=lambda now_s: ()):
        """A face has been at rest for a second already."""
        now = Moment.now()
        with self.venue.changing() as room:
            seat = room.seats[look.seats[0].seat]
            for face in faces(now.steady_s):
                place = {face.id: (face.track, face.places[seat.id])}
                seat.layout.note_faces(place, now.steady_s - 1)
            room.observe(look, faces(now.steady_s), now)
        for observer in self.venue.observers:
            observer(SeatLook(seat.id, seat.seen, look), None)


class Simulator(Background):
    """Entering it again is a restart with the same hall. Delegates are numbered from 1."""

    def __init__(self, names=NAMES, seats=5):
        self.port, self.hall = free_port(), hall_in_session(range(1, seats + 1), names)
        self.url = f"http://127.0.0.1:{self.port}"
        self.calls = Counter()
        self._faults = defaultdict(deque)

    async def _open(self, stack):
        await stack.enter_async_context(simulating(self.hall, self.port, 0.5, self._through))

    def spoil(self, call, status=200, body=b"", delay_s=0, times=1):
        """Answer with this instead or, given a delay, carry the call out late."""
        self._faults[call].extend([(status, body, delay_s)] * times)

    def spoiled(self, call):
        return not self._faults[call]

    def mend(self, call):
        self._faults[call].clear()

    def await_passes(self, count=3):
        """Until the link has read, planned and acted at least once from now."""

        def passes():
            return self.calls["GetAllMeetings"] + self.calls["meeting"]

        goal = passes() + count
        until(lambda: passes() >= goal, what="the link's next passes")

    def _through(self, app):
        async def faulty(scope, receive, send):
            call = scope["path"].partition("/id=")[0].rstrip("/").rpartition("/")[2]
            call = scope["method"] if call.isdigit() else call
            self.calls[call] += 1
            answer = app
            if self._faults[call]:
                status, body, delay_s = self._faults[call].popleft()
                await asyncio.sleep(delay_s)
                answer = app if delay_s else Response(body, status, media_type="application/json")
            await answer(scope, receive, send)

        return faulty


def plain_client(url, headers=None):
    return httpx.Client(base_url=url, headers=headers, timeout=30, trust_env=False, verify=False)
