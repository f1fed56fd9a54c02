"""Learning across meetings: watches named seats during a meeting, and stores at its end."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager

from fastapi import FastAPI

from seatwise.domain.errors import SeatwiseError
from seatwise.domain.looks import SeatLook
from seatwise.enrolment.learning import Candidate, learn
from seatwise.live.harvest import SampleCollector
from seatwise.live.live_room import CROPS
from seatwise.live.node import Node
from seatwise.recognition.scores import Scores
from seatwise.storage.events import Event

log = logging.getLogger(__name__)


@asynccontextmanager
async def learning(node: Node, app: FastAPI) -> AsyncIterator[None]:
    if not node.config.learning.enabled:
        yield
        return
    learner = _Learner(node)
    try:
        yield
    finally:
        await learner.stop()


class _Learner:
    def __init__(self, node: Node) -> None:
        self._node, self._venue = node, node.venue
        self._harvest = SampleCollector()
        self._taps: dict[int, ExitStack] = {}
        self._storing: set[asyncio.Task[None]] = set()
        self._venue.observers.append(self._observed)
        self._venue.journal.listeners.append(self._published)

    async def stop(self) -> None:
        """A meeting that is still running may yet be corrected, so nothing of it is stored."""
        self._venue.observers.remove(self._observed)
        self._venue.journal.listeners.remove(self._published)
        for seat_id in list(self._taps):
            self._tap(seat_id, False)
        await asyncio.gather(*self._storing)

    def _observed(self, look: SeatLook, scores: Scores | None) -> None:
        seat = self._venue.room.seats[look.seat]
        person = self._venue.people.get(seat.record.person_id or "")
        wanted = bool(
            self._venue.meeting and person and not (person.exempt_from_learning or person.declined)
        )
        self._tap(look.seat, wanted)
        if wanted and scores:
            self._harvest.add(seat, look, scores)

    def _tap(self, seat_id: int, wanted: bool) -> None:
        """No crop is made of a stranger, or of someone exempt."""
        if wanted and seat_id not in self._taps:
            self._taps[seat_id] = ExitStack()
            self._taps[seat_id].enter_context(self._venue.tap(seat_id, CROPS))
        elif not wanted and seat_id in self._taps:
            self._taps.pop(seat_id).close()

    def _published(self, event: Event) -> None:
        if event.type == "seat":
            self._harvest.seat_changed(self._venue.room.seats[event.payload["seat"]])
        elif event.type == "meeting" and event.payload["state"] == "ended":
            meeting_id = event.payload["meeting"]["id"]
            task = asyncio.create_task(self._store(meeting_id, self._harvest.take()))
            self._storing.add(task)
            task.add_done_callback(self._storing.discard)

    async def _store(self, meeting_id: str, candidates: dict[str, list[Candidate]]) -> None:
        node = self._node
        try:
            added = await asyncio.to_thread(
                learn, node.gallery, node.engine.fingerprint, node.config, meeting_id, candidates
            )
        except SeatwiseError as error:
            log.error("The samples of meeting %s were not all stored. %s", meeting_id, error)
        else:
            log.info("Learned %d samples in meeting %s", added, meeting_id)
