import io
import itertools
import random
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import PIL.Image
import pytest

from seatwise.domain.picture import to_jpeg
from seatwise.tools.demo.meeting import Unit
from seatwise.tools.demo.stage import Stage
from tests.cast import NAMES, SeatCamera, actor
from tests.harness import Site, Subscriber, name_in, until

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


def bad_frames():
    chance, good = random.Random(1), to_jpeg(Stage().draw(actor(B), 0))
    size_at = good.index(b"\xff\xc0") + 5
    giant = io.BytesIO()
    PIL.Image.new("L", (5000, 5000)).save(giant, "JPEG")
    return [
        chance.randbytes(5000),
        b"\xff\xd8" + chance.randbytes(5000),
        b"\xff\xd8",
        good[:300],
        good[: len(good) // 2],
        good[:size_at] + b"\xff\xf0\xff\xf0" + good[size_at + 4 :],
        good[:size_at] + b"\0\0\0\0" + good[size_at + 4 :],
        giant.getvalue(),
        good + bytes(17_000_000),
    ]


def test_garbage_truncated_and_oversized_frames_harm_only_their_own_seat(known_three):
    stage, sitter, frames = Stage(), actor(B), bad_frames()
    garbage, sent = itertools.cycle(frames), []

    def shoot_badly(_):
        sent.append(None)
        return next(garbage)

    def shoot_well(time_s):
        return to_jpeg(stage.draw(sitter, time_s))

    pace = "[attention]\ncalm_s = 0.1"
    with (
        SeatCamera(A) as healthy,
        closing(Unit(shoot_well)) as faulty,
        Site(known_three, [healthy.address, faulty.address], extra=pace).start() as site,
        Subscriber(site) as subscriber,
    ):
        site.await_seat(1, A)
        site.await_seat(2, B)
        seq = site.http.get("/api/v1/seats").json()["seq"]
        faulty.shoot = shoot_badly
        until(lambda: len(sent) > 2 * len(frames))
        assert [event for event in subscriber.seat_events(1) if event["seq"] > seq] == []
        healthy.show(C)
        site.await_seat(1, C)

        sitter, faulty.shoot = actor(A), shoot_well
        assert {name_in(e) for e in subscriber.seat_events(2) if e["seq"] > seq} <= {B}
        site.await_seat(2, A, camera="ok")
        assert '"error"' not in site.log.read_text()
