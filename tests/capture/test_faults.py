"""Cameras that misbehave, on real sockets."""

import gc
import io
import threading
import time
from contextlib import closing
from urllib.parse import quote

import PIL.Image
import psutil
import pytest
import zmq

from seatwise.capture import camera as camera_module
from seatwise.capture import ffmpeg
from seatwise.capture.buffers import JpegBuffer
from seatwise.config.seats import CameraConfig, SeatConfig
from seatwise.domain.picture import to_jpeg
from seatwise.tools.demo.meeting import Unit
from tests.cards import camera_on, card, is_sound, next_picture, next_problem, number_on
from tests.harness import free_port, until
from tests.rtsp import Publisher, encode, relay, rtsp_server


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return encode(tmp_path_factory.mktemp("cards") / "cards.mkv", map(card, range(50)), gop=5)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(ffmpeg, "SILENCE_S", 1)


def test_a_password_works_as_typed_or_encoded_and_is_never_shown(tool, tmp_path, clip, caplog):
    password = "p@s#s+w&rd!"
    with (
        rtsp_server(tmp_path, tool("mediamtx"), password) as address,
        Publisher(f"rtsp://{address}/seat", clip),
    ):
        for written in (password, quote(password, safe="")):
            with camera_on(f"rtsp://viewer:{written}@{address}/seat") as camera:
                assert is_sound(next_picture(camera))
        with camera_on(f"rtsp://viewer:hunter2@{address}/seat") as camera:
            problem = next_problem(camera)
    assert "check the user and password" in problem
    assert "hunter2" not in problem + caplog.text + repr(camera.config)


def test_a_wrong_path_says_so(server):
    with camera_on(f"rtsp://{server}/nothing") as camera:
        assert "check the path" in next_problem(camera)


def test_a_camera_that_accepts_and_stays_silent_is_lost_and_retried(impatient):
    with relay() as (address, _, accepted), camera_on(f"rtsp://u:hunter2@{address}/") as camera:
        assert "hunter2" not in next_problem(camera)
        until(lambda: len(accepted) >= 2)


def test_a_camera_that_falls_silent_is_lost_and_comes_back(impatient, server, clip):
    with (
        Publisher(f"rtsp://{server}/silent", clip),
        relay(server) as (address, flowing, _),
        camera_on(f"rtsp://{address}/silent") as camera,
    ):
        next_picture(camera)
        flowing.clear()
        next_problem(camera)
        flowing.set()
        until(lambda: camera.problem(time.monotonic()) is None)
        assert is_sound(next_picture(camera))


def test_retries_back_off():
    times = []
    with camera_on(f"rtsp://127.0.0.1:{free_port()}/", lambda _: times.append(time.monotonic())):
        until(lambda: len(times) >= 5)
    assert times[4] - times[0] > 0.7 * (0.25 + 0.5 + 1 + 2)


def test_a_relaxed_camera_keeps_up(server, tmp_path):
    clip = encode(tmp_path / "long.mkv", map(card, range(500)))
    with (
        Publisher(f"rtsp://{server}/relaxed", clip) as publisher,
        camera_on(publisher.url) as camera,
    ):
        camera.relaxed = True
        time.sleep(5)
        sent = (time.monotonic() - publisher.started_at[clip]) * 25
        until(lambda: number_on(next_picture(camera)) >= sent, 3)


def usage():
    gc.collect()
    process = psutil.Process()
    return process.memory_info().rss, threading.active_count(), process.num_fds()


def assert_flat(before):
    until(lambda: usage()[1] <= before[1] and usage()[2] <= before[2] + 2, what="the clean-up")
    assert usage()[0] - before[0] < 40e6


def test_a_hundred_starts_and_stops_on_a_stalled_stream_leave_nothing(impatient):
    before = usage()
    with relay() as (address, _, accepted):
        seat = SeatConfig.model_validate({"id": 1, "source": f"rtsp://{address}/"})
        for count in range(1, 101):
            camera = ffmpeg.RtspCamera(CameraConfig((seat,)), lambda _: None)
            camera.start()
            while len(accepted) < count:
                time.sleep(0.001)
            camera.stop()
    assert_flat(before)


def test_five_hundred_reconnects_leave_nothing(server, clip, monkeypatch):
    def one_packet(self, container):
        yield next(container.demux(video=0))

    monkeypatch.setattr(camera_module, "FIRST_RETRY_S", 0)
    monkeypatch.setattr(ffmpeg.RtspCamera, "_in_bursts", one_packet)
    with Publisher(f"rtsp://{server}/again", clip) as publisher:

        def reconnect(times):
            with (
                camera_on(publisher.url) as a,
                camera_on(publisher.url) as b,
                camera_on(publisher.url) as c,
                camera_on(publisher.url) as d,
            ):
                until(lambda: sum(one.reconnects for one in (a, b, c, d)) >= times, 150)

        reconnect(20)
        before = usage()
        reconnect(500)
        assert_flat(before)


def test_the_last_part_of_a_multipart_message_is_the_picture():
    with zmq.Context.instance().socket(zmq.PUB) as publisher:
        port = publisher.bind_to_random_port("tcp://127.0.0.1")
        with camera_on(f"tcp://127.0.0.1:{port}") as camera:

            def send_and_look():
                publisher.send_multipart([b'{"msg": "unit"}', to_jpeg(card(7))])
                return camera.frame(time.monotonic())

            assert number_on(until(send_and_look).picture) == 7


def test_a_zeromq_camera_recovers_from_an_oversized_message():
    messages = [b"\xff\xd8" + bytes(17_000_000)] * 3

    def shoot(time_s):
        return (
            messages.pop() if messages and time_s > 0.5 else None if messages else to_jpeg(card(1))
        )

    with closing(Unit(shoot)) as unit, camera_on(unit.address) as camera:
        assert number_on(next_picture(camera)) == 1


def test_garbage_cut_and_huge_jpegs_give_no_picture():
    huge, jpeg = io.BytesIO(), to_jpeg(card(1))
    PIL.Image.new("L", (5000, 5000)).save(huge, "JPEG")
    stills = JpegBuffer()
    for bad in (b"\xff\xd8garbage", jpeg[: len(jpeg) // 2], jpeg[:200], huge.getvalue()):
        stills.add(bad, 0)
        assert stills.frame(0, 0) is None
    stills.add(jpeg, 0)
    assert is_sound(stills.frame(0, 0).picture)
