"""What is kept of a seat for the next start. It holds ids, and nothing of a face."""

from dataclasses import dataclass
from datetime import datetime

from seatwise.domain.evidence import FaceEvidence
from seatwise.domain.seats import SeatState
from seatwise.room.presence import Presence
from seatwise.room.seat import OperatorWord, RoomSeat, Sitter


@dataclass(frozen=True, slots=True)
class SavedSeat:
    """What is saved of a seat for the next start, apart from its record."""

    occupied: bool = False
    paused: bool = False
    face_says: str | None = None
    confirmers: tuple[str, ...] = ()
    declared_real: bool = False
    badge_says: str | None = None
    operator_says: str | None = None
    overruled: str | None = None
    """Whom the face was taken for when the operator spoke."""
    word_has_face: bool = False
    seat_was_empty: bool = False

    @property
    def is_corrected(self) -> bool:
        """An operator has said something of the sitter."""
        return bool(self.operator_says or self.confirmers or self.declared_real)

    @classmethod
    def of(cls, seat: RoomSeat) -> SavedSeat:
        sitter, word = seat.sitter, seat.word
        return cls(
            occupied=sitter is not None,
            paused=seat.paused,
            face_says=seat.face_says,
            confirmers=tuple(sorted(sitter.confirmers)) if sitter else (),
            declared_real=bool(sitter and sitter.declared_real),
            badge_says=seat.badge_says,
            operator_says=seat.operator_says,
            overruled=word.face_match if word else None,
            word_has_face=seat.word_fits_sitter,
            seat_was_empty=bool(word and word.seat_was_empty),
        )

    def restore(
        self,
        seat: RoomSeat,
        face_id: int,
        face_is_known: bool,
        verified_at: datetime | None,
        now: float,
    ) -> None:
        """An operator's word holds by itself only if the sitter's face can be known again."""
        seat.paused, seat.badge_says = self.paused, self.badge_says
        if self.occupied:
            face = FaceEvidence(face_id, person_id=self.face_says, settled=True)
            seat.sitter = Sitter(face, now, now, now, verified_at=verified_at)
            seat.sitter.declared_real = self.declared_real
            seat.sitter.confirmers = set(self.confirmers)
            seat.enter(Presence.UNWATCHED, now)
        elif seat.record.state is SeatState.EMPTY:
            seat.enter(Presence.EMPTY, now)
        if self.operator_says:
            about = face_id if self.word_has_face and face_is_known else None
            seat.word = OperatorWord(
                self.operator_says, now, about, self.overruled, self.seat_was_empty
            )
