"""Learning across meetings: collects faces at named seats, and stores them at a meeting's end."""

import asyncio
import logging
import math
import uuid
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass, field

from seatwise.domain.errors import SeatwiseError
from seatwise.domain.events import Change, MeetingChanged, SeatChanged
from seatwise.domain.looks import Attention, SeatLook
from seatwise.domain.people import Sample, Vector
from seatwise.enrolment.learning import SURE, Candidate, learn
from seatwise.enrolment.samples import varied
from seatwise.live.live_room import LiveRoom
from seatwise.recognition.classifiers import load_likeness
from seatwise.recognition.scores import Scores
from seatwise.room.seat import RoomSeat, Sitter
from seatwise.storage.gallery import Gallery

log = logging.getLogger(__name__)

CROPS = Attention(math.inf, math.inf, crop=True)
"""A crop with each vector, and no more looks than the seat gets anyway."""
MIN_QUALITY, SAME_AS_SHOWN = 0.7, 3.0
"""The second is the log-likelihood ratio by which a face must match the one that an operator
named. Both are set by judgement, and `python -m benchmarks.accuracy meetings` checks them."""
MAX_SAMPLES = 12
"""Of a sitting. At this many, the more varied half stays."""
MAX_SITTINGS = 3
"""Of a person. The latest stay."""


@dataclass(slots=True, eq=False)
class _Sitting:
    """One sitter, for as long as the seat gives them one name."""

    sitter: Sitter
    person_id: str
    vouched: bool = False
    samples: list[Sample] = field(default_factory=list)
    shown: Vector | None = None
    """The first face after an operator named the seat. Only faces like it count as confirmed."""


class SampleCollector:
    """The samples that one meeting might teach. They stay in memory until it ends."""

    def __init__(self) -> None:
        self._now: dict[int, _Sitting] = {}
        self._by_person: dict[str, list[_Sitting]] = {}

    def seat_changed(self, seat: RoomSeat) -> None:
        """Call it whenever the seat's record changes."""
        self._follow(seat)

    def add(self, seat: RoomSeat, look: SeatLook, scores: Scores) -> None:
        """Only the sitter's face is taken, and so never a picture's."""
        sitting, face, fingerprint = self._follow(seat), look.face, look.observation.fingerprint
        if not sitting or not face or face.vector is None:
            return
        crop, vector, quality = face.crop, face.vector, face.quality
        if sitting.vouched and sitting.shown is None:
            sitting.shown = vector
        if not crop or face.fault or quality < MIN_QUALITY:
            return
        sure = scores.of(sitting.person_id) >= SURE
        if not sure and sitting.shown is not None:
            ratio, _ = load_likeness(fingerprint).same_sitter(vector, sitting.shown[None])
            sure = ratio >= SAME_AS_SHOWN
        if not sure:
            return
        sittings = self._by_person.setdefault(sitting.person_id, [])
        if sitting not in sittings:
            sittings[:] = [*sittings, sitting][-MAX_SITTINGS:]
        digest = uuid.uuid4().hex
        sitting.samples.append(Sample(crop, quality, vector, fingerprint, digest))
        if len(sitting.samples) == MAX_SAMPLES:
            sitting.samples = varied(sitting.samples, MAX_SAMPLES // 2)

    def take(self) -> dict[str, list[Candidate]]:
        """Everything so far, by person. The next meeting starts with nothing."""
        taken, self._by_person, self._now = self._by_person, {}, {}
        return {
            person_id: [Candidate(one, each.vouched) for each in sittings for one in each.samples]
            for person_id, sittings in taken.items()
        }

    def _follow(self, seat: RoomSeat) -> _Sitting | None:
        seat_id, person_id = seat.id, seat.record.seated_id
        vouched = (
            seat.word_fits_sitter and bool(seat.word and seat.word.saw_face) and not seat.badge_says
        )
        sitting = self._now.pop(seat_id, None)
        if sitting and sitting.sitter is seat.sitter:
            if sitting.person_id != person_id or (sitting.vouched and not vouched):
                sitting.samples.clear()  # the name was taken back from this very face
                sitting = None
        else:
            sitting = None
        if seat.sitter and person_id:
            sitting = self._now[seat_id] = sitting or _Sitting(seat.sitter, person_id)
            sitting.vouched = vouched
        return sitting


@asynccontextmanager
async def learning(live: LiveRoom, gallery: Gallery) -> AsyncIterator[None]:
    """A meeting that still runs when the block ends may yet be corrected, so it teaches nothing."""
    learner = _Learner(live, gallery)
    live.observers.append(learner.observe)
    live.events.listeners.append(learner.hear)
    try:
        yield
    finally:
        live.observers.remove(learner.observe)
        live.events.listeners.remove(learner.hear)
        await asyncio.gather(*learner.storing)


class _Learner:
    """Asks for crops at the seats that may teach, and stores the result when a meeting ends."""

    def __init__(self, live: LiveRoom, gallery: Gallery) -> None:
        self._live, self._gallery, self._seats = live, gallery, live.seating.room.seats
        self._collector = SampleCollector()
        self._cropping: dict[int, ExitStack] = {}
        self.storing: set[asyncio.Task[None]] = set()

    def observe(self, look: SeatLook, scores: Scores | None) -> None:
        """No crop is made of a stranger, or of someone exempt."""
        seat = self._seats[look.seat]
        person = self._live.people.get(seat.record.person_id or "")
        if not self._live.meeting or not person or person.exempt_from_learning or person.declined:
            self._cropping.pop(seat.id, ExitStack()).close()
            return
        if seat.id not in self._cropping:
            self._cropping[seat.id] = ExitStack()
            self._cropping[seat.id].enter_context(self._live.extra_attention(seat.id, CROPS))
        if scores:
            self._collector.add(seat, look, scores)

    def hear(self, change: Change) -> None:
        if isinstance(change, SeatChanged):
            self._collector.seat_changed(self._seats[change.seat])
        elif isinstance(change, MeetingChanged) and change.state == "ended":
            task = asyncio.create_task(self._store(change.meeting.id, self._collector.take()))
            self.storing.add(task)
            task.add_done_callback(self.storing.discard)

    async def _store(self, meeting_id: str, candidates: dict[str, list[Candidate]]) -> None:
        live = self._live
        try:
            added = await asyncio.to_thread(
                learn, self._gallery, live.fingerprint, live.config, meeting_id, candidates
            )
        except SeatwiseError as error:
            log.error("The samples of meeting %s were not all stored. %s", meeting_id, error)
        else:
            log.info("Learned %d samples in meeting %s", added, meeting_id)
