"""One person, one seat: which of the seats that claim a person gets them.

Unless a threshold says otherwise, it was tuned on the composed scenes of `benchmarks.scenes`, with
seeds under its `TUNING_SEEDS`.
"""

from collections.abc import Sequence

from seatwise.domain.seats import By
from seatwise.room.placement import fit
from seatwise.room.presence import Presence
from seatwise.room.seat import RoomSeat

SURE_STRENGTH = 16.0
"""In log-odds. Lookalikes stay under it, so above it a better match says nothing more."""
HOLDER_BONUS, MICROPHONE_BONUS, FIT_BONUS = 5.0, 7.0, 4.0
"""In log-odds, between two faces in view. An open microphone outweighs having had the name first,
but not a clearly better match."""
BOTH_SEEN_S = 1.5
"""A face still verified this long after another seat's claim is not just a late picture."""
STIRRED_S = 5.0
"""A hidden sitter who has not moved for this long may be a coat, whose owner has changed seats."""
HOLDS_FOR_S = {
    Presence.ASIDE: 1.5,
    Presence.DOUBTED: 1.5,
    Presence.MISSING: 0.9,
    Presence.WITHHELD: 0.0,
}
"""For how long after they went a seat keeps someone whose face shows in another seat."""
LEANING_FIT = 0.5
"""A sitter whose face fits the next seat less than this only leans into it."""


def still_holds(seat: RoomSeat, now: float) -> bool:
    """Whether the seat keeps its sitter although their face shows somewhere else."""
    if seat.sitter is None:
        return False
    if seat.microphone_since is not None:
        return True
    if seat.presence is Presence.HIDDEN:
        return now - seat.sitter.moved_at < STIRRED_S
    next_seats = [place for other, place in seat.sitter.face.places.items() if other != seat.id]
    if seat.presence is Presence.ASIDE and next_seats and max(map(fit, next_seats)) < LEANING_FIT:
        return True
    if seat.presence in HOLDS_FOR_S:
        return now - seat.away_since < HOLDS_FOR_S[seat.presence]
    return seat.presence is not Presence.UNWATCHED


def settle(claimants: Sequence[RoomSeat], holder: RoomSeat | None, now: float) -> RoomSeat | None:
    """The winner. A badge beats an operator, who beats a face.

    A claimant whose face only resembles the person can win too, and then no seat shows the name.
    """
    holder = holder if holder in claimants else None
    for by in (By.BADGE, By.OPERATOR):
        for seat in claimants:
            if seat.claim and seat.claim[1] is by and not seat.withholds_name:
                return seat

    in_view = [seat for seat in claimants if seat.presence is Presence.SEATED and not seat.word]
    if holder and holder not in in_view:
        # A face that was seen at the same time as the sitter is a screen or a lookalike.
        in_view = [seat for seat in in_view if seat.sitter and not _is_double(seat, holder)]
        unproven_word = holder.word is not None and holder.withholds_name
        if (still_holds(holder, now) and not unproven_word) or not in_view:
            return holder
    winner = max(in_view, key=lambda seat: _merit(seat, holder), default=None)
    if winner and holder and holder in in_view and not _both_are_checked(winner, holder):
        winner = holder  # its match may rest on a few old looks, against the other's many new ones
    for seat in in_view:
        if winner and seat is not winner:
            _check_both(seat, winner)
    return winner or next((seat for seat in claimants if seat.word), None)


def _is_double(seat: RoomSeat, holder: RoomSeat) -> bool:
    return bool(seat.sitter and holder.sitter and seat.sitter.double_of is holder.sitter)


def _merit(seat: RoomSeat, holder: RoomSeat | None) -> float:
    assert seat.sitter
    return (
        min(seat.sitter.best_strength, SURE_STRENGTH)
        + HOLDER_BONUS * (seat is holder)
        + MICROPHONE_BONUS * (seat.microphone_since is not None)
        + FIT_BONUS * (fit(seat.layout.home) if seat.layout.home else 0)
    )


def _check_both(loser: RoomSeat, winner: RoomSeat) -> None:
    """Look at both again soon: either one has just left, or there are two such faces."""
    assert loser.sitter and winner.sitter
    for seat in (loser, winner):
        seat.recheck_at = max(seat.recheck_at, _proof_at(loser, winner))
    if _both_are_checked(loser, winner):
        loser.sitter.double_of = winner.sitter


def _both_are_checked(one: RoomSeat, other: RoomSeat) -> bool:
    return all(seat.verified_since(_proof_at(one, other)) for seat in (one, other))


def _proof_at(*seats: RoomSeat) -> float:
    return max(seat.sitter.named_at for seat in seats if seat.sitter) + BOTH_SEEN_S
