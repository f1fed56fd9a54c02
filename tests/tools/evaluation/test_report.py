import json
import shutil

import cv2
import numpy as np
import pytest

from seatwise.config.file import Config
from seatwise.domain.errors import SeatwiseError
from seatwise.tools.evaluation import report
from tests.cast import NAMES, PHOTOS, enrolment_folder
from tests.harness import Site

ODD_NAME = "<b>Zoë & 李"


def evaluate(folder, engine="classic"):
    return report.evaluate(folder, Config(engine=engine), 1, lambda items, *_: items)


def test_the_command_writes_figures_and_a_page_and_nothing_else(tmp_path):
    folder = enrolment_folder(tmp_path / "people", NAMES[:5])
    (folder / NAMES[0]).rename(folder / ODD_NAME)
    (folder / NAMES[1] / "notes.txt").write_text("no photo")
    site = Site(tmp_path / "site", engine="classic")
    done = site.run("evaluate", folder, "--enroll", 3)

    assert done.returncode == 0, done.stderr
    written = {path.name: path for path in site.folder.rglob("*") if path.is_file()}
    assert set(written) == {"seatwise.toml", "report.json", "report.html"}
    found, page = json.loads(written["report.json"].read_text()), written["report.html"].read_text()
    assert (found["people"], found["misnamed"], found["strangers_named"]) == (5, 0, 0)
    assert 0.6 < found["named"] < 1
    assert f"Named: {found['named']:.1%}" in done.stdout
    assert [reason[:17] for reason in found["refused"].values()] == ["it is not a photo"]
    assert ODD_NAME in found["classification"]
    assert "&lt;b&gt;Zoë &amp; 李" in page
    assert "<b>" not in page
    assert page.count('src="data:image/svg+xml') == 2


def test_one_person_under_two_names_is_the_most_confused_pair(tmp_path, models):
    for name, photos in (
        ("first", PHOTOS[NAMES[0]][:2]),
        ("second", PHOTOS[NAMES[0]][2:4]),
        ("other", PHOTOS[NAMES[1]][:2]),
    ):
        (tmp_path / name).mkdir()
        for photo in photos:
            shutil.copy(photo, tmp_path / name)
    found = evaluate(tmp_path, "neural")
    assert {(one["person"], one["taken_for"]) for one in found["most_confused"]} == {
        ("first", "second"),
        ("second", "first"),
    }
    assert found["classification"]["other"]["f1"] == 1


def test_clips_are_played_through_a_seat_and_a_lone_one_is_split(tmp_path, data):
    for clip in ("s1/1.mp4", "s1/2.mp4", "s34/1.mp4"):
        (tmp_path / clip).parent.mkdir(exist_ok=True)
        (tmp_path / clip).symlink_to(data / "grid" / clip)
    found = evaluate(tmp_path)
    sittings = found["sittings"]
    assert (sittings["enrolled"], sittings["named"], sittings["held"]) == (2, 2, pytest.approx(1))
    assert (sittings["strangers"], sittings["strangers_named"]) == (2, 0)
    assert 4.5 < sittings["stranger_minutes"] * 60 < 5.5
    assert "Clips, played through a seat" in report.render(found)


@pytest.mark.parametrize("place", ["", "missing"])
def test_a_folder_with_nothing_to_try_says_what_is_needed(tmp_path, place):
    shutil.copy(PHOTOS[NAMES[0]][0], tmp_path)
    with pytest.raises(SeatwiseError, match="a subfolder a person"):
        evaluate(tmp_path / place)


def test_the_rooms_gallery_and_a_seats_region_are_tried_with_a_reason_for_each_miss(tmp_path, data):
    def photo(person, kind):
        return cv2.imread(str(data / "london" / person / f"{kind}.jpg"))

    shown = {"Right": "001", "Swapped": "003", "Guest": "004"}
    for name, person in shown.items():
        (folder := tmp_path / "people" / name).mkdir(parents=True)
        pair = np.hstack([photo("005", "neutral"), photo(person, "smiling")])
        cv2.imwrite(str(folder / "1.jpg"), pair)
    cv2.imwrite(str(tmp_path / "people/Right/2.jpg"), pair * 0)
    site = Site(tmp_path / "site", ["tcp://127.0.0.1:1"])
    site.config.write_text(
        site.config.read_text().replace("[[seats]]", "[[seats]]\nregion = [0.5, 0, 0.5, 1]")
    )
    for name, person in {"Right": "001", "Swapped": "002"}.items():
        site.run("enroll", data / "london" / person / "neutral.jpg", "--name", name)

    done = site.run("evaluate", tmp_path / "people", "--gallery", "--seat", 1)
    found = json.loads((site.folder / "evaluation" / "report.json").read_text())
    assert done.stdout.startswith("Safe, but not complete. No name was wrong, and 33% of")
    assert [one["person"] for one in found["enrol_again"]] == ["Swapped"]
    assert [(one["person"], one["reason"][:13]) for one in found["misses"]] == [
        ("Right", "no face found"),
        ("Swapped", "the face is n"),
    ]
    assert (found["not_in_gallery"], found["strangers_named"]) == (["Guest"], 0)
    assert "has no seat 9" in site.run("evaluate", tmp_path / "people", "--seat", 9).stderr
