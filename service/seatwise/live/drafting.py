"""The enrolments that operators have open, and the work of filling them."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import IO

from seatwise.domain.errors import Refused, SeatwiseError
from seatwise.domain.people import name_key
from seatwise.enrolment import archives
from seatwise.enrolment.draft import Draft, Entry, Source
from seatwise.enrolment.examining import check_size
from seatwise.enrolment.live_capture import LiveCapture
from seatwise.enrolment.review import Proposal, Review
from seatwise.enrolment.upload_pool import UploadPool
from seatwise.live.node import Node
from seatwise.live.viewing import take_face
from seatwise.recognition.classifiers import load_likeness

MAX_DRAFTS = 20
"""A further one takes the place of the one that has lain longest."""
KEPT_S = 1800
SEATS_AT_ONCE = 6
"""Each costs about a tenth of a core, which the rest of the room must be able to spare."""


@dataclass(slots=True)
class OpenDraft:
    draft: Draft
    used_at: float = field(default_factory=time.monotonic)
    done: float = 0
    total: int = 0
    jobs: int = 0
    takes: list[LiveCapture] = field(default_factory=list)
    discarded: bool = False

    @contextmanager
    def working(self, steps: int) -> Iterator[None]:
        if steps and not self.jobs:
            self.done = self.total = 0
        self.jobs, self.total = self.jobs + 1, self.total + steps
        try:
            yield
        finally:
            self.jobs, self.used_at = self.jobs - 1, time.monotonic()


class Drafting:
    def __init__(self, node: Node) -> None:
        self.open: dict[str, OpenDraft] = {}
        self.examiners = UploadPool(node.config.engine, node.config.recognition)
        self._node = node
        self._file_slots = asyncio.Semaphore(self.examiners.count + 1)
        self._seat_slots = asyncio.Semaphore(SEATS_AT_ONCE)

    def add(self, draft: Draft) -> None:
        if len(self.open) >= MAX_DRAFTS:
            self.discard(min(self.open.values(), key=lambda one: (one.jobs > 0, one.used_at)))
        self.open[draft.id] = OpenDraft(draft)

    def discard(self, opened: OpenDraft) -> None:
        opened.discarded = True
        self.open.pop(opened.draft.id, None)

    def tidy(self) -> None:
        self.examiners.rest_if_idle()
        for opened in list(self.open.values()):
            if not opened.jobs and time.monotonic() - opened.used_at > KEPT_S:
                self.discard(opened)

    async def review(self, draft: Draft, resemblances: bool = True) -> list[Proposal]:
        def work() -> list[Proposal]:
            review = Review(self._node.gallery, self._node.engine.fingerprint)
            proposals = review.proposals(draft)
            review.add_resemblances(proposals if resemblances else [])
            return proposals

        return await asyncio.to_thread(work)

    async def add_file(self, opened: OpenDraft, name: str, file: IO[bytes]) -> None:
        size = file.seek(0, 2)
        file.seek(0)
        with opened.working(1):
            await self._examine(opened, name, size, file.read)

    async def add_archive(self, opened: OpenDraft, file: IO[bytes]) -> None:
        with ExitStack() as stack:
            archive = await asyncio.to_thread(stack.enter_context, archives.open_archive(file))
            members = await asyncio.to_thread(archives.files_of, archive)
            jobs = (
                partial(
                    self._examine,
                    *(opened, path, member.file_size),
                    partial(archives.read_member, archive, member),
                )
                for path, member in members
            )
            with opened.working(len(members)):
                await _run(opened, jobs, self.examiners.count + 1)

    def seated(self) -> list[Entry]:
        """The people whom a badge or an operator has put in a seat."""
        venue = self._node.venue
        return [
            Entry.of(person, seat.record.label)
            for _, seat in sorted(venue.room.seats.items())
            if (person := venue.people.get(seat.badge_says or seat.operator_says or ""))
        ]

    async def capture_room(self, opened: OpenDraft) -> None:
        """Take the face at each entry's seat, unless the entry has one or its person declined."""
        seats = self._node.venue.room.seats
        ids = {str(seat_id): seat_id for seat_id in seats}
        ids |= {name_key(seat.record.label): seat_id for seat_id, seat in seats.items()}
        proposals = {one.key: one for one in await self.review(opened.draft, resemblances=False)}
        wanted = {
            one.key: ids.get(text := name_key(one.listing.seat), ids.get(text.lstrip("0")))
            for one in proposals.values()
            if one.listing.seat
        }
        if not wanted:
            raise SeatwiseError("Nobody on this list has a seat. Add a column called Seat.")
        planned, jobs = Counter(wanted.values()), []
        for key, seat_id in wanted.items():
            entry, proposal = opened.draft.entries[key], proposals[key]
            if proposal.declined or proposal.usable or proposal.listing.problem:
                continue
            seat = None if seat_id is None else seats[seat_id]
            says = seat and (seat.badge_says or seat.operator_says)
            if seat_id is None:
                fault = "the room has no such seat; use a seat's label or id"
            elif planned[seat_id] > 1:
                fault = "the plan gives this seat to several people; correct it"
            elif says and says != (proposal.known and proposal.known.id):
                fault = "a badge or an operator has someone else in this seat; correct the plan"
            else:
                jobs.append(partial(self._capture, opened, entry, seat_id))
                continue
            name = f"seat {proposal.listing.seat}"
            entry.sources[name] = Source(name, refusal=fault)
        with opened.working(len(jobs)):
            await _run(opened, jobs, SEATS_AT_ONCE)

    async def capture_seat(self, opened: OpenDraft, seat_id: int) -> None:
        proposals = await self.review(opened.draft, resemblances=False)
        if opened.draft.entries[0].listing.declined or any(one.declined for one in proposals):
            raise SeatwiseError("They have declined face recognition. Seat them by hand.")
        with opened.working(1):
            await self._capture(opened, opened.draft.entries[0], seat_id)

    async def _capture(self, opened: OpenDraft, entry: Entry, seat_id: int) -> None:
        async with self._seat_slots:
            take = LiveCapture(load_likeness(self._node.engine.fingerprint), time.monotonic())
            opened.takes.append(take)
            try:
                source = await take_face(self._node.venue, seat_id, take)
            finally:
                opened.takes.remove(take)
        entry.sources[source.name] = source
        opened.done += 1

    async def _examine(
        self, opened: OpenDraft, name: str, size: int, read: Callable[[], bytes]
    ) -> None:
        if entry := opened.draft.entry_for(name):
            try:
                check_size(size)
                async with self._file_slots:
                    source = await self.examiners.examine(name, await asyncio.to_thread(read))
            except Refused as refusal:
                source = Source(name, refusal=str(refusal))
            entry.sources[name] = source
        opened.done += 1


async def _run(
    opened: OpenDraft, jobs: Iterable[Callable[[], Awaitable[None]]], at_once: int
) -> None:
    async def work() -> None:
        for job in remaining:
            if not opened.discarded:
                await job()
                await asyncio.sleep(0)  # a run of files that fit nobody must not hold the loop

    remaining = iter(jobs)
    await asyncio.gather(*(work() for _ in range(at_once)))
