"""A plan in words for operators. Names are joined here, so none is kept."""

from collections.abc import Mapping
from typing import Any

from seatwise.config.seats import SeatConfig
from seatwise.control.delegates import DelegateLinks
from seatwise.control.plan import Flag, Write
from seatwise.domain.control import (
    DelegateList,
    ListedDelegate,
    NamedDelegate,
    PendingWrite,
    SeatFlag,
)
from seatwise.domain.events import PublicPerson

MESSAGES = {
    "badge": "{person} seems to sit at seat {label}, but a badge says otherwise. The badge stands.",
    "departure": "{delegate} is not at seat {label}. Unseat them in the control system if so.",
    "unconfirmed": "{person} is recognised at seat {label}. Confirm the seat to have it written.",
    "unlinked": (
        "{person} at seat {label} matches no delegate. Give them the delegate's id as their "
        "external id, and the delegate's name."
    ),
    "refused": "The write of {delegate} at seat {label} has failed, and will be repeated. {reason}",
}


def pending_of(write: Write, links: DelegateLinks, seats: Mapping[int, SeatConfig]) -> PendingWrite:
    delegate = _delegate(write.delegate, links)
    return PendingWrite(action=write.action, delegate=delegate, **_place(write.seat, seats))


def flag_of(flag: Flag, links: DelegateLinks, seats: Mapping[int, SeatConfig]) -> SeatFlag:
    place, person = _place(flag.seat, seats), _person(flag.person, links)
    delegate = _delegate(flag.delegate, links) if flag.delegate else None
    message = MESSAGES[flag.kind].format(
        person=person.name if person else "Someone",
        delegate=delegate and delegate.name,
        label=place["label"],
        reason=flag.reason,
    )
    return SeatFlag(kind=flag.kind, person=person, delegate=delegate, message=message, **place)


def listed_delegates(links: DelegateLinks) -> DelegateList:
    return DelegateList(
        delegates=[
            ListedDelegate(
                id=one.id,
                name=one.name,
                title=one.title or None,
                delegation=one.delegation or None,
                voting_right=one.voting_right,
                person=_person(links.person_of.get(one.id), links),
            )
            for one in links.delegates.values()
        ]
    )


def _place(number: int, seats: Mapping[int, SeatConfig]) -> dict[str, Any]:
    seat = seats.get(number)
    return {"seat": seat and seat.id, "label": seat.label if seat else str(number)}


def _delegate(id_: str, links: DelegateLinks) -> NamedDelegate:
    known = links.delegates.get(id_)
    return NamedDelegate(id=id_, name=known.name if known else f"Delegate {id_}")


def _person(id_: str | None, links: DelegateLinks) -> PublicPerson | None:
    person = links.people.get(id_ or "")
    return None if person is None else PublicPerson.model_validate(person, from_attributes=True)
