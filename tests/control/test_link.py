import json
import logging
from contextlib import contextmanager
from dataclasses import replace

import pytest

from seatwise.control import link, writer
from seatwise.control.system import LoginMode
from seatwise.domain.people import Person
from seatwise.tools.simulator.cocon import SECRETS
from tests.harness import name_in, until
from tests.stand import NAMES, STRANGER, A, B, C, Simulator, Stand

BY_FACE = {"write": "on", "seating_gives_votes": False}
both_drivers = pytest.mark.parametrize("driver", ["cocon", "plixus"])


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    for name in ("READ_EVERY_S", "RECONNECT_S", "GATHER_S"):
        monkeypatch.setattr(link, name, 0.02)
    monkeypatch.setattr(writer, "FIRST_RETRY_S", 0.1)


@pytest.fixture
def simulator():
    with Simulator() as simulator:
        yield simulator


@pytest.fixture
def linked(tmp_path, simulator):
    @contextmanager
    def linked(driver="cocon", room=None, people=NAMES, seats=4, **control):
        control |= {"driver": driver, "url": simulator.url}
        with Stand(tmp_path, people, seats, control=control, room=room or {}) as stand:
            until(lambda: stand.get("control")["connected"] and stand.get("control")["login"])
            yield stand

    return linked


def flags(stand):
    return [(flag["kind"], flag["seat"]) for flag in stand.get("control")["flags"]]


def await_seating(simulator, seating):
    hall = simulator.hall
    until(lambda: hall.seating == hall.applied == seating, what=f"the seating {seating}")


def test_an_unforeseen_error_in_the_link_ends_neither_it_nor_the_room(linked, simulator):
    with linked(**BY_FACE) as stand:
        # CoCon's seat numbers are read with `int`, which raises `OverflowError` for this one.
        simulator.spoil("GetState", body=b'{"GetState": {"State": {"Speakers": [1e999]}}}')
        until(lambda: simulator.spoiled("GetState"))
        stand.show(1, A)
        await_seating(simulator, {1: 1})


@both_drivers
def test_arrivals_swaps_and_departures_are_each_written_once(linked, simulator, driver):
    with linked(driver, **BY_FACE) as stand:
        stand.show(1, A)
        stand.show(2, B)
        await_seating(simulator, {1: 1, 2: 2})
        stand.show_all({1: B, 2: A})
        await_seating(simulator, {1: 2, 2: 1})
        stand.show(1, None)
        await_seating(simulator, {2: 1})
        stand.lose(2)
        simulator.await_passes()
        assert simulator.hall.seating == {2: 1}, "a lost camera unseats nobody"
        stand.show(2, STRANGER)
        await_seating(simulator, {})
    assert len(simulator.hall.writes) == len(set(simulator.hall.writes)) == 8


@both_drivers
def test_meetings_microphones_and_delegates_are_followed(linked, simulator, driver):
    hall, seats = simulator.hall, [{"id": 10, "control_id": 1, "label": "Front"}]
    with linked(driver, seats=seats) as stand:
        stand.show(10, A)
        simulator.do(hall.set_microphone, 1, "on")
        simulator.do(hall.set_microphone, 5, "request")
        floor = until(lambda: (floor := stand.get("speaker"))["requests"] and floor)
        assert (floor["seat"], name_in(floor)) == (10, A)
        assert floor["requests"] == [{"seat": None, "label": "5", "person": None}]
        assert stand.http.put("/api/v1/microphones", json={"speakers": []}).status_code == 409

        simulator.do(hall.add_delegate, "Person", "D")
        until(lambda: [one["person"] for one in stand.get("control/delegates")["delegates"]][3:])
        until(lambda: "Person D" in {one.name for one in stand.live.people.values()})
        simulator.do(hall.end_meeting)
        simulator.do(hall.start_meeting, "Second")
        until(lambda: len(stand.get("meetings")["meetings"]) == 2)
        second, first = stand.get("meetings")["meetings"]
        assert (second["title"], second["ended_at"]) == ("Second", None)
        assert first["ended_at"]
    assert not hall.writes, "writing is off by default"


def test_nothing_but_the_allowed_fields_is_kept(linked, simulator, caplog):
    caplog.set_level(logging.DEBUG, "seatwise")
    simulator.spoil("GetAllDelegates", body=json.dumps({"GetAllDelegates": SECRETS}).encode())
    with linked() as stand:
        shown = json.dumps(stand.get("control/delegates"))
        assert A in shown
    stored = b"".join(file.read_bytes() for file in stand.data_dir.glob("*.db*"))
    for secret in SECRETS.values():
        assert secret not in shown + caplog.text and secret.encode() not in stored
    assert "cannot be read" in caplog.text and A not in caplog.text


