"""The drafts that operators have open, and the work of filling them from uploads and cameras."""

import asyncio
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Literal

from pydantic import Field

from seatwise.domain.errors import NotFound, Refused, SeatwiseError
from seatwise.domain.names import check_name, text_key
from seatwise.domain.people import LIVE, Sample
from seatwise.enrolment import archives
from seatwise.enrolment.draft import MAX_FILES, Draft, Entry, Source
from seatwise.enrolment.files import InputFile, files_in_zip
from seatwise.enrolment.live_capture import LiveCapture
from seatwise.enrolment.matching import people_in_paths
from seatwise.enrolment.preview import Preview, preview_of
from seatwise.enrolment.recording import Findings, SpeechUpload
from seatwise.enrolment.review import Proposal, Review
from seatwise.enrolment.roster import Listing, Roster, read_roster
from seatwise.enrolment.storing import Stored, Terms, store_draft
from seatwise.enrolment.upload_pool import UploadPool
from seatwise.live.live_room import LiveRoom
from seatwise.live.recogniser import Recogniser
from seatwise.live.viewing import capture_face
from seatwise.people.editing import Name, PersonDetails
from seatwise.people.search import person_with_id
from seatwise.recognition.classifiers import load_likeness

MAX_DRAFTS = 20
"""A further one takes the place of the one that has not been used for longest."""
MAX_HELD_BYTES = 150_000_000
"""Of all drafts together, which is about 10,000 photos. Idle drafts make room, as for the count."""
ENTRY_BYTES = 1000
"""About what a row or a file takes in memory, apart from its faces."""
MAX_UPLOAD_BYTES, LARGE_UPLOAD_BYTES = 40_000_000, 10_000_000
"""Of one photo or clip. It is copied on its way to the pool, so large ones go one at a time."""
KEPT_S, TIDY_EVERY_S = 1800, 5
SEATS_AT_ONCE = 6
"""Each costs about a tenth of a core, which the rest of the room must be able to spare."""


class NewDraft(PersonDetails):
    """What a draft starts with.

    For one new person give `name`, for one who is known `person`, and for a roster nothing.
    """

    name: Name | None = None
    person: str | None = None
    start_with: Literal["known", "seated"] | None = Field(
        default=None,
        description="`known`: the gallery, which holds the control system's delegates. "
        "`seated`: those whom a badge or an operator has seated.",
    )
    paths: list[str] = Field(
        default=[],
        max_length=MAX_FILES,
        description="Of the photos to come, under one top folder or none. They give the names.",
    )


@dataclass(slots=True)
class OpenRecording:
    """A draft's recording. While the trainer works on it, it has no findings and no fault."""

    name: str
    findings: Findings | None = None
    fault: str | None = None

    @property
    def state(self) -> Literal["working", "done", "failed"]:
        return "failed" if self.fault else "done" if self.findings else "working"


@dataclass(slots=True)
class OpenDraft:
    """A draft, and the progress of the work on it."""

    draft: Draft
    used_at: float = field(default_factory=time.monotonic)
    done: float = 0
    total: int = 0
    jobs: int = 0
    captures: list[LiveCapture] = field(default_factory=list)
    discarded: bool = False
    held_bytes: int = 0
    read_roster: Callable[[dict[str, str]], Roster] | None = None
    """Reads its roster again, with other uses for the columns."""
    speech: SpeechUpload | None = None
    recording: OpenRecording | None = None

    @contextmanager
    def working(self, steps: int) -> Iterator[None]:
        if steps and not self.jobs:
            self.done = self.total = 0
        self.jobs, self.total = self.jobs + 1, self.total + steps
        try:
            yield
        finally:
            self.jobs, self.used_at = self.jobs - 1, time.monotonic()


