import signal

from tests.cast import NAMES, SeatCamera
from tests.harness import Site, Subscriber, until

A, B, C = NAMES[:3]


def reload(site):
    """What the daemon logged about it."""

    def answers():
        return [line for line in site.log.read_text().splitlines() if "daemon.reload" in line]

    before = len(answers())
    site.process.send_signal(signal.SIGHUP)
    return until(lambda: answers()[before:])[0]


def seat_ids(site):
    return [seat["seat"] for seat in site.http.get("/api/v1/seats").json()["seats"]]


def test_a_seat_that_is_added_while_the_room_is_paused_is_paused_with_it(known_three):
    with (
        SeatCamera(A) as first,
        SeatCamera(B) as second,
        Site(known_three, [first.address]).start() as site,
    ):
        site.http.put("/api/v1/pause", json={"paused": True}).raise_for_status()
        site.configure([first.address, second.address])
        reload(site)
        assert site.await_seat(2, camera="ok")["person"] is None
        assert all(seat["paused"] for seat in site.http.get("/api/v1/console/room").json()["seats"])
        site.http.put("/api/v1/pause", json={"paused": False})
        site.await_seat(2, B)


def test_units_are_added_swapped_and_removed_without_touching_the_others(known_three):
    with (
        SeatCamera(A) as first,
        SeatCamera(B) as second,
        SeatCamera(C) as spare,
        Site(known_three, [first.address]).start() as site,
        Subscriber(site) as subscriber,
    ):
        since = site.await_seat(1, A)["since"]
        seq = site.http.get("/api/v1/seats").json()["seq"]

        site.configure([first.address, second.address])
        assert "1 added" in reload(site)
        site.await_seat(2, B)
        site.configure([first.address, spare.address])
        assert "1 changed" in reload(site)
        site.await_seat(2, C)

        good = site.config.read_text()
        for bad in (good + "[[seats", good + "sorce = 1", ""):
            site.config.write_text(bad)
            assert "Not reloaded" in reload(site)
            assert (seat_ids(site), site.metric("seatwise_config_not_applied")) == ([1, 2], 1)

        site.configure([first.address], "[room]\nvacant_s = 9")
        assert "1 removed, 0 changed. Restart to apply the changes to room" in reload(site)
        until(lambda: subscriber.seat_events(2)[-1]["state"] == "offline")
        assert seat_ids(site) == [1]
        assert site.await_seat(1, A)["since"] == since
        assert [event for event in subscriber.seat_events(1) if event["seq"] > seq] == []


def test_a_guest_keeps_their_name_when_their_cameras_address_changes(known_three):
    with (
        SeatCamera(NAMES[-1]) as old,
        SeatCamera(NAMES[-1]) as new,
        Site(known_three, [old.address]).start() as site,
    ):
        site.await_seat(1, state="unknown")
        guest = site.http.post("/api/v1/people", json={"name": "Guest"}).json()["id"]
        site.http.put("/api/v1/seats/1/person", json={"person": guest}).raise_for_status()
        site.configure([new.address])
        reload(site)
        looks = site.metric("seatwise_looks_total")
        until(lambda: site.metric("seatwise_looks_total") > looks + 4)
        site.await_seat(1, "Guest", camera="ok")
