"""The real daemon under a wall clock that is set while it runs."""

import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from tests.cast import NAMES, SeatCamera
from tests.harness import Site, until

A = NAMES[0]


@pytest.fixture
def room(known_three):
    """A running site with one sitter, and a function that sets its clock off by some seconds."""
    libraries = list(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"))
    if not libraries:
        pytest.skip("faketime is not installed")
    offset_file = known_three / "clock"

    def set_clock(seconds):
        offset_file.with_suffix(".next").write_text(f"{seconds:+d}")
        offset_file.with_suffix(".next").replace(offset_file)

    set_clock(0)
    with SeatCamera(A) as camera, Site(known_three, [camera.address]) as site:
        site.faked = [
            "env",
            f"LD_PRELOAD={libraries[0]}",
            f"FAKETIME_TIMESTAMP_FILE={offset_file}",
            "FAKETIME_CACHE_DURATION=0",
            "FAKETIME_DONT_FAKE_MONOTONIC=1",
        ]
        site.start(site.faked).await_seat(1, A)
        yield site, set_clock


def await_clock(site, offset_s):
    until(lambda: abs(site.metric("seatwise_clock_seconds") - time.time() - offset_s) < 10)


def test_a_clock_that_is_far_ahead_stops_recognition_of_someone_but_erases_nobody(room):
    site, set_clock = room
    path = f"/api/v1/people/{site.seat(1)['person']['id']}"
    end = (datetime.now(UTC) + timedelta(days=60)).date()
    site.http.patch(path, json={"erase_on": str(end)}).raise_for_status()
    set_clock(400 * 86_400)
    site.await_seat(1, None)
    assert site.stop() == 0
    site.start(site.faked)
    time.sleep(3)  # longer than the daemon takes to act on an end date
    set_clock(0)
    site.await_seat(1, A)
    assert site.http.get(path).json()["samples"]


@pytest.mark.parametrize("step_s", [3600, -3600])
def test_a_step_of_the_clock_changes_no_attendance(room, step_s):
    site, set_clock = room
    before = time.monotonic()
    site.http.post("/api/v1/meetings").raise_for_status()
    site.http.put("/api/v1/microphones", json={"speakers": [1]})
    started = time.monotonic()
    set_clock(step_s)
    await_clock(site, step_s)
    time.sleep(1)
    ending = time.monotonic()
    site.http.post("/api/v1/meetings/latest/end").raise_for_status()
    least_s, most_s = ending - started - 0.1, time.monotonic() - before + 0.1
    (person,) = site.http.get("/api/v1/meetings/latest/attendance").json()["people"]
    assert least_s < person["speaking_s"] <= person["present_s"] < most_s


def test_a_meeting_has_ended_when_the_service_stopped_if_the_break_was_long(room):
    site, set_clock = room
    site.http.post("/api/v1/meetings").raise_for_status()
    assert site.stop() == 0
    stopped_at = datetime.now(UTC)
    set_clock(86_400)
    report = site.start(site.faked).http.get("/api/v1/meetings/latest/attendance").json()
    assert (
        abs(datetime.fromisoformat(report["meeting"]["ended_at"]) - stopped_at).total_seconds() < 5
    )
    assert report["people"][0]["present_s"] < 10
    assert site.http.post("/api/v1/meetings").status_code == 201
