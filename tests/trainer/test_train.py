"""`seatwise train` as an operator runs it, on meetings built from clips of real people."""

import json
import re
import shutil
import stat

import cv2
import numpy as np
import pytest
from typer.testing import CliRunner

from seatwise.capture.clip import read_clip
from seatwise.cli.app import app
from seatwise.cli.options import opened
from seatwise.domain.errors import SeatwiseError
from seatwise.domain.people import Person
from seatwise.trainer.run import Method, Recording, trained
from seatwise.trainer.speech.reading import SpeechFiles, TextFile
from seatwise.trainer.tracking.tracker import VideoTracker
from tests.harness import Site
from tests.trainer.recordings import (
    FPS,
    TILE,
    clip,
    gallery_view,
    speaker_view,
    write_srt,
    write_video,
)

FIRST, SECOND = "Åsa Example", "Other Sample"

pytestmark = pytest.mark.usefixtures("models")


def train(video, subtitles, out, *options):
    """The command's result, and its tracks."""
    arguments = ["train", video, "--subtitles", subtitles, "--out", out, *options]
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    return result, list(map(json.loads, (out / "tracks.jsonl").read_text().splitlines()))


def names(tracks):
    return [track["name"] for track in sorted(tracks, key=lambda track: track["boxes"][0][:2])]


@pytest.fixture(scope="module")
def talks(data):
    return lambda person, take=1: clip(data / "grid" / person / f"{take}.mp4")


@pytest.fixture(scope="module")
def meeting(talks, models, tmp_path_factory):
    """Two speakers and a silent guest in one shot; a third speaker is never seen. Tracked once."""
    folder = tmp_path_factory.mktemp("meeting")
    seats = {FIRST: talks("s1"), SECOND: talks("s30"), "guest": talks("s34")}
    turns = [(name, seats[name]) for name in (FIRST, SECOND)]
    frames, cues = gallery_view(seats, [*turns, ("Speaker Unseen", talks("s2")), *turns])
    files = write_video(folder / "m.mp4", frames), write_srt(folder / "m.srt", cues), folder / "out"
    train(*files)
    return files


@pytest.fixture
def again(meeting, tmp_path):
    """The meeting, with a copy of its finished work."""
    return *meeting[:2], shutil.copytree(meeting[2], tmp_path / "out")


def test_speakers_are_named_the_guest_is_not_and_every_frame_has_a_box(again):
    result, tracks = train(*again)
    assert names(tracks) == [FIRST, SECOND, None]
    assert "Not clearly seen speaking: Speaker Unseen" in result.stdout
    for track in tracks:
        assert track.keys() == {"video", "name", "probability", "boxes"}
        assert [box[0] for box in track["boxes"]] == [round(at / FPS, 3) for at in range(375)]


def test_the_daemon_names_the_enrolled_people_in_other_clips_until_undone(again, data, tmp_path):
    clips = [data / "grid" / name for name in ("s1/4.mp4", "s30/3.mp4", "s34/1.mp4")]
    with Site(tmp_path / "site", clips) as site:
        done = site.run("train", again[0], "--subtitles", again[1], "--out", again[2], "--enroll")
        assert done.returncode == 0, done.stderr
        site.start()
        site.await_seat(1, FIRST)
        site.await_seat(2, SECOND)
        site.await_seat(3, None, state="unknown")
        assert site.run(*re.search(r"seatwise (people undo \S+)", done.stdout)[1].split()).stdout
    with opened(site.config) as (_, gallery):
        assert gallery.people() == []


def test_enrolling_matches_known_people_and_refuses_a_clash(again, data, tmp_path):
    with Site(tmp_path / "site") as site:
        config = ["-c", str(site.config)]

    def enrol(path, name):
        CliRunner().invoke(app, ["enroll", str(data / "grid" / path), "--name", name, *config])

    def counts():
        with opened(site.config) as (_, gallery):
            return {person.name: len(gallery.samples(person.id)) for person in gallery.people()}

    enrol("s1/5.mp4", "EXAMPLE, Åsa")
    enrol("s2/1.mp4", SECOND)
    before = counts()
    result, _ = train(*again, "--enroll", *config)
    assert result.exit_code == 1 and "this name with another face" in result.stderr
    after = counts()
    assert after.keys() == before.keys() and after[SECOND] == before[SECOND]
    assert after["EXAMPLE, Åsa"] > before["EXAMPLE, Åsa"]

    enrol("s30/4.mp4", "Someone Else")
    assert "knows this face as Someone Else" in train(*again, "--enroll", *config)[0].stderr
    assert train(*again, "--enroll", "--skip", "other sample", *config)[0].exit_code == 0
    assert counts()["EXAMPLE, Åsa"] == after["EXAMPLE, Åsa"]


