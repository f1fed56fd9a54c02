import json
from dataclasses import replace

import pytest

from seatwise.live import speakers
from tests.harness import name_in, until
from tests.stand import STRANGER, A, B, Simulator, Stand, free_port, plain_client


@pytest.fixture
def stand(tmp_path):
    with Stand(tmp_path) as stand:
        yield stand


def named(stand):
    names = {person.id: name for name, person in stand.people.items()}
    return [names.get(one.person) for one in stand.events if one.type == "speaker"]


def test_an_open_microphone_names_its_sitter_and_gets_attention_first(stand):
    stand.show(2, B)
    stand.show(3, STRANGER)
    stand.show(1, A)
    state = stand.microphones(1, requests=[3, 2])
    assert (state["seat"], name_in(state)) == (1, A)
    assert [(one["seat"], name_in(one)) for one in state["requests"]] == [(3, None), (2, B)]
    assert [stand.attention[seat].urgent for seat in (1, 2)] == [True, False]

    state = stand.http.put("/api/v1/seats/3/microphone", json={"state": "on"}).json()
    assert (state["seat"], state["person"], len(state["requests"])) == (3, None, 1)
    assert stand.microphones(3, 1, requests=[2]) == state, "the same state again is no event"
    assert name_in(stand.microphones(1)) == A
    assert stand.http.put("/api/v1/microphones", json={"speakers": [99]}).status_code == 404


@pytest.mark.parametrize("sitter", [A, B])
def test_a_camera_that_comes_on_with_its_microphone_is_checked_first(stand, sitter):
    stand.show(1, A)
    stand.lose(1)
    assert stand.microphones(1)["speakers"][0]["checking"]
    stand.look(stand.face(1, A, vector=None))
    assert name_in(stand.seat(1)) == A and named(stand) == [None]
    stand.show(1, sitter)
    assert named(stand) == [None, sitter]
    stand.hide(1)
    stand.lose(1)
    assert named(stand) == [None, sitter], "a name that is on air does not flicker"


def test_a_microphone_that_reopens_at_once_waits_for_a_new_look(stand):
    stand.show(1, A)
    stand.microphones(1)
    stand.microphones()
    stand.microphones(1)
    stand.show(1, B)
    assert named(stand) == [A, None, None, B]


def test_an_operators_name_waits_only_briefly_for_a_dead_camera(stand, monkeypatch):
    monkeypatch.setattr(speakers, "OPERATOR_WAIT_S", 0.3)
    stand.show(1, STRANGER)
    stand.assign(1, A)
    stand.lose(1)
    stand.microphones(1)
    until(lambda: named(stand) == [None, A])


def test_a_rename_and_a_restart_keep_the_turn(tmp_path):
    with Stand(tmp_path) as stand:
        stand.show(1, A)
        since = stand.microphones(1)["speakers"][0]["since"]
        stand.gallery.save(replace(stand.people[A], name="Renamed"))
        until(lambda: name_in(stand.get("speaker")) == "Renamed")
    with stand:
        assert name_in(stand.get("speaker")) is None
        stand.show(1, A)
        (speaker,) = stand.get("speaker")["speakers"]
        assert (name_in(speaker), speaker["since"]) == ("Renamed", since)


def test_a_proposal_reaches_no_output_until_two_operators_confirm_it(tmp_path):
    simulator, address = Simulator(), f"127.0.0.1:{free_port()}"
    settings = {
        "room": {"confirmations": 2},
        "cocon": {"feed": {"listen": address}},
        "control": {"url": simulator.url, "write": "on", "seating_gives_votes": False},
    }
    simulator.hall.speakers = [1]
    with (
        simulator,
        Stand(tmp_path, **settings) as stand,
        plain_client(f"http://{address}/CoCon") as feed,
    ):
        paths = ("seats", "speaker", "captions.json", "captions.csv", "meetings/latest/attendance")

        def outputs():
            """Whether each one tells of the person."""
            logins = json.loads(feed.get("/Meeting_Agenda/GetSeatsLoginStatus").json())
            return [
                *(A in stand.http.get(f"/api/v1/{path}").text for path in paths),
                any(stand.people[A].id in str(event) for event in stand.events),
                logins["GetSeatsLoginStatus"]["Seats"][0]["LoginState"],
                bool(simulator.hall.writes),
            ]

        until(lambda: stand.live.meeting)
        stand.show(1, A)
        stand.assign(1, A, "first operator")
        stand.assign(1, A, "first operator")
        assert stand.get("console/room")["seats"][0]["confirmed_by"] == ["first operator"]
        simulator.await_passes(2)
        assert not any(outputs())
        assert not stand.get("control")["pending"]
        stand.assign(1, A, "second operator")
        until(lambda: all(outputs()))


def test_the_shared_token_is_not_one_of_two_confirmations(tmp_path):
    with Stand(tmp_path, room={"confirmations": 2}) as stand:
        stand.show(1, A)
        stand.assign(1, A)
        reply = stand.http.post("/api/v1/seats/1/confirm", json={"person": stand.people[A].id})
        assert reply.status_code == 409 and "operators add" in reply.text
        assert stand.seat(1)["reason"] == "to_confirm"
