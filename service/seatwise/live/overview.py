"""The room as an operator needs it, with what events leave out: proposals, doubts and pauses."""

from typing import Any

from seatwise.domain.looks import CameraHealth
from seatwise.live.live_room import PAUSED_WITH_ROOM, LiveRoom
from seatwise.room.seat import RoomSeat

FIXES = {
    CameraHealth.LOST: "No picture has come; check the unit's power and cable, and its address",
    CameraHealth.FROZEN: "The picture has stopped changing; restart the unit",
    CameraHealth.COVERED: "The picture is blank; uncover the lens, or turn the lights on",
}


def camera_fix(seat: RoomSeat) -> str:
    return seat.problem or FIXES.get(seat.camera, "")


def overview(venue: LiveRoom) -> dict[str, Any]:
    return {
        "meeting": venue.meeting,
        "paused": bool(venue.journal.memory.get(PAUSED_WITH_ROOM)),
        "confirmations": venue.config.room.confirmations,
        "storage_fault": venue.journal.fault,
        "has_control": venue.config.control is not None,
        "has_cluster": venue.config.cluster is not None,
        "seats": [_seat(venue, seat) for _, seat in sorted(venue.room.seats.items())],
    }


def _seat(venue: LiveRoom, seat: RoomSeat) -> dict[str, Any]:
    """Without the keys that would be false or empty, since a console asks twice a second."""
    record, sitter = seat.record, seat.sitter
    shown: dict[str, Any] = {"seat": record.seat, "label": record.label, "state": record.state}
    if person := venue.people.get(record.person_id or seat.suggestion or ""):
        shown["person"] = {"id": person.id, "name": person.name, "delegation": person.delegation}
    proposal = venue.room.proposal(record.seat)
    rejected = venue.people.get(sitter.face.rejected_id or "") if sitter else None
    flags = {
        "by": record.by,
        "reason": record.reason,
        "camera": record.camera is not CameraHealth.OK and record.camera,
        "fix": camera_fix(seat),
        "paused": seat.paused,
        "speaking": seat.microphone_since is not None,
        "confirmed_by": proposal and sitter and sorted(sitter.confirmers),
        "by_hand": seat.word is not None,
        "corrected": bool(seat.word or (sitter and sitter.declared_real)),
        "rejected": rejected and rejected.name,
    }
    return shown | {key: value for key, value in flags.items() if value}
