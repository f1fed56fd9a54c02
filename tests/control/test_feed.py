import asyncio
import json
import logging
import socket
from contextlib import asynccontextmanager

import pytest
from pydantic import ValidationError

from seatwise.config.control import FeedConfig
from seatwise.control import cocon_server as sessions
from seatwise.control.feed import delegate_ids
from seatwise.domain.people import Person
from tests.harness import free_port
from tests.stand import A, B, Simulator, Stand, plain_client

ODD = '<b>x</b> "Zoë"'


@asynccontextmanager
async def third_party(port):
    """Used as its README says, which subscribes before it has connected."""
    logging.getLogger().addHandler(logging.NullHandler())  # else its import turns DEBUG on
    from cocon_client import CoConClient, Model

    events = asyncio.Queue()
    client = CoConClient("127.0.0.1", port, handler=events.put)
    await client.__aenter__()
    try:
        await client.subscribe([Model.DELEGATE, Model.MICROPHONE])
        while not client._connection_id:  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        yield client, lambda: asyncio.wait_for(events.get(), 30)
    finally:
        await client.__aexit__(Exception, None, None)  # a plain exit waits for the poll to end


@pytest.fixture(scope="module")
def feed(tmp_path_factory):
    port = free_port()
    settings = {"listen": f"127.0.0.1:{port}", "hosts": ["Node.example"], "origins": ["http://ok"]}
    people = [Person(A, external_id="7", delegation="Group 1"), B, ODD]
    seats = [{"id": 1, "control_id": 101}, {"id": 2}, {"id": 3}]
    with (
        Stand(tmp_path_factory.mktemp("feed"), people, seats, cocon={"feed": settings}) as stand,
        plain_client(f"http://127.0.0.1:{port}/CoCon") as stand.feed,
    ):
        stand.feed_port = port
        yield stand


def decoded(reply):
    assert reply.headers["content-type"] == "application/json"
    return json.loads(reply.json())


def test_the_third_party_client_gets_arrivals_and_departures(feed):
    from cocon_client import parse_notification

    async def run():
        async with third_party(feed.feed_port) as (client, next_event):
            feed.show(1, A)
            arrival = (await next_event())["DelegateOnSeat"]
            who = arrival["Delegate"]
            assert (arrival["SeatNr"], arrival["OnSeat"]) == (101, True)
            assert (who["Id"], who["FirstName"], who["Name"]) == (7, "", A)
            assert who["Groups"][0]["Name"] == "Group 1"

            seating = await client.send("Meeting_Agenda/GetDelegateSeating", {"MeetingId": "1"})
            assert {"DelegateId": 7, "SeatId": 101} in seating["GetDelegateSeating"][
                "DelegateSeating"
            ]
            seats = (await client.send("Room/GetAllSeats"))["GetAllSeats"]["Seats"]
            assert [seat["SeatId"] for seat in seats] == ["101", "2", "3"]
            for call in ("GetAllDelegates", "GetDelegatesInMeeting"):
                listed = parse_notification((await client.send(f"Delegate/{call}"))[call])
                assert {one.Name for one in listed.delegates} == {A, B, ODD}
                assert not any(one.VotingRight for one in listed.delegates)

            feed.microphones(1)
            assert (await next_event())["MicrophoneState"]["Speakers"] == [101]
            left = {"DelegateOnSeat": {"SeatNr": 101, "Delegate": "", "OnSeat": False}}
            feed.show(1, ODD)
            assert await next_event() == left
            assert (await next_event())["DelegateOnSeat"]["Delegate"]["Name"] == ODD
            feed.show(1, None)
            assert await next_event() == left

            feed.http.post("/api/v1/meetings", json={"title": "Plenary"})
            assert parse_notification(await next_event()).State == "Running"
            today = await client.send("Meeting_Agenda/GetMeetingsForToday")
            assert parse_notification(today["GetMeetings"]).get_active().Title == "Plenary"

    asyncio.run(run())


def test_the_third_party_client_works_against_the_simulator():
    from cocon_client import parse_notification

    async def run(simulator):
        async with third_party(simulator.port) as (client, next_event):
            while simulator.calls["Notification"] < 2:  # noqa: ASYNC110
                await asyncio.sleep(0.05)  # past an idle poll's 408
            assert await client.send("Microphone/SetState", {"State": "On", "SeatNr": "2"}) == 0
            assert (await next_event())["MicrophoneState"]["Speakers"] == [2]
            write = {"MeetingId": "1", "DelegateId": "2", "SeatId": "3"}
            assert await client.send("Meeting_Agenda/AddDelegateToSeat", write) == 0
            assert await next_event() == {"DelegatesInMeetingUpdated": {"MeetingId": 1}}
            assert await client.send("Meeting_Agenda/AddDelegateToSeat", write) == 1
            reply = await client.send("Delegate/GetDelegatesInMeeting", {"MeetingId": "1"})
            assert parse_notification(reply["GetDelegatesInMeeting"]).by_id(2).SeatNumber == 3
            await client.send("Voting/SetVotingState", {"State": "Start"})
            assert parse_notification(await next_event()).State == "Start"
            await client.send("Meeting_Agenda/EndActiveMeeting")
            assert parse_notification(await next_event()).State == "Ended"
        assert simulator.calls["Connect"] == 1

    with Simulator() as simulator:
        asyncio.run(run(simulator))


