"""What every kind of camera does."""

import os
import threading
import time
from contextlib import ExitStack, closing, suppress

import av
import cv2
import numpy as np
import pytest

from seatwise.capture.ffmpeg import DeviceCamera
from seatwise.domain.picture import Region, to_jpeg
from seatwise.tools.demo.meeting import Unit
from tests.cards import CORNER, camera_on, card, is_sound, next_picture, next_problem, number_on
from tests.harness import free_port, until
from tests.rtsp import RATE, Publisher, encode

FRAMES = 500
KINDS = ("h264", "h265", "mjpeg", "h264-b-frames", "h264-udp", "zeromq", "file", "device")


def raw_pipe():
    reading, writing = os.pipe()

    def feed():
        with suppress(BrokenPipeError), os.fdopen(writing, "wb", 0) as pipe:
            for number in range(FRAMES):
                pipe.write(cv2.cvtColor(card(number), cv2.COLOR_BGR2YUV_YUYV).tobytes())
                time.sleep(1 / RATE)

    threading.Thread(target=feed, daemon=True).start()
    options = {"pixel_format": "yuyv422", "video_size": "320x192"}
    return av.open(os.fdopen(reading, "rb", 0), format="rawvideo", options=options)


@pytest.fixture(scope="module", params=KINDS)
def source(request, tmp_path_factory):
    """A seat's keys, for a camera that shows numbered cards at `RATE`."""
    kind, path = request.param, tmp_path_factory.mktemp("cards") / "cards.mkv"
    cards = map(card, range(FRAMES))
    with ExitStack() as stack:
        if kind == "zeromq":
            unit = Unit(lambda time_s: to_jpeg(card(int(time_s * RATE) % FRAMES)), RATE)
            yield {"source": stack.enter_context(closing(unit)).address}
        elif kind == "file":
            yield {"source": encode(path, cards)}
        elif kind == "device":
            # A test cannot have a V4L2 device, so a pipe of raw YUYV pictures stands in for one.
            real_open = DeviceCamera._open
            stack.enter_context(pytest.MonkeyPatch.context()).setattr(
                DeviceCamera,
                "_open",
                lambda self: (
                    raw_pipe() if "piped" in self.config.source.address else real_open(self)
                ),
            )
            yield {"source": "/dev/video-piped"}
        else:
            url = f"rtsp://{request.getfixturevalue('server')}/{kind}"
            tuning = ":bframes=3:b-adapt=0" if "b-frames" in kind else ""
            encode(path, cards, kind.partition("-")[0], tuning=tuning)
            stack.enter_context(Publisher(url, path))
            yield {"source": url, "transport": "udp" if "udp" in kind else "tcp"}


def test_pictures_are_sound_in_order_and_fresh_after_a_pause(source):
    with camera_on(**source) as camera:
        pictures = [next_picture(camera, max_age_s) for max_age_s in (0, 0, 0.6, 0, 1.5, 0)]
        assert all(map(is_sound, pictures))
        numbers = [number_on(picture) for picture in pictures]
        assert all((after - before) % FRAMES < 200 for before, after in zip(numbers, numbers[1:]))
        time.sleep(2)
        assert (number_on(next_picture(camera)) - numbers[-1]) % FRAMES > RATE
        assert camera.problem(time.monotonic()) is None


def test_rotation_and_region_apply_and_the_thread_ends(source):
    with camera_on(**source, rotation=90) as camera:
        picture = Region(next_picture(camera), (0.5, 0, 0.5, 0.5))
    assert (picture.width, picture.height) == (96, 160)
    assert np.abs(picture.view().image[20, -20] - np.array(CORNER)).max() < 15
    until(lambda: camera._thread not in threading.enumerate())


@pytest.mark.parametrize(
    ("address", "says"),
    [
        ("rtsp://127.0.0.1:{port}/x", "refuses the connection"),
        ("tcp://127.0.0.1:{port}", "sends no"),
        ("{folder}/missing.mp4", "No such file"),
        ("{folder}/text.mp4", "not a video"),
        ("/dev/video-none", "plugged in"),
    ],
)
def test_a_camera_that_is_not_there_says_why(address, says, tmp_path):
    (tmp_path / "text.mp4").write_text("minutes of the meeting")
    with camera_on(address.format(port=free_port(), folder=tmp_path)) as camera:
        assert says in next_problem(camera)
        assert camera.frame(time.monotonic()) is None
