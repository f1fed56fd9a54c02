"""`init`, `enroll`, `identify`, `people list`, `models fetch` and `demo`, as processes."""

import json
import shutil
import stat

import pytest

from seatwise.tools.demo.stage import Stage
from tests.cast import NAMES, PHOTOS, actor, enrolment_folder
from tests.harness import Site
from tests.rtsp import RATE, encode


@pytest.fixture
def site(tmp_path, models):
    with Site(tmp_path / "site") as site:
        yield site


def lines_of(result):
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


def gallery(site):
    return [(one["name"], one["samples"]) for one in lines_of(site.run("people", "list", "--json"))]


def clip_of(path, name):
    sitter, stage = actor(name), Stage()
    return encode(path, (stage.draw(sitter, n / RATE) for n in range(3 * RATE)), preset="ultrafast")


def test_enroll_gives_reasons_goes_on_and_adds_nothing_twice(site, tmp_path):
    folder = enrolment_folder(tmp_path / "people", NAMES[:2])
    first = folder / NAMES[0]
    (first / "notes.jpg").write_text("no photo")
    shutil.copy(PHOTOS[NAMES[4]][0], first / "0-stray.pgm")
    for litter in (".DS_Store", "Thumbs.db", "._1.pgm"):
        (first / litter).write_text("litter")
    expected = [(name, len(PHOTOS[name]) - 2) for name in NAMES[:2]]

    for added in (sum(count for _, count in expected), 0):
        result = site.run("enroll", folder)
        assert result.returncode == 1
        assert f"Samples added: {added}." in result.stdout
        refusals = sorted(result.stderr.splitlines())
        assert len(refusals) == 2
        assert "0-stray.pgm: the face does not match" in refusals[0]
        assert "notes.jpg: it is not a photo" in refusals[1]
        assert gallery(site) == expected

    photos = [PHOTOS[NAMES[0]][-1], PHOTOS[NAMES[3]][-1], first / "notes.jpg"]
    known, *others = lines_of(site.run("identify", "--json", *photos))
    assert (known["file"], known["person"]["name"]) == (str(photos[0]), NAMES[0])
    assert known["probability"] > 0.9
    assert [one["person"] for one in others] == [None, None]


def test_a_known_name_with_another_face_needs_new_or_id(site):
    first, second, third = (PHOTOS[name][0] for name in NAMES[:3])
    assert site.run("enroll", first, "--name", "Namesake").returncode == 0
    refused = site.run("enroll", second, "--name", "namesake")
    assert refused.returncode == 1
    assert "--new" in refused.stderr
    person_id = refused.stderr.partition("--id ")[2].split()[0]
    for _ in range(2):
        assert site.run("enroll", second, "--name", "Namesake", "--new").returncode == 0
    assert site.run("enroll", third, "--id", person_id).returncode == 0
    assert sorted(gallery(site)) == [("Namesake", 1), ("Namesake", 2)]


def test_a_clip_is_enrolled_by_its_stem_and_another_engine_needs_no_new_enrolment(site, tmp_path):
    assert site.run("enroll", clip_of(tmp_path / "Clip sitter.mkv", NAMES[0])).returncode == 0
    ((name, samples),) = gallery(site)
    assert name == "Clip sitter"
    assert 2 <= samples <= 5
    site.engine = "classic"
    site.configure([])
    (found,) = lines_of(site.run("identify", "--json", PHOTOS[NAMES[0]][-1]))
    assert found["person"]["name"] == name


def test_init_writes_a_private_file_and_never_overwrites_one(site):
    assert site.run("init", "--preset", "paper", "-c", "room.toml").returncode == 0
    written = site.folder / "room.toml"
    assert stat.S_IMODE(written.stat().st_mode) == 0o600
    assert "exists" in site.run("init", "-c", "room.toml").stderr
    assert "spacing = 10" in written.read_text()


def test_models_fetch_fills_a_folder_that_then_serves(site):
    assert site.run("models", "fetch", "--to", "carried").returncode == 0
    site.environment["SEATWISE_MODELS"] = str(site.folder / "carried")
    assert site.run("enroll", PHOTOS[NAMES[0]][0]).returncode == 0


def test_the_demo_without_models_names_its_cast_and_the_newcomer_and_no_stranger(site, tmp_path):
    site.environment["SEATWISE_MODELS"] = str(tmp_path)
    clip = clip_of(tmp_path / "me.mkv", NAMES[12])
    result = site.run("demo", "--seconds", 16, "--camera", clip, "--name", "Newcomer")
    assert result.returncode == 0, result.stderr
    assert "goes on with the classic engine" in result.stdout
    assert sum(f"identified  {name} (" in result.stdout for name in NAMES[:6]) >= 5
    assert "seat 9  identified  Newcomer" in result.stdout
    assert "seat 5  unknown" in result.stdout
    assert "seat 5  identified" not in result.stdout
