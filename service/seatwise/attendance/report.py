"""Finds meetings in the event log, and reports on one. Everything here waits on the disk."""

from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from seatwise.attendance.tally import Tally, Totals
from seatwise.domain.errors import NotFound
from seatwise.domain.events import MeetingChanged, PausesChanged, SeatChanged, SpeakersChanged
from seatwise.domain.people import Person
from seatwise.domain.seats import Moment, timestamp
from seatwise.storage.events import EventLog, StoredEvent

PAGE = 5000
"""Events are read this many at a time, so that the daemon can store new ones in between."""
LATEST = "latest"


@dataclass(slots=True)
class Span:
    """A meeting, and where it lies in the log."""

    record: dict[str, Any]
    first_seq: int
    last_seq: int | None = None


def meetings(log: EventLog) -> list[Span]:
    """The newest first."""
    spans: dict[str, Span] = {}
    for event in log.read(kind=MeetingChanged.type):
        change = MeetingChanged.model_validate_json(event.payload)
        if change.state == "started":
            record = change.meeting.model_dump(mode="json") | {"ended_at": None}
            spans[change.meeting.id] = Span(record, event.seq)
        elif span := spans.get(change.meeting.id):
            span.record["ended_at"], span.last_seq = timestamp(event.time), event.seq
    return list(reversed(spans.values()))


def find_meeting(log: EventLog, meeting_id: str) -> Span:
    for span in meetings(log):
        if meeting_id in (LATEST, span.record["id"]):
            return span
    raise NotFound(
        "No meeting has been started yet."
        if meeting_id == LATEST
        else "No meeting has that id. `seatwise meetings list` shows them."
    )


def report(
    log: EventLog, meeting_id: str, people: Mapping[str, Person], now: Moment | None
) -> dict[str, Any]:
    """A meeting that still runs is counted up to `now`, or with None to the daemon's stop.

    `people` are as `with_former_ids` gives them.
    """
    span = find_meeting(log, meeting_id)
    tally = _tally(log, span, people, now)
    attendees = sorted(tally.people, key=lambda id_: people[id_].sort_key)
    return {
        "meeting": span.record,
        "people": [_attendee(people[id_], tally.people[id_]) for id_ in attendees],
        "unnamed": [{"label": label} | _speech(totals) for label, totals in tally.unnamed.items()],
    }


def _tally(log: EventLog, span: Span, people: Mapping[str, Person], now: Moment | None) -> Tally:
    tally, runs = Tally(people), log.runs()
    stops = deque(run for run in runs[:-1] if run.last_seq >= span.first_seq)
    time = Moment(0, datetime.fromtimestamp(0, UTC))

    def not_earlier(moment: Moment) -> Moment:
        return max(moment, time, key=lambda one: one.steady_s)

    for event in _events(log, span):
        while stops and stops[0].last_seq < event.seq:
            tally.interrupt(not_earlier(stops.popleft().alive))
        time = event.moment
        _count(tally, event, time)
        if event.seq == span.first_seq:
            for kind in (SpeakersChanged.type, PausesChanged.type):
                if earlier := log.last_before(event.seq, kind):
                    _count(tally, earlier, time)
    if span.last_seq is None:
        if stops:
            tally.interrupt(not_earlier(stops[0].alive))
        time = not_earlier(runs[-1].in_log(now) if now else runs[-1].alive)
    tally.close(time)
    return tally


def _count(tally: Tally, event: StoredEvent, time: Moment) -> None:
    match event.change():
        case SeatChanged() as seat:
            tally.seat(seat, time)
        case SpeakersChanged(speakers=speakers):
            tally.speakers(speakers, time)
        case PausesChanged(paused=paused):
            tally.pauses(paused, time)
        case MeetingChanged(seats=seats):
            for taken in seats:
                tally.seat(taken, time)


def _events(log: EventLog, span: Span) -> Iterator[StoredEvent]:
    after = span.first_seq - 1
    while page := log.read(after, span.last_seq or 2**62, limit=PAGE):
        yield from page
        after = page[-1].seq


def _attendee(person: Person, totals: Totals) -> dict[str, Any]:
    seen_s, without_picture_s = round(totals.seen_s, 1), round(totals.without_picture_s, 1)
    return {
        "person": {"id": person.id, "external_id": person.external_id, "name": person.name},
        "title": person.title,
        "delegation": person.delegation,
        "seats": list(totals.seats),
        "arrived_at": totals.arrived_at and timestamp(totals.arrived_at),
        "left_at": totals.left_at and timestamp(totals.left_at),
        "present_s": round(seen_s + without_picture_s, 1),
        "seen_s": seen_s,
        "without_picture_s": without_picture_s,
    } | _speech(totals)


def _speech(totals: Totals) -> dict[str, Any]:
    return {"speaking_s": round(totals.speaking_s, 1), "turns": totals.turns}