def test_the_wire_keeps_cocons_quirks(feed):
    connect = feed.feed.get("/Connect")
    id_ = decoded(connect)["id"]
    assert connect.json()[22:58] == id_
    reply = decoded(feed.feed.get(f"/Unsubscribe/?Model=Voting&id={id_}"))
    assert reply == {"UnSubscribe": {"Model": "Voting", "result": True}}
    assert feed.feed.get(f"/Disconnect/?Id={id_}").text == '"0"'
    assert feed.feed.get(f"/disconnect?id={id_}").text == '"1"'
    gone = feed.feed.get(f"/Notification/id={id_}")
    assert (gone.status_code, decoded(gone)) == (400, {"Notification": "Error 400"})
    assert feed.feed.get("/Meeting_Agenda/AddDelegateToSeat?SeatId=1").status_code == 404


def test_events_wait_for_the_next_poll_even_after_a_dropped_one(feed):
    id_ = decoded(feed.feed.get("/Connect"))["id"]
    with socket.create_connection(("127.0.0.1", feed.feed_port)) as dropped:
        dropped.sendall(f"GET /CoCon/Notification/id={id_} HTTP/1.0\r\n\r\n".encode())
        feed.feed.get("/GetCoconServerVersion")
    feed.feed.get("/GetCoconServerVersion")
    feed.show(2, B)
    feed.show(2, None)
    events = [decoded(feed.feed.get(f"/Notification/id={id_}")) for _ in range(2)]
    assert [event["DelegateOnSeat"]["OnSeat"] for event in events] == [True, False]


def test_an_erased_name_does_not_wait_for_a_client_that_has_stopped_polling(tmp_path):
    port = free_port()
    with (
        Stand(tmp_path, cocon={"feed": {"listen": f"127.0.0.1:{port}"}}) as stand,
        plain_client(f"http://127.0.0.1:{port}/CoCon") as client,
    ):
        id_ = decoded(client.get("/Connect"))["id"]
        stand.show(2, B)
        stand.http.delete(f"/api/v1/people/{stand.people[B].id}").raise_for_status()
        event = decoded(client.get(f"/Notification/id={id_}"))
    assert event["DelegateOnSeat"] == {"SeatNr": 2, "Delegate": "", "OnSeat": False}


def test_a_client_that_never_polls_is_dropped(feed, monkeypatch):
    monkeypatch.setattr(sessions, "MAX_QUEUED", 3)
    id_ = decoded(feed.feed.get("/Connect"))["id"]
    for name in (B, None) * 2:
        feed.show(3, name)
    assert feed.feed.get(f"/Notification/id={id_}").status_code == 400


def test_sessions_are_bounded():
    table = sessions.Sessions()
    first, *_, last = (table.connect(()) for _ in range(sessions.MAX_SESSIONS + 1))
    assert len(table.open) == sessions.MAX_SESSIONS
    assert last in table.open and first not in table.open


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:8890"}, 200),
        ({"Host": "NODE.example:8890"}, 200),
        ({"Origin": "http://ok"}, 200),
        ({"Host": "other.example"}, 403),
        ({"Host": "127.0.0.1.other.example"}, 403),
        ({"Host": "192.0.2.1:8890"}, 403),
        ({"Origin": "http://other.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site"}, 403),
    ],
)
def test_a_foreign_host_or_origin_is_refused(feed, headers, status):
    reply = feed.feed.get("/Delegate/GetAllDelegates", headers=headers)
    assert (reply.status_code, A in reply.text) == (status, status == 200)


def test_only_allowed_peers_are_served(tmp_path):
    with pytest.raises(ValidationError, match="allowed_peers"):
        FeedConfig(listen="0.0.0.0:8890")
    address = f"127.0.0.1:{free_port()}"
    settings = {"listen": address, "allowed_peers": ["192.0.2.0/24"]}
    with Stand(tmp_path, cocon={"feed": settings}), plain_client(f"http://{address}") as http:
        assert "allowed_peers" in http.get("/CoCon/Connect").text


def test_each_person_gets_a_number_of_their_own():
    people = [Person(A, external_id=text) for text in ("7", "007", "0", "x", "²", "9" * 30, None)]
    numbers = delegate_ids({person.id: person for person in people}).values()
    assert len(set(numbers)) == len(people) and 7 in numbers
    assert all(0 < number < 2**31 for number in numbers)
