"""The neural engine against OpenCV's reference, and its model files."""

import shutil
from contextlib import closing

import cv2
import numpy as np
import pytest

from benchmarks.capacity.baselines import opencv_sface
from seatwise.domain.picture import ArrayPicture, Box, to_jpeg
from seatwise.enrolment.photos import portrait_of
from seatwise.tools.demo.meeting import Unit
from seatwise.vision import models as model_files
from seatwise.vision.faces import Face, choose
from seatwise.vision.models import SFACE, YUNET, ModelsMissing
from seatwise.vision.portrait import describe_crop, find_portrait
from tests.cards import camera_on, next_picture
from tests.rtsp import Publisher, encode, rtsp_server


@pytest.fixture(scope="module")
def photo(data):
    return cv2.imread(str(data / "london" / "001" / "neutral.jpg"))[:672, :672].copy()


def test_both_graphs_agree_with_opencv(neural, models, photo):
    image = cv2.resize(photo, (192, 192), interpolation=cv2.INTER_AREA)
    (expected,) = cv2.FaceDetectorYN.create(str(models / YUNET.file), "", (192, 192)).detect(image)[
        1
    ]
    (face,) = neural.detector.detect(ArrayPicture(image).view(), 0.9)
    box = face.box
    found = [box.x, box.y, box.width, box.height, *face.landmarks.ravel(), face.score]
    np.testing.assert_allclose(found, expected, atol=0.02)

    reference = opencv_sface()
    vector = reference.feature(reference.alignCrop(image, expected))[0]
    assert neural.features.describe(ArrayPicture(image), face) @ vector > 0.999 * np.linalg.norm(
        vector
    )


def test_one_picture_gives_one_vector_by_upload_crop_rtsp_and_zeromq(neural, photo, tool, tmp_path):
    jpeg = to_jpeg(photo, 95)
    sample = portrait_of(neural, jpeg).sample(neural, "")
    vectors = [describe_crop(neural, sample.crop)]
    with (
        rtsp_server(tmp_path, tool("mediamtx")) as address,
        Publisher(f"rtsp://{address}/a", encode(tmp_path / "a.mkv", [photo] * 25)) as publisher,
        closing(Unit(lambda _: jpeg)) as unit,
    ):
        for source in (publisher.url, unit.address):
            with camera_on(source) as camera:
                vectors.append(find_portrait(neural, next_picture(camera)).vector(neural))
    assert min(np.stack(vectors) @ sample.vector) > 0.96
    swapped = find_portrait(neural, ArrayPicture(photo[:, :, ::-1].copy())).vector(neural)
    assert swapped @ sample.vector < 0.96, "the limit must catch RGB for BGR"


def test_the_sitter_is_the_clearly_largest_or_else_the_clearly_central_face():
    def face(x, size):
        return Face(Box(x - size / 2, 200 - size / 2, size, size), 1)

    bounds, large, central = Box(0, 0, 800, 400), face(150, 160), face(400, 100)
    assert choose([central, large], bounds) is large
    assert choose([face(150, 120), central], bounds) is central
    assert choose([face(250, 100), face(560, 110)], bounds) is None
    assert choose([], bounds) is None


def test_a_damaged_model_is_refused(models, tmp_path, monkeypatch):
    (tmp_path / YUNET.file).write_bytes((models / YUNET.file).read_bytes()[:-1])
    monkeypatch.setenv("SEATWISE_MODELS", str(tmp_path))
    with pytest.raises(ModelsMissing, match="damaged"):
        model_files.locate(YUNET)


def test_a_damaged_or_unwritable_cache_does_no_harm(models, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    model_files.open_session(YUNET)
    (cached,) = (tmp_path / "cache").rglob("*.onnx")
    cached.write_bytes(b"cut short")
    assert model_files.open_session(YUNET).get_outputs()[0].name == "anchors"
    shutil.rmtree(tmp_path / "cache")
    (tmp_path / "cache").touch()
    assert model_files.open_session(YUNET).get_outputs()[0].name == "anchors"


def test_a_gpu_provider_is_preferred_where_it_is_installed():
    cpu, cuda, tensorrt = (f"{name}ExecutionProvider" for name in ("CPU", "CUDA", "Tensorrt"))
    available = ["AzureExecutionProvider", cpu, cuda, tensorrt]
    assert model_files.choose_providers(SFACE, available) == [tensorrt, cuda, cpu]
    assert model_files.choose_providers(YUNET, available) == [cuda, cpu]
    assert model_files.choose_providers(SFACE, available[:2]) == [cpu]
