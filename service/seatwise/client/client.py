"""The client itself. It blocks, so give `follow` a thread of its own in an asynchronous program."""

import json
import ssl
import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self

import httpx

from seatwise.domain.errors import SeatwiseError
from seatwise.domain.events import (
    Floor,
    FloorSnapshot,
    MeetingEvent,
    Position,
    Seat,
    SeatEvent,
    Snapshot,
    SpeakerEvent,
)

SILENCE_S = 6
"""Heartbeats come every 2 s, so a stream that is silent for this long is dead."""
REPLY_S = 30
RETRY_S = 0.5
Change = SeatEvent | SpeakerEvent | MeetingEvent
EVENTS: dict[str, type[Change]] = {
    "seat": SeatEvent,
    "speaker": SpeakerEvent,
    "meeting": MeetingEvent,
}


class ClientError(SeatwiseError):
    """A call to Seatwise failed. `status` is the HTTP status, or None if there was no answer."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


@dataclass(frozen=True, slots=True)
class Disconnected:
    """The update that says that the connection is lost.

    What the client holds may be stale until the snapshot that follows the reconnection.
    """

    reason: str


Update = Snapshot | FloorSnapshot | Change | Disconnected


class Client:
    """A connection to one Seatwise service."""

    def __init__(self, url: str, token: str, *, verify: ssl.SSLContext | bool = True) -> None:
        self.seats: dict[int, Seat] = {}
        """By id, as of the last update from `follow`."""
        self.floor: Floor | None = None
        self._http = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {token.strip()}"},
            timeout=REPLY_S,
            verify=url.lower().startswith("https") and verify,
            trust_env=False,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def snapshot(self) -> Snapshot:
        return Snapshot.model_validate(self.call("GET", "seats"))

    def speaker(self) -> FloorSnapshot:
        return FloorSnapshot.model_validate(self.call("GET", "speaker"))

    def call(self, method: str, path: str, body: object = None) -> Any:
        """The JSON reply of any route under /api/v1/."""
        with self._reply(method, path, json=body) as reply:
            return json.loads(reply.read() or "null")

    def follow(self) -> Generator[Update]:
        """Both snapshots, then each event once and in order, for as long as you iterate.

        After a break come `Disconnected`, the missed events if the daemon still has them, and
        both snapshots again. Only a fault that waiting cannot mend, such as a wrong token, raises.
        """
        last: Position | None = None
        connected = True
        while True:
            try:
                for update in self._join(last):
                    connected, last = True, update
                    yield update
                last = None
            except ClientError as error:
                if error.status is not None and error.status < 500:
                    raise
                if connected:
                    yield Disconnected(str(error))
                connected = False
            time.sleep(RETRY_S)

    def _join(self, last: Position | None) -> Iterator[Snapshot | FloorSnapshot | Change]:
        floor, snapshot = self.speaker(), self.snapshot()
        if floor.epoch != snapshot.epoch:
            return
        # Catch up to the seats, which also brings the floor up to them.
        start = last if last and last.epoch == floor.epoch and last.seq <= floor.seq else floor
        if start.seq < snapshot.seq:
            for event in self._events(start, until=snapshot.seq):
                if isinstance(event, SpeakerEvent) and event.seq > floor.seq:
                    floor = FloorSnapshot.model_validate(event, from_attributes=True)
                if start is last:
                    yield self._take(event)
        self.seats = {seat.seat: seat for seat in snapshot.seats}
        self.floor = floor = floor.model_copy(update={"seq": snapshot.seq})
        yield from (snapshot, floor)
        yield from map(self._take, self._events(snapshot))

    def _take(self, event: Change) -> Change:
        if isinstance(event, SeatEvent):
            self.seats[event.seat] = event
        elif isinstance(event, SpeakerEvent):
            self.floor = event
        return event

    def _events(self, after: Position, until: int | None = None) -> Iterator[Change]:
        """Ends at a reset."""
        resume = {"after": f"{after.epoch}:{after.seq}"}
        with self._reply("GET", "events", params=resume, timeout=SILENCE_S) as reply:
            for line in reply.iter_lines():
                if line.startswith("data: "):
                    fields = json.loads(line.removeprefix("data: "))
                    if fields["type"] in EVENTS:
                        yield EVENTS[fields["type"]].model_validate(fields)
                    if fields["type"] == "reset" or (until and fields["seq"] >= until):
                        return
        raise ClientError("The daemon has stopped.")

    @contextmanager
    def _reply(self, method: str, path: str, **options: Any) -> Iterator[httpx.Response]:
        url = self._http.base_url
        try:
            with self._http.stream(method, f"/api/v1/{path}", **options) as reply:
                if not reply.is_success:
                    reply.read()
                    ours = reply.headers.get("content-type") == "application/json"
                    detail = reply.json().get("detail") if ours else None
                    message = detail or f"{url} answered with HTTP {reply.status_code}."
                    raise ClientError(str(message), reply.status_code)
                yield reply
        except httpx.UnsupportedProtocol:
            raise SeatwiseError('Write the URL as in "http://127.0.0.1:8800".') from None
        except httpx.HTTPError as error:
            raise ClientError(f"Nothing answers at {url}. Start `seatwise serve`.") from error
