"""Cameras that repeat one picture, through the real decoders and a seat's real code."""

import itertools

import cv2
import pytest

from seatwise.capture.buffers import JpegBuffer
from seatwise.capture.clip import read_clip
from seatwise.capture.pictures import JpegPicture
from seatwise.config.file import Config
from seatwise.domain.picture import ArrayPicture, to_jpeg
from seatwise.live.replay import replay
from seatwise.tools.evaluation.trials import classifier_of
from seatwise.vision.appearance import Scene
from seatwise.vision.freezing import CODING_LEVELS
from seatwise.vision.observer import LookTools
from seatwise.vision.portrait import find_portrait
from tests.rtsp import RATE, encode
from tests.scenes import emptied, fitted, frames_of, with_noise


@pytest.fixture(scope="module")
def talking(data):
    return [fitted(image, (640, 360)) for image in frames_of(data / "seated/p45/1.mp4", 0, 3)]


@pytest.fixture
def play(neural, talking):
    vector = find_portrait(neural, ArrayPicture(talking[-1])).vector(neural)

    def play(pictures, check=True):
        config = Config(recognition={"picture_check": check})
        classifier = classifier_of(neural.fingerprint, config.recognition, {"a": [vector]})
        return dict(replay(pictures, LookTools(neural, picture_check=check), classifier, config))

    return play


def as_jpegs(images):
    stills = JpegBuffer()
    for index, image in enumerate(itertools.islice(images, 0, None, 5)):
        stills.add(to_jpeg(cv2.resize(image, (1280, 720))), index / 5)
        yield index / 5, stills.frame(index / 5, 0).picture


def under_a_clock(images):
    for index, image in enumerate(images):
        text = f"2027-01-04 09:00:{index // RATE:02}"
        yield cv2.putText(image.copy(), text, (10, 25), 0, 0.6, (255, 255, 255), 2)


def assert_frozen_with_its_sitter(records):
    early, late = (record for at, record in records.items() if round(at, 2) in (38, 50))
    assert (early.camera, late.camera, late.person_id) == ("frozen", "frozen", "a")
    assert early.verified_at == late.verified_at


def test_a_jpeg_camera_that_repeats_one_picture_is_frozen(play, talking):
    assert_frozen_with_its_sitter(play(as_jpegs(talking + talking[-1:] * 48 * RATE)))


@pytest.mark.parametrize("check", [True, False])
def test_h264_that_is_frozen_under_a_ticking_clock_is_frozen(play, talking, tmp_path, check):
    images = under_a_clock(talking + talking[-1:] * 48 * RATE)
    clip = encode(tmp_path / "frozen.mkv", images, bitrate=600_000)
    assert_frozen_with_its_sitter(play(read_clip(clip, 0.2), check))


@pytest.mark.parametrize("shows", ["nobody", "a poster"])
def test_a_still_room_before_a_working_camera_is_not_frozen(play, neural, talking, tmp_path, shows):
    image = talking[0] if shows == "a poster" else emptied(neural, talking[0])
    images = under_a_clock(with_noise([image] * 36 * RATE))
    records = play(read_clip(encode(tmp_path / "still.mkv", images, bitrate=600_000), 0.2))
    assert {record.camera for record in records.values()} == {"ok"}
    assert records[max(records)].state == "empty"


def test_a_jacket_in_h264_does_not_seem_to_move(play, neural, talking, tmp_path):
    jacket = talking[-1].copy()
    jacket[:200] = emptied(neural, talking[0])[:200]
    clip = encode(
        tmp_path / "jacket.mkv", with_noise(talking + [jacket] * 55 * RATE), bitrate=600_000
    )
    records = play(read_clip(clip, 0.2))
    assert records[max(records)].state == "empty"


def test_a_cut_of_a_jpeg_does_not_depend_on_earlier_cuts(talking):
    jpeg = to_jpeg(cv2.resize(talking[0], (1280, 720)))
    fine, coarse = (Scene(JpegPicture(jpeg, reduction)) for reduction in (1, 8))
    assert not fine.differing(coarse, CODING_LEVELS).any()