class OpenDrafts:
    """All the open drafts, by id. Use it only on the event loop."""

    def __init__(self, live: LiveRoom, recogniser: Recogniser) -> None:
        self._live, self._recogniser, self._gallery = live, recogniser, recogniser.gallery
        self._open: dict[str, OpenDraft] = {}
        self._pool = UploadPool(live.config.engine, live.config.recognition)
        self._file_slots = asyncio.Semaphore(self._pool.count + 1)
        self._large_slot = asyncio.Lock()
        self._seat_slots = asyncio.Semaphore(SEATS_AT_ONCE)

    async def start(self, new: NewDraft) -> str:
        entries = self._seated() if new.start_with == "seated" else None
        draft = await asyncio.to_thread(self._new_draft, new, entries)
        if len(self._open) >= MAX_DRAFTS:
            oldest = min(self._open.values(), key=lambda one: (one.jobs > 0, one.used_at))
            self.discard(oldest.draft.id)
        self.hold(opened := OpenDraft(draft), len(draft.entries) * ENTRY_BYTES)
        self._open[draft.id] = opened
        return draft.id

    def get(self, draft_id: str) -> OpenDraft:
        if draft_id not in self._open:
            raise NotFound("This draft has been stored, or has expired. Start again.")
        self._open[draft_id].used_at = time.monotonic()
        return self._open[draft_id]

    def all(self) -> list[OpenDraft]:
        return list(self._open.values())

    def discard(self, draft_id: str) -> None:
        self.get(draft_id).discarded = True
        del self._open[draft_id]

    def discard_all(self) -> None:
        for draft_id in list(self._open):
            self.discard(draft_id)

    async def keep_tidy(self) -> None:
        try:
            while True:
                await asyncio.sleep(TIDY_EVERY_S)
                self._pool.rest_if_idle()
                for draft_id, opened in list(self._open.items()):
                    if not opened.jobs and time.monotonic() - opened.used_at > KEPT_S:
                        self.discard(draft_id)
        finally:
            self._pool.close()

    async def set_roster(
        self, draft_id: str, file: IO[bytes], name: str, encoding: str, columns: dict[str, str]
    ) -> None:
        opened = self.idle(draft_id)
        if opened.draft.of_one:
            raise SeatwiseError("This draft is of one person. Start a new one for the roster.")
        async with self._large_slot:
            content = await asyncio.to_thread(file.read)
            read = partial(read_roster, content, name, encoding)
            roster = await self._pool.run(read, columns)
        held_bytes = 2 * len(content) + len(roster.listings) * ENTRY_BYTES
        self.hold(opened, held_bytes - opened.held_bytes)
        await asyncio.to_thread(opened.draft.set_roster, roster, name)
        opened.read_roster = read

    async def set_columns(self, draft_id: str, columns: dict[str, str]) -> None:
        opened = self.idle(draft_id)
        if opened.read_roster is None:
            raise SeatwiseError("This draft has no roster. Send that first.")
        with opened.working(0):
            roster = await self._pool.run(opened.read_roster, columns)
            await asyncio.to_thread(opened.draft.reread_roster, roster)

    async def add_upload(
        self, draft_id: str, file: IO[bytes], name: str, key: int | None, zip_encoding: str | None
    ) -> None:
        """A photo, a clip or a ZIP of them. With `key`, it is of that entry."""
        opened = self.get(draft_id)
        if not opened.draft.entries:
            raise SeatwiseError("This draft lists nobody. Send the roster first.")
        with ExitStack() as stack:
            try:
                if archives.is_zip(name):
                    files = await asyncio.to_thread(
                        stack.enter_context, files_in_zip(file, zip_encoding)
                    )
                else:
                    files = [InputFile(name, file.seek(0, 2), file.read)]
                    files = [] if archives.in_litter(name) else files
                    file.seek(0)
                jobs = (partial(self._examine, opened, one, key) for one in files)
                with opened.working(len(files)):
                    await _run(opened, jobs, self._pool.count + 1)
            except Refused as refusal:
                raise SeatwiseError(f"{name}: {refusal}") from None

    async def capture(self, draft_id: str, seat_id: int | None) -> None:
        """For a draft of one, at that seat. For any other, at each entry's own seat."""
        opened = self.idle(draft_id)
        if opened.draft.of_one != (seat_id is not None):
            raise SeatwiseError("Name a seat for a draft of one person, and none for any other.")
        review = Review(self._gallery, self._live.fingerprint)
        proposals = await asyncio.to_thread(review.of_draft, opened.draft)
        if seat_id is None:
            jobs = list(self._plan_room(opened, proposals))
        else:
            self._live.check_seat(seat_id)
            entry = opened.draft.entries[0]
            if entry.listing.declined or any(one.declined for one in proposals):
                raise SeatwiseError("They have declined face recognition. Seat them by hand.")
            opened.draft.retry_seat = seat_id
            jobs = [partial(self._capture, opened, entry, seat_id)]
        with opened.working(len(jobs)):
            await _run(opened, jobs, SEATS_AT_ONCE)

    async def preview(self, draft_id: str) -> Preview:
        draft = self.get(draft_id).draft
        return await asyncio.to_thread(preview_of, self._gallery, self._live.fingerprint, draft)

    async def store(self, draft_id: str, terms: Terms, operator: str) -> Stored:
        opened = self.idle(draft_id)
        with opened.working(0):
            stored = await self._recogniser.change_gallery(
                store_draft, self._live.fingerprint, opened.draft, terms, operator
            )
        self._open.pop(draft_id, None)
        return stored

    def idle(self, draft_id: str) -> OpenDraft:
        if (opened := self.get(draft_id)).jobs:
            raise SeatwiseError("Photos are still being examined or captured. Wait for them.")
        return opened

    def hold(self, opened: OpenDraft, more_bytes: int) -> None:
        """Raises `Refused`, with no other draft lost, if there is no room for so much."""
        others = [one for one in self._open.values() if one is not opened]
        idle = sorted((one for one in others if not one.jobs), key=lambda one: one.used_at)
        excess = sum(one.held_bytes for one in [opened, *others]) + more_bytes - MAX_HELD_BYTES
        if excess > sum(one.held_bytes for one in idle):
            limit = MAX_HELD_BYTES // 10**6
            raise Refused(f"the open drafts hold {limit} MB; store this much, and then go on")
        while excess > 0:
            excess -= idle[0].held_bytes
            self.discard(idle.pop(0).draft.id)
        opened.held_bytes += more_bytes

    def _new_draft(self, new: NewDraft, seated: list[Entry] | None) -> Draft:
        if new.person:
            return Draft([Entry.of(person_with_id(self._gallery, new.person))], of_one=True)
        if new.name:
            listing = Listing(new.name, None, new.external_id, new.title, new.delegation)
            return Draft([Entry(listing)], of_one=True)
        if new.start_with == "known":
            return Draft([Entry.of(person) for person in self._gallery.people()])
        return Draft(seated or [Entry(one) for one in self._listings_from(new.paths)])

    def _listings_from(self, paths: list[str]) -> Iterator[Listing]:
        parts = {path: PurePosixPath(path).parts for path in paths if not archives.in_litter(path)}
        under_top = {path: found[1:] or found for path, found in parts.items() if found}
        for name, files in people_in_paths(under_top, self._gallery.named).items():
            try:
                check_name(name)
                yield Listing(name, files=tuple(files))
            except Refused as refusal:
                yield Listing("", files=tuple(files), problem=str(refusal))

    def _seated(self) -> list[Entry]:
        entries = [
            Entry.of(person, seat.record.label)
            for seat in self._live.seats()
            if (person := self._live.people.get(seat.badge_says or seat.operator_says or ""))
        ]
        if not entries:
            raise SeatwiseError("No badge or operator has seated anyone. Use a seating plan.")
        return entries

    def _plan_room(
        self, opened: OpenDraft, proposals: list[Proposal]
    ) -> Iterator[Callable[[], Awaitable[None]]]:
        """A capture for each entry that needs one. An entry that cannot have one is told why."""
        seats = {str(seat.record.seat): seat for seat in self._live.seats()}
        seats |= {text_key(seat.record.label): seat for seat in seats.values()}
        planned = [
            (one, seats.get(text := text_key(one.listing.seat)) or seats.get(text.lstrip("0")))
            for one in proposals
            if one.listing.seat
        ]
        if not planned:
            raise SeatwiseError("Nobody on this list has a seat. Add a column called Seat.")
        claims = Counter(seat.record.seat for _, seat in planned if seat)
        for proposal, seat in planned:
            entry, known = opened.draft.entries[proposal.key], proposal.known
            if proposal.declined or proposal.usable or proposal.listing.problem:
                continue
            if seat is None:
                fault = "the room has no such seat; use a seat's label or id"
            elif claims[seat.record.seat] > 1:
                fault = "the plan gives this seat to several people; correct it"
            elif (seat.badge_says or seat.operator_says) not in (None, known and known.id):
                fault = "a badge or an operator has someone else in this seat; correct the plan"
            else:
                yield partial(self._capture, opened, entry, seat.record.seat)
                continue
            name = f"seat {proposal.listing.seat}"
            entry.sources[name] = Source(name, origin=LIVE, refusal=fault)

    async def _capture(self, opened: OpenDraft, entry: Entry, seat_id: int) -> None:
        async with self._seat_slots:
            capture = LiveCapture(load_likeness(self._live.fingerprint), time.monotonic())
            opened.captures.append(capture)
            try:
                source = await capture_face(self._live, seat_id, capture)
            finally:
                opened.captures.remove(capture)
        self.hold(opened, size_of(source.samples))
        entry.sources[source.name] = source
        opened.done += 1

    async def _examine(self, opened: OpenDraft, file: InputFile, key: int | None) -> None:
        if opened.draft.wants(file.name, key):
            try:
                large = self._large_slot if file.size > LARGE_UPLOAD_BYTES else nullcontext()
                async with large, self._file_slots:
                    content = await asyncio.to_thread(file.content, MAX_UPLOAD_BYTES)
                    source = await self._pool.examine(file.name, content)
                self.hold(opened, size_of(source.samples))
                opened.draft.add(source)
            except Refused as refusal:
                opened.draft.add(Source(file.name, refusal=str(refusal)))
        opened.done += 1


def size_of(samples: Iterable[Sample]) -> int:
    return ENTRY_BYTES + sum(len(one.crop) + one.vector.nbytes for one in samples)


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
