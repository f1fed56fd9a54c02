"""Long-poll sessions, each with its queue of events."""

import asyncio
import time
import uuid
from collections import deque
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from starlette.requests import Request

MAX_SESSIONS = 512
MAX_QUEUED = 10_000
"""A session that falls this far behind is ended, so that its client reconnects and asks again."""
EXPIRY_S = 180


@dataclass(slots=True)
class Session:
    topics: set[str]
    used_at: float = field(default_factory=time.monotonic)
    queue: deque[bytes] = field(default_factory=deque)
    waiter: asyncio.Future[None] | None = None

    def wake(self) -> None:
        if self.waiter and not self.waiter.done():
            self.waiter.set_result(None)


class Sessions:
    def __init__(self, idle_s: float = 30) -> None:
        self.open: dict[str, Session] = {}
        self._idle_s = idle_s

    def connect(self, topics: Iterable[str]) -> str | None:
        """The new id. When full, the longest unused session makes way; None if all are polling."""
        if len(self.open) >= MAX_SESSIONS:
            unused = [id_ for id_, session in self.open.items() if session.waiter is None]
            if not unused:
                return None
            self.end(min(unused, key=lambda id_: self.open[id_].used_at))
        id_ = str(uuid.uuid4())
        self.open[id_] = Session(set(topics))
        return id_

    def end(self, id_: str) -> bool:
        if session := self.open.pop(id_, None):
            session.wake()
        return session is not None

    def close(self) -> None:
        for id_ in list(self.open):
            self.end(id_)

    def publish(self, event: bytes, topics: Collection[str]) -> None:
        expired = time.monotonic() - EXPIRY_S
        for id_, session in list(self.open.items()):
            if session.used_at < expired or len(session.queue) >= MAX_QUEUED:
                self.end(id_)
            elif not session.topics.isdisjoint(topics):
                session.queue.append(event)
                session.wake()

    async def poll(self, id_: str, request: Request) -> tuple[int, bytes]:
        """200 with the next event, 408 if none came, or 400 for a session that is not open."""
        if session := self.open.get(id_):
            session.used_at = time.monotonic()
            if not session.queue and not await self._wait(session, request):
                return 408, b""
        if session is None or id_ not in self.open:
            return 400, b""
        return (200, session.queue.popleft()) if session.queue else (408, b"")

    async def _wait(self, session: Session, request: Request) -> bool:
        """False if the client left or polled anew, so that no event goes down a dead line."""
        session.wake()
        waiter = session.waiter = asyncio.get_running_loop().create_future()
        gone = asyncio.ensure_future(_disconnection(request))
        try:
            await asyncio.wait(
                (waiter, gone), timeout=self._idle_s, return_when=asyncio.FIRST_COMPLETED
            )
            return session.waiter is waiter and not gone.done()
        finally:
            gone.cancel()
            if session.waiter is waiter:
                session.waiter = None


async def _disconnection(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
