"""Seating that came back after a break of unknown length is freed unless it is soon confirmed.

A board with no clock battery and no time server cannot tell a minute without power from a week.
"""

import asyncio
import logging
import time
from datetime import UTC, datetime, timedelta

from seatwise.domain.looks import SeatLook, Seen
from seatwise.domain.seats import By, SeatRecord
from seatwise.host import clock
from seatwise.live.live_room import LiveRoom
from seatwise.recognition.scores import Scores
from seatwise.room.seat import RoomSeat

log = logging.getLogger(__name__)

PROOF_TIMEOUT_S = 300
POLL_S = 1.0


async def expire_restored_seats(live: LiveRoom) -> None:
    """Run it straight after the seating is restored."""
    saved, seats, started = live.saved, live.seating.room.seats, time.monotonic()
    restored = {seat_id: seat.record for seat_id, seat in seats.items() if seat.record.seated_id}
    meeting = live.meeting
    if not (restored or meeting) or saved.last_run is None or saved.last_break.certain:
        return
    with_faces = set()

    def note(look: SeatLook, _: Scores | None) -> None:
        if look.seen is Seen.FACE:
            with_faces.add(look.seat)

    live.observers.append(note)
    try:
        while (waited_s := time.monotonic() - started) < PROOF_TIMEOUT_S:
            if await asyncio.to_thread(clock.kept_by):
                started_at = datetime.now(UTC) - timedelta(seconds=waited_s)
                break_s = (started_at - saved.last_run.alive_at).total_seconds()
                if break_s > live.config.room.restore_s:
                    with_faces.clear()
                    if live.meeting is meeting:
                        live.end_interrupted_meeting()
                    break
                if break_s >= 0:
                    return
            await asyncio.sleep(POLL_S)
    finally:
        live.observers.remove(note)

    stale = [
        seat_id
        for seat_id, record in restored.items()
        if seat_id in seats and _unproven(seats[seat_id], record, seat_id in with_faces)
    ]
    with live.changing() as seating:
        for seat_id in stale:
            seating.room.reset(seat_id)
    if stale:
        log.warning("Freed %d seats whose seating may be from long ago", len(stale))


def _unproven(seat: RoomSeat, restored: SeatRecord, showed_a_face: bool) -> bool:
    if seat.record.seated_id != restored.seated_id or (seat.word and seat.word.saw_face):
        return False  # it has changed since, or an operator has confirmed it
    if seat.claim and seat.claim[1] is By.FACE:  # any face would have been checked against the name
        return not showed_a_face and not (seat.sitter and seat.sitter.face.track)
    return seat.face_says != restored.seated_id
