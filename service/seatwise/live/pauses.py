"""Publishes which seats are paused, so that attendance does not count them as seen."""

from seatwise.domain.looks import SeatLook
from seatwise.domain.seats import Moment
from seatwise.live.live_room import LiveRoom

TOLD = "pauses"


def announce_pauses(venue: LiveRoom) -> None:
    """From now on, at the first look after a change. A paused seat still reports."""
    journal, seats = venue.journal, venue.room.seats
    told = set(journal.memory.get(TOLD) or ())

    def notice(look: SeatLook, _: object) -> None:
        nonlocal told
        if seats[look.seat].paused != (look.seat in told):
            told = {seat_id for seat_id, seat in seats.items() if seat.paused}
            journal.remember(TOLD, sorted(told))
            journal.publish("pause", {"paused": sorted(told)}, Moment.now().utc)

    venue.observers.append(notice)
