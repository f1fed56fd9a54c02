"""Turns what the room knows of its seats into the records and events that it publishes."""

from collections.abc import Sequence
from dataclasses import replace

from seatwise.domain.looks import CameraHealth
from seatwise.domain.seats import By, Moment, Reason, SeatChange, SeatRecord, SeatState
from seatwise.room.presence import Presence
from seatwise.room.seat import RoomSeat

IDENTIFYING_S = 8.0
"""A seat that is still undecided after this long is unknown, and needs help."""


def record_of(seat: RoomSeat, wins_claim: bool, needs_confirming: bool, now: Moment) -> SeatRecord:
    """`wins_claim` says that no other seat has the person whom this one claims."""
    before, sitter = seat.record, seat.sitter
    camera = before.camera if seat.presence is Presence.CHECKING else seat.camera
    record = SeatRecord(seat.id, before.label, SeatState.UNKNOWN, camera, before.since)
    if seat.claim is None:
        state, reason = _without_claim(seat, now.steady_s)
        record = replace(record, state=state, reason=reason)
    elif not wins_claim:
        record = replace(record, reason=Reason.SEEN_ELSEWHERE)
    elif seat.claim[1] is By.FACE and needs_confirming:
        record = replace(record, state=SeatState.IDENTIFYING, reason=Reason.TO_CONFIRM)
    elif seat.withholds_name:
        lately = now.steady_s - seat.presence_since < IDENTIFYING_S
        state = SeatState.IDENTIFYING if lately else SeatState.UNKNOWN
        several = seat.decision.reason is Reason.SEVERAL_FACES
        seated = not (seat.word and seat.word.seat_was_empty)
        record = replace(
            record,
            state=state,
            reason=Reason.SEVERAL_FACES if several else Reason.UNVERIFIED,
            withheld_id=seat.claim[0] if seated else None,
        )
    else:
        person_id, by = seat.claim
        record = replace(record, state=SeatState.IDENTIFIED, person_id=person_id, by=by)
        if sitter and by is By.FACE:
            probability = sitter.face.probability or before.probability or 0.0
            record = replace(record, probability=probability, verified_at=sitter.verified_at)

    if seat.paused:
        record = replace(record, reason=None)
    if camera is not CameraHealth.OK:
        record = replace(record, reason=Reason.CAMERA)
    changed = (record.state, record.person_id) != (before.state, before.person_id)
    return replace(record, since=now.utc) if changed else record


def _without_claim(seat: RoomSeat, now: float) -> tuple[SeatState, Reason | None]:
    sitter, reason = seat.sitter, seat.decision.reason
    if sitter:
        if sitter.face.rejected_id:
            return SeatState.UNKNOWN, Reason.REJECTED
        if sitter.face.settled:
            return SeatState.UNKNOWN, Reason.NOT_RECOGNISED
        since = sitter.arrived_at
    elif seat.presence is Presence.ARRIVING:
        since = seat.presence_since
    elif seat.presence is Presence.EMPTY:
        return SeatState.EMPTY, reason
    else:
        return SeatState.OFFLINE, None
    if now - since < IDENTIFYING_S:
        return SeatState.IDENTIFYING, None
    return SeatState.UNKNOWN, reason if reason is Reason.SEVERAL_FACES else Reason.UNCLEAR_FACE


def events_for(changes: Sequence[tuple[SeatRecord, SeatRecord]]) -> list[SeatChange]:
    """Given records before and after. Departures come first, so nobody is ever in two seats."""
    arriving = {record.person_id for _, record in changes} - {None}
    departures, events = [], []
    for before, record in changes:
        if _outward(before) == _outward(record):
            continue
        if before.person_id == record.person_id or before.person_id not in arriving:
            events.append(SeatChange(record, before.person_id))
        elif record.person_id is None:
            departures.append(SeatChange(record, before.person_id))
        else:  # an exchange: step through a moment with no name
            gap = SeatRecord(
                record.seat, record.label, SeatState.UNKNOWN, record.camera, record.since
            )
            departures.append(SeatChange(gap, before.person_id))
            events.append(SeatChange(record, None))
    return departures + events


def _outward(record: SeatRecord) -> tuple[object, ...]:
    """The parts whose change is an event."""
    return (
        record.state,
        record.camera,
        record.person_id,
        record.by,
        record.reason,
        record.withheld_id,
    )
