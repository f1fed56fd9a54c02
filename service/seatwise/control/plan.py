"""The writes that would turn the control system's seating into ours, and what must stay unwritten.

Seats are the control system's numbers. A delegate is their id there.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from seatwise.domain.control import FlagKind, WriteAction


@dataclass(frozen=True, slots=True)
class SeatKnowledge:
    """What Seatwise knows of one seat, leaving badges aside."""

    person: str | None = None
    """Whom a face or an operator says it is."""
    delegate: str | None = None
    """That person's delegate, if they are linked to one."""
    published: bool = False
    """The seat shows that person: they are no mere proposal, and no stronger claim has them."""
    confirmed: bool = False
    vacant: bool = False
    """A working camera shows nobody."""
    replaced: str | None = None
    """The delegate who was named here before the present, unknown sitter."""


@dataclass(frozen=True, slots=True)
class Write:
    """One change to the control system's seating."""

    action: WriteAction
    seat: int
    delegate: str


@dataclass(frozen=True, slots=True)
class Flag:
    """A seat at which nothing is written, with the reason for the operator."""

    kind: FlagKind
    seat: int
    person: str | None
    delegate: str | None
    reason: str = ""


@dataclass(slots=True)
class Plan:
    """What to write, and what to flag."""

    writes: list[Write] = field(default_factory=list)
    """In order. Each arrival comes straight after the removals that it needs."""
    flags: list[Flag] = field(default_factory=list)


def make_plan(
    knowledge: Mapping[int, SeatKnowledge],
    seating: Mapping[int, str],
    badges: Mapping[int, str],
    gives_votes: bool,
) -> Plan:
    plan, taken = Plan(), dict(seating)
    places = {delegate: seat for seat, delegate in seating.items()}
    badged = {*badges.values(), *(seating[seat] for seat in badges if seat in seating)}

    def vacate(seat: int | None) -> None:
        if seat is not None and (delegate := taken.pop(seat, None)):
            places.pop(delegate, None)
            plan.writes.append(Write("unseat", seat, delegate))

    def locked(seat: int) -> bool:
        return seat in badges or seating.get(seat) in badged

    for seat, seen in knowledge.items():
        there = badges.get(seat) or seating.get(seat)
        if seen.person is None or (there and seen.delegate == there):
            continue
        if locked(seat) or seen.delegate in badged:
            plan.flags.append(Flag("badge", seat, seen.person, there))
        elif not seen.published:
            continue
        elif seen.delegate is None:
            plan.flags.append(Flag("unlinked", seat, seen.person, there))
        elif gives_votes and not seen.confirmed:
            plan.flags.append(Flag("unconfirmed", seat, seen.person, there))
        else:
            vacate(seat)
            vacate(places.get(seen.delegate))
            plan.writes.append(Write("seat", seat, seen.delegate))

    for seat, seen in knowledge.items():
        there = taken.get(seat)
        another = seen.published and seen.delegate not in (None, there)
        if there and not locked(seat) and (seen.vacant or another or seen.replaced == there):
            if gives_votes:
                plan.flags.append(Flag("departure", seat, None, there))
            else:
                vacate(seat)
    return plan