@both_drivers
def test_by_default_only_confirmed_seats_are_written(linked, simulator, driver):
    with linked(driver, write="on") as stand:
        stand.show(1, A)
        until(lambda: flags(stand) == [("unconfirmed", 1)])
        assert not simulator.hall.writes
        stand.assign(1, A)
        await_seating(simulator, {1: 1})
        stand.show(1, None)
        until(lambda: flags(stand) == [("departure", 1)])
        simulator.await_passes()
    assert simulator.hall.writes == [("seat", 1, 1)]


def test_a_dry_run_shows_what_it_would_write(linked, simulator):
    with linked(write="dry-run", seating_gives_votes=False) as stand:
        stand.show(3, B)
        (pending,) = until(lambda: stand.get("control")["pending"])
        simulator.await_passes()
    assert (pending["action"], pending["seat"], pending["delegate"]["name"]) == ("seat", 3, B)
    assert not simulator.hall.writes and not simulator.calls["ApplyDelegatesToSystem"]


@both_drivers
def test_nothing_is_written_until_a_vote_ends(linked, simulator, driver):
    simulator.do(simulator.hall.set_voting, True)
    with linked(driver, **BY_FACE) as stand:
        stand.assign(1, A)
        simulator.await_passes()
        assert not simulator.hall.writes and "vote" in stand.get("control")["held"]
        simulator.do(simulator.hall.set_voting, False)
        await_seating(simulator, {1: 1})


def test_a_vote_that_opens_between_two_writes_stops_the_second(linked, simulator):
    hall = simulator.hall
    hall.watch(lambda change, _: change == "seating" and hall.set_voting(True))
    with linked(**BY_FACE) as stand:
        stand.show_all({1: A, 2: B})
        until(lambda: hall.voting)
        simulator.await_passes()
        assert (hall.writes, hall.applied) == ([("seat", 1, 1)], {})


def test_a_vote_whose_state_cannot_be_read_counts_as_open(linked, simulator):
    with linked(**BY_FACE) as stand:
        simulator.spoil("GetVotingState", body=b'"-1"', times=10_000)
        simulator.await_passes()
        stand.show(1, A)
        simulator.await_passes()
        assert not simulator.hall.writes and "code -1" in stand.get("control")["problem"]


def test_a_server_with_no_vote_query_is_written_only_after_it_ends_a_vote(linked, simulator):
    simulator.spoil("GetVotingState", 404, times=10_000)
    with linked(**BY_FACE) as stand:
        stand.show(1, A)
        simulator.await_passes()
        assert not simulator.hall.writes and "vote" in stand.get("control")["problem"]
        simulator.do(simulator.hall.set_voting, False)
        await_seating(simulator, {1: 1})


def test_a_delegate_who_declines_recognition_stays_seated(linked, simulator):
    with linked(**BY_FACE) as stand:
        stand.show(1, A)
        await_seating(simulator, {1: 1})
        gallery = stand.gallery
        gallery.save(replace(gallery.person(stand.people[A].id), declined=True))
        until(lambda: stand.seat(1)["state"] == "unknown")
        simulator.await_passes()
    assert simulator.hall.writes == [("seat", 1, 1)]


@both_drivers
def test_a_badge_is_never_overridden(linked, simulator, driver):
    hall = simulator.hall
    with linked(driver, **BY_FACE) as stand:
        simulator.do(hall.set_badge, 1, 2)
        simulator.await_passes()
        stand.show(1, A)
        stand.show(3, B)
        until(lambda: flags(stand) == [("badge", 1), ("badge", 3)])
        simulator.await_passes()
        assert not hall.writes
        if driver == "cocon":
            assert (name_in(stand.seat(1)), stand.seat(1)["by"]) == (B, "badge")
        simulator.do(hall.set_badge, 1, None)
        stand.show(1, A)
        stand.show(3, B)
        await_seating(simulator, {1: 1, 3: 2})


def test_badges_that_change_during_an_outage_are_caught_up(tmp_path):
    simulator = Simulator()
    hall = simulator.hall
    hall.meeting.login, hall.badges = LoginMode.BADGE, {1: 1}
    with Stand(tmp_path, control={"url": simulator.url}) as stand:
        with simulator:
            simulator.do(hall.set_badge, 2, 2)
            until(lambda: [name_in(stand.seat(n)) for n in (1, 2)] == [A, B])
        until(lambda: "Nothing answers" in (stand.get("control")["problem"] or ""))
        assert name_in(stand.seat(1)) == A
        hall.badges = {3: 3}
        with simulator:
            until(lambda: [name_in(stand.seat(n)) for n in (1, 2, 3)] == [None, None, C])
        assert len(stand.get("meetings")["meetings"]) == 1