@pytest.mark.parametrize(
    ("label", "message"),
    [
        ("SPEAKER_04", "not a person's name"),
        ("Speaker A", "not a person's name"),
        ("+1 555 0100", "not a person's name"),
        ("Conference Room 2", "not a person's name"),
        ("Placeholder, First", "has declined"),
        ("FIRST", "may be First Placeholder"),
    ],
)
def test_labels_and_people_who_declined_are_not_enrolled(again, tmp_path, label, message):
    with Site(tmp_path / "site") as site, opened(site.config) as (_, gallery):
        gallery.save(Person("First Placeholder", declined=True))
        (log := tmp_path / "log.csv").write_text(f"name;start;end\n{label};0;3\n{label};9;12\n")
        result, _ = train(again[0], log, again[2], "--enroll", "-c", site.config)
        assert result.exit_code == 1 and message in result.stderr
        assert len(gallery.people()) == 1 and not gallery.sample_counts()


def test_the_gallery_names_a_silent_guest_and_enrols_nothing_more_of_them(again, data, tmp_path):
    with Site(tmp_path / "site") as site:
        site.run("enroll", data / "grid" / "s34" / "1.mp4", "--name", "Silent Guest")
    result, tracks = train(*again, "--enroll", "-c", site.config)
    assert names(tracks) == [FIRST, SECOND, "Silent Guest"]
    assert "Known to the gallery: Silent Guest" in result.stdout
    assert "Enrolled Silent" not in result.stdout


