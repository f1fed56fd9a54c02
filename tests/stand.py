"""The real daemon and the simulator in this process, with looks that a test dictates."""

import asyncio
import itertools
import threading
from collections import Counter, defaultdict, deque
from contextlib import AsyncExitStack, asynccontextmanager, closing
from dataclasses import replace

import httpx
import uvloop
from starlette.responses import Response

from seatwise.config.file import Config
from seatwise.daemon.cameras import Cameras
from seatwise.daemon.serve import started
from seatwise.domain.looks import CameraHealth
from seatwise.domain.people import Person, Sample
from seatwise.storage.database import Database
from seatwise.storage.gallery import Gallery
from seatwise.storage.tokens import add_operator, load_tokens
from seatwise.tools.simulator.serve import hall_in_session, simulating
from tests.harness import free_port, until
from tests.looks import hidden, observation, seen_face
from tests.population import Population

A, B, C = NAMES = ("Person A", "Person B", "Person C")
STRANGER = "a stranger"
FINGERPRINT = "hog-1"
_tracks = itertools.count(1)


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


class Stand(Background):
    """The whole service, which gets its looks from `show` and `look` and not from cameras.

    People's faces are made-up vectors. Entering it again is a restart.
    """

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
        world = Population(fingerprint=FINGERPRINT)
        self._vectors = {name: world.face(2 * world.person()) for name in (*self.people, STRANGER)}
        with closing(Database(self.data_dir)) as database:
            gallery = Gallery(database)
            with database.writing():
                for name, person in self.people.items():
                    sample = Sample(b"", 1.0, self._vectors[name], FINGERPRINT, "digest")
                    gallery.add(person, [sample], "photo")
        self.tokens = load_tokens(self.data_dir)

    async def _open(self, stack):
        @asynccontextmanager
        async def no_cameras(live, engine, report, registry):
            self._report = report
            live.direct_to(self.attention.__setitem__)
            yield Cameras(lambda seats: None)

        seats = [{"source": f"tcp://127.0.0.1:{seat['id'] + 1}"} | seat for seat in self._seats]
        headers = {"Authorization": f"Bearer {self.tokens.operator}"}
        self.http = stack.enter_context(plain_client(self.url, headers))
        self.config = Config.model_validate(self._settings | {"seats": seats})
        self.attention, self.events, self._tracks = {}, [], {}
        service = await stack.enter_async_context(started(self.config, no_cameras))
        self.live, self.gallery = service.live, service.recogniser.gallery
        self.live.events.listeners.append(self.events.append)

    def show(self, seat, name):
        """Look until the seat has decided on a person's name, `STRANGER`, or None for nobody."""
        self.show_all({seat: name})

    def show_all(self, names):
        def decided(seat, name):
            status, person = self.live.seat(seat), self.people.get(name)
            if name is None:
                return status.record.state == "empty"
            if person:
                return status.face_says == person.id and status.record.camera == "ok"
            return status.record.reason == "not_recognised"

        def all_decided():
            self.look(*(self.face(seat, name) for seat, name in names.items()))
            return self.do(lambda: all(decided(*one) for one in names.items()))

        until(all_decided, 10, f"the room's decision on {names}")

    def face(self, seat, name, **fields):
        """One look at this face, as a new track if the seat showed another before."""
        if self._tracks.get(seat, (None,))[0] != name:
            self._tracks[seat] = name, next(_tracks)
        if name is None:
            return observation(seat)
        face = seen_face(seat, **{"vector": self._vectors[name]} | fields)
        return observation(seat, faces=[replace(face, track=self._tracks[seat][1])])

    def look(self, *observations):
        for one in observations:
            self._report(one)
        self.do(lambda: None)

    def hide(self, seat):
        self.look(hidden(seat))

    def lose(self, seat):
        self.look(observation(seat, CameraHealth.LOST))

    def assign(self, seat, name, operator="first operator"):
        """Over HTTP, with that operator's own token."""
        tokens = load_tokens(self.data_dir).named
        token = tokens.get(operator) or add_operator(self.data_dir, operator)
        body, headers = {"person": self.people[name].id}, {"Authorization": f"Bearer {token}"}
        self.http.put(f"/api/v1/seats/{seat}/person", json=body, headers=headers).raise_for_status()

    def get(self, path):
        return self.http.get(f"/api/v1/{path}").raise_for_status().json()

    def seat(self, number):
        return next(seat for seat in self.get("seats")["seats"] if seat["seat"] == number)

    def microphones(self, *speakers, requests=()):
        body = {"speakers": speakers, "requests": requests}
        return self.http.put("/api/v1/microphones", json=body).raise_for_status().json()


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
