"""All that the room knows of one seat, and whom the seat claims."""

import math
from dataclasses import dataclass, field
from datetime import datetime

from seatwise.domain.evidence import FaceEvidence
from seatwise.domain.looks import CameraHealth, Seen
from seatwise.domain.seats import By, Reason, SeatRecord
from seatwise.room.placement import SeatLayout
from seatwise.room.presence import AWAY, Finding, Presence

LONG_AGO = -math.inf


@dataclass(slots=True, eq=False)
class Sitter:
    """One person's stay in a seat. It ends when the seat is freed or another face takes it."""

    face: FaceEvidence
    """As of the last look that showed it."""
    arrived_at: float
    face_at: float
    """From when `hidden_s` counts: their face was clearly seen, or the picture came back."""
    moved_at: float
    """When their face or their body last moved, or the picture came back."""
    shown_at: float = LONG_AGO
    """When their face was last clearly seen."""
    named_at: float = LONG_AGO
    best_strength: float = 0.0
    """The strongest match since they were named. Poor looks do not weaken their claim."""
    verified_at: datetime | None = None
    at_home: bool = False
    """The last look showed their living face, at rest in the seat."""
    declared_real: bool = False
    """An operator has overruled the picture check."""
    double_of: Sitter | None = None
    """Another seat's sitter, who is taken for the same person and was seen at the same time."""
    confirmers: set[str] = field(default_factory=set)
    """The operators who have confirmed the face's match so far."""


@dataclass(slots=True)
class OperatorWord:
    """A name that an operator gave to a sitter. It never passes to another sitter."""

    person_id: str
    given_at: float
    face_id: int | None
    """The face that it is about. None if none was in sight, or if it is no longer known."""
    face_match: str | None = None
    """Whom that face was taken for."""
    seat_was_empty: bool = False
    """The seat has been seen empty since, so whoever comes next is not yet seated as them."""
    saw_face: bool = False
    """The operator had that face in sight, since the last start."""


@dataclass(frozen=True, slots=True)
class Decision:
    """What one look decided about a seat, and why."""

    finding: Finding
    face: FaceEvidence | None = None
    """The sitter's or the newcomer's face, or in a free seat the likeliest one."""
    reason: Reason | None = None
    """What stands in the way of a sitter, where an operator could help."""
    candidates: tuple[FaceEvidence, ...] = ()
    """The other faces that could become the sitter, pictures among them."""


@dataclass(slots=True, eq=False)
class RoomSeat:
    """Everything that the room knows of one seat."""

    record: SeatRecord
    """As last published, but for a probability and a verification time that drift."""
    camera: CameraHealth = CameraHealth.LOST
    problem: str | None = None
    presence: Presence = Presence.OFFLINE
    presence_since: float = LONG_AGO
    away_since: float = LONG_AGO
    """When the present run of `AWAY` states began."""
    decision: Decision = Decision(Finding.NO_PICTURE)
    looked_at: float = LONG_AGO
    picture_since: float = LONG_AGO
    missed_at: float = math.inf
    """The first of the looks in a row that found neither the sitter's face nor their body."""
    undoubted_at: float = LONG_AGO
    """The last look that showed no sign that the sitter had left, or been replaced."""
    body_at: float = LONG_AGO
    """When the sitter's body was last found without their face."""
    stirred_at: float = LONG_AGO
    """When something last moved in the sitter's place, other than their face."""
    vacant_since: float | None = None
    faces: tuple[FaceEvidence, ...] = ()
    """Every face in the seat's region at the last look."""
    layout: SeatLayout = field(default_factory=SeatLayout)
    sitter: Sitter | None = None
    word: OperatorWord | None = None
    badge_says: str | None = None
    paused: bool = False
    microphone_since: float | None = None
    recheck_at: float = LONG_AGO
    """The sitter's face must be verified after this time."""
    doubts: dict[int, float] = field(default_factory=dict)
    """By face: since when more looks at it have been wanted."""

    @property
    def id(self) -> int:
        return self.record.seat

    @property
    def operator_says(self) -> str | None:
        return self.word.person_id if self.word else None

    @property
    def word_fits_sitter(self) -> bool:
        """An operator's word is known to be about the present sitter."""
        return bool(self.word and self.sitter and self.word.face_id == self.sitter.face.id)

    @property
    def face_says(self) -> str | None:
        return self.sitter.face.person_id if self.sitter else None

    @property
    def claim(self) -> tuple[str, By] | None:
        if self.badge_says:
            return self.badge_says, By.BADGE
        if self.operator_says:
            return self.operator_says, By.OPERATOR
        return (self.face_says, By.FACE) if self.face_says else None

    @property
    def contends_for(self) -> str | None:
        """Whom it claims, or else whom its sitter may be. No other seat gets them unchallenged."""
        if self.claim:
            return self.claim[0]
        return self.sitter.face.resembles_id if self.sitter else None

    @property
    def suggestion(self) -> str | None:
        """Whom an operator might confirm while the seat shows no name."""
        if self.claim:
            return self.claim[0]
        refused = self.decision.candidates if self.decision.reason is Reason.PICTURE else ()
        return next((face.person_id for face in refused if face.person_id), None)

    @property
    def withholds_name(self) -> bool:
        """The seat's claim may be about someone else than whoever is in it now."""
        if self.badge_says:
            return False
        if self.word and not self.word_fits_sitter:
            face = self.decision.face
            if self.presence is Presence.ARRIVING:
                return face is None or face.person_id != self.word.person_id
            seen_at = max(self.sitter.shown_at, self.sitter.arrived_at) if self.sitter else LONG_AGO
            if self.sitter and (self.word.seat_was_empty or seen_at > self.word.given_at):
                return True
        return self.presence is Presence.WITHHELD

    @property
    def seen(self) -> Seen:
        finding = self.decision.finding
        if finding is Finding.NO_PICTURE:
            return Seen.UNUSABLE
        if finding in (Finding.NOTHING, Finding.GONE):
            return Seen.PICTURE if self.decision.reason is Reason.PICTURE else Seen.VACANT
        return Seen.FACE if self.decision.face else Seen.OCCUPIED

    def verified_since(self, moment: float) -> bool:
        """Whether the sitter's face was verified since then, and since the picture came back."""
        if self.sitter is None or self.presence not in (Presence.SEATED, Presence.ASIDE):
            return False
        return self.sitter.face.verified_at >= max(moment, self.picture_since)

    def enter(self, presence: Presence, now: float) -> None:
        if presence in AWAY and self.presence not in AWAY:
            self.away_since = now
        if presence is not self.presence:
            self.presence, self.presence_since = presence, now
