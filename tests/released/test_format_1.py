"""What version 0.1.0 stored opens whole. `make_format_1.py` made the input."""

import json
import shutil
from pathlib import Path

import pytest

from tests.harness import Site, name_in

SOURCES = [f"tcp://127.0.0.1:{port}" for port in (1, 2, 3)]
KEEP_ALL = "room.restore_s = 1e12\nretention.events_days = 36500"


@pytest.fixture(params=["data folder", "backup"])
def site(request, tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format-1.zip"), old := tmp_path / "old")
    with Site(
        old if request.param == "data folder" else tmp_path / "new", SOURCES, "classic", KEEP_ALL
    ) as site:
        if request.param == "backup":
            assert "events are back too" in site.run("restore", old / "backup.db").stdout
        site.said = json.loads((old / "said.json").read_text())
        yield site.start()


def test_people_history_and_seating_are_as_that_version_gave_them(site):
    def get(path):
        return site.http.get(f"/api/v1/{path}").raise_for_status()

    said = site.said
    assert get("people").json()["people"] == said["people"]
    assert all(
        get(f"samples/{one}").content[:2] == b"\xff\xd8" for one in said["people"][1]["samples"]
    )
    assert (
        get(f"meetings/{said['attendance']['meeting']['id']}/attendance").json()
        == said["attendance"]
    )
    assert get("meetings").json()["meetings"][0]["title"] == "Running meeting"
    assert name_in(site.seat(2)) == "Second_Example"
    assert get("console/room").json()["seats"][2]["paused"]
    lines = get("audit").json()
    kept = [(line["operator"], line["action"], line["details"]) for line in lines]
    assert all((old["operator"], old["action"], old["details"]) in kept for old in said["audit"])
    assert any("Second_Example (id 102, North)" in line["about"] for line in lines)


def test_its_names_are_found_and_its_batches_can_be_undone(site):
    assert site.run("people", "change", "Zoë Example", "--title", "Dr").returncode == 0
    assert site.run("people", "undo", "batch-0").stdout.splitlines() == [
        "Samples removed: 1.",
        "Erased: Example, Zoë (id 101)",
    ]
