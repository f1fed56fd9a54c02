"""Whatever the disk does, a reply says what happened."""

import subprocess
import sys
import threading
from contextlib import closing, suppress
from pathlib import Path

import pytest

from seatwise.storage.database import Database
from tests.cast import NAMES, SeatCamera
from tests.drafts import files_holding
from tests.harness import Site, name_in, until
from tests.stand import Stand

A, B, C = NAMES[:3]


@pytest.fixture
def small_disk(known_three, tool):
    """A site whose data folder is a 6 MB disk that only its own processes see, and that folder."""
    script = "mv data seed; mkdir data; mount -t tmpfs -o size=6m x data && cp seed/* data && echo"
    with subprocess.Popen(
        [tool("unshare"), "--map-root-user", "--mount", "sh", "-c", f"{script} && exec cat"],
        cwd=known_three,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as holder:
        if not holder.stdout.readline():
            pytest.skip("this system gives no mount namespace")
        enter = ["nsenter", "-t", str(holder.pid), "-U", "-m", "--preserve-credentials"]
        command = [*enter, "env", "-C", known_three, sys.executable, "-m", "seatwise"]
        with Site(known_three, command=command) as site:
            yield site, Path(f"/proc/{holder.pid}/root{known_three}/data")


def fill(folder):
    with suppress(OSError), (folder / "filler").open("ab", buffering=0) as filler:
        while filler.write(bytes(4096)):
            pass


def test_with_a_full_disk_recognition_goes_on_and_the_fault_is_reported(small_disk):
    site, disk = small_disk

    def storage():
        return site.http.get("/healthz").json()["storage"]

    with SeatCamera(A) as camera:
        site.configure([camera.address])
        site.start().await_seat(1, A)
        fill(disk)
        camera.show(B)
        site.await_seat(1, B)
        until(lambda: storage() == "failing")
        assert site.metric("seatwise_storage_failing") == 1
        assert "disk is full" in site.log.read_text()

        (disk / "filler").unlink()
        until(lambda: storage() == "ok")
        assert site.stop() == 0

        fill(disk)
        camera.on = False
        assert name_in(site.start().seat(1)) == B  # stored late, and read from a full disk
        camera.show(C)
        camera.on = True
        site.await_seat(1, C)
        assert site.stop() == 0


def people_of(site):
    return {one["name"]: one["id"] for one in site.http.get("/api/v1/people").json()["people"]}


def storage_of(site):
    return site.http.get("/healthz").json()["storage"]


def test_on_a_full_disk_what_is_refused_has_not_happened_after_a_restart(small_disk):
    site, disk = small_disk
    site.configure(["tcp://127.0.0.1:1"])
    people = people_of(site.start())
    fill(disk)
    replies = [
        site.http.post("/api/v1/meetings"),
        site.http.put("/api/v1/seats/1/person", json={"person": people[A]}),
        site.http.delete(f"/api/v1/people/{people[B]}"),
    ]
    assert [reply.status_code for reply in replies] == [503] * 3
    assert (site.seat(1)["person"], people_of(site)) == (None, people)
    assert site.stop() == 0
    (disk / "filler").unlink()
    assert people_of(site.start()) == people
    assert site.http.get("/api/v1/meetings").json()["meetings"] == []


def test_an_erasure_needs_little_room_and_says_if_it_cannot_be_finished_yet(small_disk):
    site, disk = small_disk
    people = people_of(site.start())
    (spare := disk / "spare").write_bytes(bytes(500_000))
    (disk / "erased.txt").mkdir()
    fill(disk)
    spare.unlink()
    assert site.http.delete(f"/api/v1/people/{people[B]}").status_code == 202
    assert B not in people_of(site)
    (disk / "erased.txt").rmdir()
    assert site.http.delete(f"/api/v1/people/{people[C]}").status_code == 204
    assert files_holding(disk, B, C) == []
    assert people[B] in (disk / "erased.txt").read_text()


@pytest.mark.parametrize("fault", ["full", "read-only"])
def test_a_failing_disk_can_be_backed_up(small_disk, fault, tmp_path_factory):
    site, disk = small_disk
    if fault == "full":
        fill(disk)
    else:
        subprocess.run([*site.command[:-3], "mount", "-o", "remount,ro,bind", "data"], check=True)
    made = site.run("backup", backup := tmp_path_factory.mktemp("medium") / "backup")
    (printed := backup.with_name("printed.txt")).write_text(made.stdout)
    with Site(tmp_path_factory.mktemp("new")) as new:
        assert "Restored 3 people" in new.run("restore", backup, "--key", printed).stdout


def test_a_gallery_that_is_deleted_under_the_service_is_reported_and_can_be_restored(known_three):
    with SeatCamera(A) as camera, Site(known_three, [camera.address]).start() as site:
        site.await_seat(1, A)
        site.run("backup", "backup")
        (known_three / "data" / "seatwise.db").unlink()
        assert site.http.post("/api/v1/people", json={"name": "Lost"}).status_code == 503
        until(lambda: storage_of(site) == "failing")
        assert "missing or empty" in site.run("people", "list").stderr
        assert name_in(site.seat(1)) == A

        assert site.run("restore", "backup").returncode == 0
        until(lambda: storage_of(site) == "ok")
        assert site.run("people", "forget", A, "--yes").returncode == 0
        site.await_seat(1, None)
        assert site.stop() == 0
        assert list(people_of(site.start())) == sorted([B, C])


@pytest.mark.parametrize("name", ["seatwise.db", "events.db"])
@pytest.mark.parametrize("content", [b"", b"worn out" * 1000], ids=["empty", "damaged"])
def test_a_spoilt_database_is_never_taken_for_a_new_one(known_three, name, content):
    with Site(known_three) as site:
        site.run("backup", "backup")
        (known_three / "data" / name).write_bytes(content)
        refused = site.run("serve")
        assert refused.returncode == 2 and name in refused.stderr
        assert site.run("restore", "backup", "--yes").returncode == 0
        assert A in site.run("people", "list").stdout and site.run("audit").returncode == 0


def test_a_correction_is_refused_once_the_event_log_is_deleted(tmp_path):
    with Stand(tmp_path) as stand:
        (stand.data_dir / "events.db").unlink()
        person = {"person": next(iter(stand.people.values())).id}
        assert stand.http.put("/api/v1/seats/1/person", json=person).status_code == 503
        assert (stand.seat(1)["person"], storage_of(stand)) == (None, "failing")


def test_a_correction_is_stored_while_the_gallery_is_being_written(tmp_path):
    name = "Person A"
    with Stand(tmp_path) as stand:
        stand.assign(2, "Person B")
        with closing(Database(stand.data_dir)) as other, other.writing():
            stand.assign(1, name)
            assert not stand.do(lambda: stand.live.saved.fault)
        assert [line["names"] for line in stand.get("audit")] == [[name], ["Person B"]]


def test_erasures_succeed_beside_a_busy_microphone_and_leave_the_events_alone(tmp_path):
    with Stand(tmp_path, [f"Person {number}" for number in range(20)]) as stand:
        stand.assign(1, "Person 0")
        events, stop = stand.live.saved.event_log, threading.Event()
        before = events.read()

        def switch():
            while not stop.is_set():
                stand.microphones(1)
                stand.microphones()

        (microphone := threading.Thread(target=switch)).start()
        replies = [stand.http.delete(f"/api/v1/people/{one.id}") for one in stand.people.values()]
        stop.set()
        microphone.join()
        assert {reply.status_code for reply in replies} == {204}
        assert events.read()[: len(before)] == before


def test_a_listener_that_fails_keeps_no_event_from_the_others(tmp_path):
    with Stand(tmp_path) as stand:
        stand.live.events.listeners.insert(0, lambda change: 1 / 0)
        stand.assign(1, "Person A")
        stand.assign(2, "Person A")
        assert [(one.seat, bool(one.person)) for one in stand.events] == [
            (1, True),
            (1, False),
            (2, True),
        ]