def test_transport_streams_that_were_joined_keep_their_speakers(talks, tmp_path):
    frames, cues = speaker_view([(FIRST, talks("s1")), (SECOND, talks("s30"))])
    halves = frames[: len(frames) // 2], frames[len(frames) // 2 :]
    parts = (write_video(tmp_path / "part.ts", half).read_bytes() for half in halves)
    (video := tmp_path / "joined.ts").write_bytes(b"".join(parts))
    result, tracks = train(video, write_srt(tmp_path / "v.srt", cues), tmp_path / "out")
    assert names(tracks) == [FIRST, SECOND] and "cut short" not in result.stderr


def test_a_folder_of_other_files_is_left_as_it_is(meeting, tmp_path):
    (tmp_path / "minutes.txt").touch()
    tmp_path.chmod(0o755)
    with pytest.raises(SeatwiseError, match="holds other files"):
        train(*meeting[:2], tmp_path)
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o755


def test_the_report_is_private_and_shows_names_as_text(again, tmp_path):
    log = tmp_path / "log.csv"
    log.write_text("name,start,end\n<script>x</script>,0,3\nB,3,6\n<script>x</script>,9,12\n")
    again[2].chmod(0o755)
    train(again[0], log, again[2])
    page = (again[2] / "report.html").read_text()
    assert "&lt;script&gt;x" in page and "<script" not in page
    assert page.count("data:image/jpeg") > 3
    assert stat.S_IMODE(again[2].stat().st_mode) == 0o700


def test_the_annotated_video_blurs_only_the_unnamed(again):
    _, tracks = train(*again, "--annotate")
    paths = again[0], again[2] / "annotated-1-m.mp4"
    source, drawn = ([p.view().image for _, p in read_clip(path, 5.0)] for path in paths)
    assert len(drawn) == 3
    for track in tracks:
        _, x, y, width, height = track["boxes"][5 * FPS]
        face = np.s_[y + 5 : y + height - 5, x + 5 : x + width - 5]
        before, after = (
            cv2.Laplacian(cv2.blur(images[1][face], (3, 3)), cv2.CV_32F).std()
            for images in (source, drawn)
        )
        assert after > 0.7 * before if track["name"] else after < 0.4 * before


def test_an_interrupted_run_goes_on_from_where_it_stopped(meeting, tmp_path, monkeypatch):
    def interrupted(steps, *_):
        next(iter(steps))
        steps.close()
        raise KeyboardInterrupt

    recordings = [Recording(meeting[0], SpeechFiles(TextFile.at(meeting[1])))]
    with pytest.raises(KeyboardInterrupt), trained(recordings, tmp_path, Method(), interrupted):
        pass
    starts_s, pieces = [], VideoTracker.pieces
    monkeypatch.setattr(
        VideoTracker, "pieces", lambda t, s: starts_s.append(s.times_s[0]) or pieces(t, s)
    )
    train(*meeting[:2], tmp_path)
    assert min(starts_s) > 0
    assert (tmp_path / "tracks.jsonl").read_text() == (meeting[2] / "tracks.jsonl").read_text()


def test_a_name_learnt_in_one_video_is_given_in_another(again, talks, tmp_path):
    frames, cues = speaker_view([(None, talks("s30", 2)), ("Speaker C", talks("s2", 2))])
    second = write_video(tmp_path / "2.mp4", frames)
    _, tracks = train(*again, second, "--subtitles", write_srt(tmp_path / "2.srt", cues))
    assert names([t for t in tracks if t["video"] == str(second)]) == [SECOND, "Speaker C"]


@pytest.mark.parametrize("engine", ["neural", "classic"])
def test_look_alikes_who_speak_in_turn_keep_their_own_names(talks, tmp_path, engine):
    frames, cues = speaker_view([("S33", talks("s33", 3)), ("S4", talks("s4", 2))])
    files = write_video(tmp_path / "v.mp4", frames), write_srt(tmp_path / "v.srt", cues)
    assert names(train(*files, tmp_path / "out", "--engine", engine)[1]) == ["S33", "S4"]


class TestOneSpeakerWithoutSound:
    @pytest.fixture
    def run(self, tmp_path):
        subtitles = write_srt(tmp_path / "v.srt", [(0, 9, FIRST)])
        return lambda video, *options: train(video, subtitles, tmp_path / "out", *options)

    @pytest.mark.parametrize("model", ["tracks", "frames"])
    def test_a_variable_frame_rate_keeps_each_frames_own_time(self, run, talks, tmp_path, model):
        times_s = np.cumsum([0, *np.resize([0.04, 0.025, 0.09], 74)]).round(3).tolist()
        _, (track,) = run(write_video(tmp_path / "v.mkv", talks("s34"), times_s), "--model", model)
        assert track["name"] == FIRST and [box[0] for box in track["boxes"]] == times_s

    def test_rotation_metadata_gives_boxes_in_the_upright_picture(self, run, talks, tmp_path):
        sideways = [cv2.rotate(image, cv2.ROTATE_90_CLOCKWISE) for image in talks("s34")]
        _, (track,) = run(write_video(tmp_path / "v.mp4", sideways, rotation=90))
        _, x, y, width, height = track["boxes"][0]
        assert track["name"] == FIRST and height > width
        assert (x + width / 2, y + height / 2) == pytest.approx((165, 140), abs=25)

    def test_no_faces_give_no_tracks_and_say_so(self, run, tmp_path):
        grey = [np.full((*TILE, 3), 90, np.uint8)] * 30
        result, tracks = run(write_video(tmp_path / "v.mp4", grey), "--annotate")
        assert (result.exit_code, tracks) == (0, []) and "No faces were found" in result.stderr

    @pytest.mark.parametrize(
        ("name", "options"), [("v.mp4", {"movflags": "faststart"}), ("v.mkv", {})]
    )
    def test_a_truncated_file_is_used_as_far_as_it_goes(self, run, talks, tmp_path, name, options):
        video = write_video(tmp_path / name, talks("s34") * 2, **options)
        video.write_bytes(video.read_bytes()[: video.stat().st_size // 2])
        result, tracks = run(video)
        assert "cut short" in result.stderr and set(names(tracks)) == {FIRST}

    def test_a_file_that_lost_its_index_is_refused(self, run, talks, tmp_path):
        video = write_video(tmp_path / "v.mp4", talks("s34"))
        video.write_bytes(video.read_bytes()[:20_000])
        with pytest.raises(SeatwiseError, match=r"v\.mp4: it is damaged"):
            run(video)
        assert not (tmp_path / "out").exists()


def test_mistakes_in_the_command_are_refused_before_any_work(meeting, tmp_path):
    with pytest.raises(SeatwiseError, match="Repeat --subtitles once for each video"):
        train(*meeting[:2], tmp_path / "out", "other.mp4")
    with pytest.raises(SeatwiseError, match="falls in the 15 s"):
        train(meeting[0], write_srt(tmp_path / "late.srt", [(900, 905, "AA")]), tmp_path / "out")
    assert not (tmp_path / "out").exists()