def test_free_seating_is_not_written(linked, simulator):
    simulator.hall.meeting.login = LoginMode.FREE
    with linked(**BY_FACE) as stand:
        stand.assign(1, A)
        simulator.await_passes()
        assert not simulator.hall.writes and "free seating" in stand.get("control")["held"]


def test_an_id_with_another_persons_name_is_not_a_link(linked, simulator):
    with linked(people=[Person("Someone Else", external_id="1")], **BY_FACE) as stand:
        stand.show(1, "Someone Else")
        until(lambda: flags(stand) == [("unlinked", 1)])
    assert not simulator.hall.writes


@pytest.mark.parametrize(
    ("driver", "call", "status", "body"),
    [
        ("cocon", "AddDelegateToSeat", 200, b'"1"'),
        ("cocon", "AddDelegateToSeat", 200, b"-1"),
        ("cocon", "AddDelegateToSeat", 200, b"0"),  # says done, and is not
        ("plixus", "PUT", 400, b""),
    ],
)
def test_a_failed_write_is_flagged_and_repeated(linked, simulator, driver, call, status, body):
    with linked(driver, **BY_FACE) as stand:
        simulator.spoil(call, status, body, times=1000)
        stand.show(1, A)
        until(lambda: flags(stand) == [("refused", 1)])
        simulator.mend(call)
        await_seating(simulator, {1: 1})
        until(lambda: not flags(stand))
    assert simulator.hall.writes == [("seat", 1, 1)]


def test_it_outlasts_bad_replies_to_any_call(linked, simulator):
    faults = [(400, b""), (408, b""), (200, b"<html>"), (200, b'"-1"'), (200, b"[]")]
    calls = ("Connect", "Notification", "GetDelegateSeating", "ApplyDelegatesToSystem")
    for call in calls:
        for status, body in faults:
            simulator.spoil(call, status, body)
    with linked(**BY_FACE) as stand:
        stand.show(1, A)
        await_seating(simulator, {1: 1})
        assert all(map(simulator.spoiled, calls))
    assert simulator.hall.writes == [("seat", 1, 1)]


def test_an_idle_poll_keeps_its_session_and_a_lost_one_is_replaced(linked, simulator):
    with linked():
        until(lambda: simulator.calls["Notification"] >= 2)
        assert simulator.calls["Connect"] == 1
        simulator.spoil("Notification", 400, b'"{\\"Notification\\":\\"Error 400\\"}"')
        until(lambda: simulator.calls["Connect"] == 2)


def test_a_write_that_lands_after_its_time_out_is_not_sent_twice(linked, simulator, monkeypatch):
    monkeypatch.setattr(writer, "LATE_TIMEOUTS", 100)
    with linked(timeout_s=0.5, **BY_FACE) as stand:
        simulator.spoil("AddDelegateToSeat", delay_s=1.2)
        stand.show(1, A)
        until(lambda: flags(stand) == [("refused", 1)])
        await_seating(simulator, {1: 1})
        simulator.await_passes()
    assert simulator.calls["AddDelegateToSeat"] == 1


def test_seating_left_unapplied_by_a_stop_is_applied_at_the_next_start(linked, simulator):
    simulator.spoil("ApplyDelegatesToSystem", 500, times=10_000)
    with linked(**BY_FACE) as stand:
        stand.show(1, A)
        until(lambda: simulator.hall.seating)
    simulator.mend("ApplyDelegatesToSystem")
    assert not simulator.hall.applied
    with stand:
        await_seating(simulator, {1: 1})
    assert simulator.hall.writes == [("seat", 1, 1)]


def test_microphones_count_as_closed_when_the_system_stays_away(tmp_path, monkeypatch):
    simulator = Simulator()
    simulator.hall.speakers = [1]
    with Stand(tmp_path, control={"url": simulator.url}) as stand:
        with simulator:
            until(lambda: stand.get("speaker")["seat"] == 1)
        monkeypatch.setattr(link, "DEAF_S", 0.1)
        until(lambda: stand.get("speaker")["seat"] is None)


def test_a_name_that_is_withheld_stays_seated_in_the_control_system(linked, simulator, monkeypatch):
    monkeypatch.setattr("seatwise.room.step.DOUBT_S", 0)
    monkeypatch.setattr("seatwise.room.records.IDENTIFYING_S", 0)
    with linked("cocon", **BY_FACE) as stand:
        stand.show(1, A)
        await_seating(simulator, {1: 1})
        stand.look(stand.face(1, A, vector=None))
        assert (stand.seat(1)["state"], stand.seat(1)["reason"]) == ("unknown", "unverified")
        simulator.await_passes()
        assert simulator.hall.seating == {1: 1}
