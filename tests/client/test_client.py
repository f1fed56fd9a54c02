import os
import subprocess
import sys
from contextlib import contextmanager

import pytest

from seatwise.client import Client, ClientError, Disconnected, FloorSnapshot, Snapshot
from seatwise.client import client as client_module
from seatwise.live import event_stream
from seatwise.storage.tokens import rotate_token
from tests.conftest import ROOT
from tests.harness import until
from tests.stand import A, B, Stand


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(client_module, "RETRY_S", 0.02)


def up_to(updates, kind):
    taken = [next(updates)]
    while not isinstance(taken[-1], kind):
        taken.append(next(updates))
    return taken


def test_an_event_between_the_snapshots_is_neither_lost_nor_repeated(tmp_path, monkeypatch):
    with Stand(tmp_path) as stand, Client(stand.url, stand.tokens.read_only) as client:
        snapshot = client.snapshot

        def late_snapshot():
            stand.show(1, A)
            stand.microphones(1)
            taken = snapshot()
            stand.http.put("/api/v1/seats/4/pause", json={"paused": True})
            stand.show(2, B)
            return taken

        monkeypatch.setattr(client, "snapshot", late_snapshot)
        updates = client.follow()
        seats, floor, *events = (next(updates) for _ in range(4))
        assert seats.seats[0].person.name == floor.person.name == A
        assert [(one.seat, one.seq - seats.seq) for one in events] == [(2, 2), (2, 3)]
        assert client.seats[2].person.name == B


@pytest.mark.parametrize("kept", [True, False])
def test_after_a_restart_come_the_missed_events_if_kept_and_a_snapshot(tmp_path, monkeypatch, kept):
    stand = Stand(tmp_path)
    with Client(stand.url, stand.tokens.read_only) as client:
        updates = client.follow()
        with stand:
            up_to(updates, FloorSnapshot)
        assert isinstance(next(updates), Disconnected)
        monkeypatch.setattr(event_stream, "RESUMABLE", 100 if kept else 1)
        with stand:
            stand.show(1, A)
            stand.show(1, B)
            *missed, _ = up_to(updates, Snapshot)
            assert [event.person.name for event in missed if event.person] == [A, B] * kept
            assert client.seats[1].person.name == B


def test_a_wrong_token_raises_and_is_not_retried(tmp_path):
    with Stand(tmp_path) as stand, Client(stand.url, "wrong") as client:
        with pytest.raises(ClientError, match="token") as caught:
            next(client.follow())
        assert caught.value.status == 401


def test_an_open_stream_ends_when_its_token_is_rotated(tmp_path):
    with Stand(tmp_path) as stand, Client(stand.url, stand.tokens.read_only) as client:
        updates = client.follow()
        up_to(updates, FloorSnapshot)
        stand.show(1, A)
        assert [next(updates).state for _ in range(2)] == ["identifying", "identified"]
        rotate_token(stand.data_dir, "read-only")
        old = {"Authorization": f"Bearer {stand.tokens.read_only}"}
        until(lambda: stand.http.get("/api/v1/seats", headers=old).status_code == 401)
        stand.show(1, B)
        assert isinstance(next(updates), Disconnected)
        with pytest.raises(ClientError, match="token"):
            next(updates)


@contextmanager
def python(*arguments, **environment):
    command, environment = [sys.executable, *arguments], os.environ | environment
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield lambda: process.stdout.readline().strip()
        finally:
            process.kill()


def test_the_manual_shows_the_examples_that_are_tested():
    manual = (ROOT / "docs" / "chair-software.md").read_text()
    for name in ("follow.py", "follow.js"):
        assert (ROOT / "docs" / "examples" / name).read_text() in manual


def test_the_python_example_and_watch_print_what_happens(tmp_path):
    stand, config = Stand(tmp_path, seats=1), tmp_path / "seatwise.toml"
    config.write_text(f'http.listen = "{stand.url.removeprefix("http://")}"')
    address = {"SEATWISE_URL": stand.url, "SEATWISE_TOKEN": stand.tokens.read_only}
    with (
        stand,
        python(ROOT / "docs" / "examples" / "follow.py", **address) as example,
        python("-m", "seatwise", "watch", "-c", config) as watch,
    ):
        assert example() == "Speaking: None" and "seat 1  offline" in watch()
        stand.show(1, A)
        stand.microphones(1)
        assert [example() for _ in range(3)] == [
            "Seat 1 -",
            f"Seat 1 {A}",
            f"Speaking: {A}",
        ]
        assert watch().endswith("seat 1  identifying")
        assert f"seat 1  identified  {A} (" in watch()
        assert watch().endswith(f"speaker  {A} at 1")
