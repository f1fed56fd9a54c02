"""Gathers the samples that one meeting might teach. They stay in memory until it ends."""

import uuid
from dataclasses import dataclass, field

from seatwise.domain.looks import SeatLook
from seatwise.domain.people import Sample, Vector
from seatwise.enrolment.learning import SURE, Candidate
from seatwise.enrolment.samples import varied
from seatwise.recognition.classifiers import load_likeness
from seatwise.recognition.scores import Scores
from seatwise.room.seat import RoomSeat, Sitter

MIN_QUALITY = 0.7
SAME_AS_SHOWN = 3.0
"""A log-likelihood ratio."""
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
    """The first face after an operator spoke. Their word covers no other."""


class SampleCollector:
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
        if not crop or face.hint or quality < MIN_QUALITY:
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
