"""The daemon's interface and its life, with simulated cameras."""

import json
import socket
import stat

import httpx
import pytest

from tests.cast import NAMES, PHOTOS, SeatCamera, enrolment_folder
from tests.harness import Site, Subscriber, free_port, name_in, until

SEAT_KEYS = {
    "seat",
    "label",
    "state",
    "camera",
    "person",
    "by",
    "probability",
    "since",
    "verified_at",
    "reason",
}


@pytest.fixture
def room(tmp_path, models):
    """An enrolled sitter in seat 1, and a stranger in seat 2."""
    with (
        SeatCamera(NAMES[0]) as one,
        SeatCamera(NAMES[1]) as two,
        Site(tmp_path / "site", [one.address, two.address]) as site,
    ):
        site.run("enroll", enrolment_folder(tmp_path / "people", NAMES[:1]))
        site.start().await_seat(1, NAMES[0])
        site.await_seat(2, state="unknown")
        yield site, one, two


def stream(site, resume):
    """The events up to the first heartbeat, with their ids."""
    events = []
    with site.http.stream("GET", "/api/v1/events", headers={"Last-Event-ID": resume}) as response:
        lines = filter(None, response.iter_lines())
        for id_line, data_line in zip(lines, lines):
            events.append(json.loads(data_line.removeprefix("data: ")) | {"id": id_line[4:]})
            if events[-1]["type"] == "heartbeat":
                break
    return events


def test_the_contract_of_seats_events_tokens_and_monitoring(room):
    site, *_ = room
    snapshot = site.http.get("/api/v1/seats").json()
    named, unknown = snapshot["seats"]
    assert set(named) == set(unknown) == SEAT_KEYS
    assert (set(named["person"]), named["by"]) == ({"id", "external_id", "name"}, "face")
    assert [unknown[key] for key in ("person", "by", "probability")] == [None] * 3

    epoch, seq = snapshot["epoch"], snapshot["seq"]
    *replayed, heartbeat = stream(site, f"{epoch}:0")
    assert [event["id"] for event in replayed] == [f"{epoch}:{n}" for n in range(1, seq + 1)]
    assert set(replayed[0]) == SEAT_KEYS | {"type", "epoch", "seq", "time", "previous", "id"}
    assert heartbeat["seq"] == seq
    for lost in ("other:1", f"{epoch}:{seq + 5}", "nonsense"):
        assert stream(site, lost)[0]["type"] == "reset"

    with httpx.Client(base_url=site.url, trust_env=False) as anyone:
        for path in ("/api/v1/seats", "/api/v1/events"):
            assert anyone.get(path).status_code == 401
            assert anyone.get(path, headers={"Authorization": "Bearer x"}).status_code == 401
        reader = {"Authorization": f"Bearer {site.read_only_token}"}
        assert anyone.get("/api/v1/seats", headers=reader).status_code == 200
        assert anyone.get("/healthz").json()["status"] == "ok"
        assert NAMES[0] not in anyone.get("/metrics").text
    assert site.metric('seatwise_seats{state="identified"}') == 1
    for path in (site.folder / "data").glob("*.token"):
        assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_someone_enrolled_during_a_meeting_is_named_and_no_other_seat_notices(room):
    site, *_ = room
    with Subscriber(site) as subscriber:
        until(lambda: subscriber.events)
        assert site.run("enroll", *PHOTOS[NAMES[1]][:3], "--name", "Latecomer").returncode == 0
        until(subscriber.seat_events)
    assert [(one["seat"], name_in(one)) for one in subscriber.seat_events()] == [(2, "Latecomer")]


def test_a_camera_that_pauses_and_a_restart_unseat_nobody(room):
    site, camera, _ = room
    epoch = site.http.get("/api/v1/seats").json()["epoch"]
    camera.on = False
    site.await_seat(1, NAMES[0], camera="lost")
    assert site.stop() == 0
    assert name_in(site.start().seat(1)) == NAMES[0]
    camera.show(NAMES[2])
    camera.on = True
    site.await_seat(1, None, state="unknown", camera="ok")
    history = [one for one in stream(site, f"{epoch}:0") if one.get("seat") == 1]
    assert [one["state"] for one in history].count("empty") == 0


def test_an_unreachable_camera_gives_one_line_without_its_password(tmp_path):
    with Site(tmp_path, [f"rtsp://user:hunter2@127.0.0.1:{free_port()}/x"], "classic") as site:
        site.start()
        until(lambda: site.metric('seatwise_looks_total{seen="unusable"}') >= 4)
        assert (site.seat(1)["state"], site.seat(1)["camera"]) == ("offline", "lost")
        assert "hunter2" not in site.http.get("/metrics").text
    log = site.log.read_text()
    assert log.count("refuses the connection") == 1
    assert "hunter2" not in log
    assert "Traceback" not in log


@pytest.mark.parametrize("fault", ["configuration", "http", "events", "models"])
def test_a_fault_at_start_gives_one_clear_message(tmp_path, fault):
    with Site(tmp_path, engine="neural" if fault == "models" else "classic") as site:
        site.environment["SEATWISE_MODELS"] = str(tmp_path)
        if fault == "configuration":
            site.configure([], "[windw]")
        port = {"http": site.port, "events": site.events_port}.get(fault, 0)
        with socket.create_server(("127.0.0.1", port)):
            result = site.run("serve")
    says = {
        "configuration": ["did you mean 'window'"],
        "models": ["seatwise models fetch", 'engine = "classic"'],
    }.get(fault, [str(port), f"[{fault}]"])
    (message,) = result.stderr.splitlines()
    assert result.returncode == 2
    assert all(part in message for part in says)
