"""What the rest of the daemon may know of a seat."""

from dataclasses import dataclass

from seatwise.domain.looks import CameraHealth
from seatwise.domain.seats import SeatRecord
from seatwise.room.room import Room

CAMERA_FIXES = {
    CameraHealth.LOST: "No picture has come; check the unit's power and cable, and its address",
    CameraHealth.FROZEN: "The picture has stopped changing; restart the unit",
    CameraHealth.COVERED: "The picture is blank; uncover the lens, or turn the lights on",
}


@dataclass(frozen=True, slots=True)
class SeatStatus:
    """A seat's published record, with what events leave out. People are given by id."""

    record: SeatRecord
    camera: CameraHealth
    camera_fix: str | None
    paused: bool
    speaking: bool
    badge_says: str | None
    operator_says: str | None
    face_says: str | None
    suggestion: str | None
    """Whom an operator might confirm while the seat shows no name."""
    confirmed_by: tuple[str, ...]
    """The operators who have so far confirmed a face match that needs more of them."""
    rejected: str | None
    """Whom an operator has said that the sitter is not."""
    declared_real: bool
    sitter_key: tuple[int, float] | None
    """The same for as long as one sitter stays."""

    @classmethod
    def of(cls, room: Room, seat_id: int) -> SeatStatus:
        seat = room.seats[seat_id]
        sitter = seat.sitter
        return cls(
            record=seat.record,
            camera=seat.camera,
            camera_fix=seat.problem or CAMERA_FIXES.get(seat.camera),
            paused=seat.paused,
            speaking=seat.microphone_since is not None,
            badge_says=seat.badge_says,
            operator_says=seat.operator_says,
            face_says=seat.face_says,
            suggestion=seat.suggestion,
            confirmed_by=tuple(sorted(sitter.confirmers))
            if sitter and room.proposal(seat_id)
            else (),
            rejected=sitter.face.rejected_id if sitter else None,
            declared_real=bool(sitter and sitter.declared_real),
            sitter_key=(sitter.face.id, sitter.arrived_at) if sitter else None,
        )
