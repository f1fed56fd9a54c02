from contextlib import closing
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seatwise.attendance import report as reporting
from seatwise.attendance.tally import Tally
from seatwise.domain.events import MeetingChanged, PausesChanged, SeatChanged, SpeakersChanged
from seatwise.domain.people import Person
from seatwise.domain.seats import Moment, SeatRecord
from seatwise.storage.database import Database
from seatwise.storage.events import EventLog, Run, StoredEvent

PEOPLE = {id_: Person(f"Person {id_}", id_) for id_ in "abc"}
MEETING = {"id": "m", "title": "Plenary", "started_at": "2027-01-15T08:00:00Z"}
STOP = "stop"


def at(seconds):
    return datetime.fromtimestamp(1_800_000_000 + seconds, UTC)


def moment(seconds):
    return Moment(at(seconds).timestamp(), at(seconds))


def seat(number, person, camera="ok", state=None):
    state = state or ("identified" if person else "empty")
    return SeatChanged.of(
        SeatRecord(number, str(number), state, camera, at(0), person), previous=None
    )


def speaks(number=None, person=None, checking=False, since=0):
    entry = {"seat": number, "label": str(number), "person": person}
    speakers = [entry | {"checking": checking, "since": at(since)}] if number else []
    return SpeakersChanged(**entry, speakers=speakers, requests=[])


def start(*seats):
    return MeetingChanged(meeting=MEETING, state="started", seats=seats)


END = MeetingChanged(meeting=MEETING, state="ended")


@pytest.fixture
def report(tmp_path, monkeypatch):
    """Stores a timeline, and gives its report's rows by person or by seat."""
    monkeypatch.setattr(reporting, "PAGE", 3)

    def report(*timeline, now=None):
        with closing(Database(tmp_path)) as database:
            log, seq, started = EventLog(database), 0, 0
            for seconds, step in timeline:
                seq += step != STOP
                events = (
                    []
                    if step == STOP
                    else [StoredEvent(seq, at(seconds), step.type, step.model_dump_json())]
                )
                log.append(Run("epoch", at(started), at(seconds), seq, False), events, {})
                started += step == STOP
            found = reporting.report(log, "latest", PEOPLE, now and moment(now))
        rows = {one["person"]["id"]: one for one in found["people"]}
        return rows | {one["label"]: one for one in found["unnamed"]}

    return report


def of(row, *keys):
    return tuple(row[key] for key in keys)


def test_a_person_is_followed_across_seats_within_the_meeting(report):
    rows = report(
        (0, seat(1, "a")),
        (5, speaks(1, "a")),
        (10, start(seat(1, "a"))),
        (20, speaks()),
        (30, seat(1, None)),
        (40, seat(2, "a")),
        (50, seat(2, "a", "covered")),
        (57, seat(2, "a")),
        (60, speaks(2, "a")),
        (70, seat(1, "b")),
        (75, seat(1, "erased")),
        (100, END),
        (110, seat(3, "c")),
    )
    assert list(rows) == ["a", "b"]
    assert of(rows["a"], "present_s", "seen_s", "without_picture_s") == (80, 73, 7)
    assert of(rows["a"], "seats", "speaking_s", "turns", "left_at") == (["1", "2"], 50, 2, None)
    assert of(rows["b"], "present_s", "left_at") == (5, "2027-01-15T08:01:15Z")


def test_the_wait_for_a_check_goes_to_whom_it_finds_and_a_strangers_time_to_nobody(report):
    rows = report(
        (0, start(seat(1, "a", "lost"))),
        (10, speaks(1, checking=True)),
        (12, seat(1, "b")),
        (12, speaks(1, "b")),
        (20, speaks(2)),
        (25, speaks(2, "c")),
        now=31,
    )
    speech = {key: of(row, "speaking_s", "turns") for key, row in rows.items()}
    assert speech == {"a": (0, 0), "b": (10, 1), "2": (5, 1), "c": (6, 1)}


def test_a_restart_is_time_without_a_picture_and_splits_no_turn(report):
    rows = report(
        (0, start(seat(1, "a"))),
        (5, speaks(1, "a")),
        (10, STOP),
        (18, seat(1, "a", "lost")),
        (18, speaks(1, checking=True)),
        (20, seat(1, "a")),
        (20, speaks(1, "a")),
        (30, END),
    )
    assert of(rows["a"], "present_s", "without_picture_s", "speaking_s", "turns") == (30, 10, 17, 1)


def test_a_break_too_long_to_keep_the_seating_is_not_attendance(report):
    rows = report((0, start(seat(1, "a"))), (10, STOP), (9000, seat(1, None, "lost", "offline")))
    assert of(rows["a"], "present_s", "left_at") == (10, "2027-01-15T08:00:10Z")


def test_a_pause_is_time_without_a_picture(report):
    paused, resumed = PausesChanged(paused=[1]), PausesChanged(paused=[])
    rows = report((0, paused), (5, start(seat(1, "a"))), (8, resumed), (20, paused), (30, END))
    assert of(rows["a"], "seen_s", "without_picture_s") == (12, 13)


def test_a_clock_that_is_set_back_takes_no_time_away(report):
    rows = report((500, start(seat(1, "a"))), (510, seat(2, "b")), (0, seat(2, None)), (20, END))
    assert (rows["a"]["present_s"], rows["b"]["present_s"]) == (30, 0)


@given(st.lists(st.tuples(st.permutations("abc-"), st.booleans(), st.booleans()), max_size=20))
def test_the_totals_equal_a_count_by_the_second(seconds):
    tally, expected = Tally(PEOPLE), {id_: [0, 0] for id_ in PEOPLE}
    for time, (order, pictured, stops) in enumerate(seconds):
        for number, person in [(1, None), (2, None), (1, order[0]), (2, order[1])]:
            tally.seat(seat(number, person, "ok" if pictured else "lost"), moment(time))
        if stops:
            tally.interrupt(moment(time))
        for person in PEOPLE.keys() & order[:2]:
            expected[person][stops or not pictured] += 1
    tally.close(moment(len(seconds)))
    counted = {p: [tally.people[p].seen_s, tally.people[p].without_picture_s] for p in PEOPLE}
    assert counted == expected
