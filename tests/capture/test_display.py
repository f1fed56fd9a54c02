"""Files and streams are read as a player shows them."""

from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from av.stream import Disposition

from seatwise.capture.clip import length_of, read_clip
from seatwise.domain.picture import to_jpeg
from tests.cards import camera_on, card, is_sound, next_picture, number_on
from tests.rtsp import Publisher, encode, rtsp_server

ONE = 1 << 16


def write(path, images, prepare=lambda container, stream: None, start=0):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", rate=25)
        stream.codec_context.height, stream.codec_context.width = images[0].shape[:2]
        prepare(container, stream)
        for index, image in enumerate(images, start):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), "bgr24")
            frame.pts = index
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def assert_shown_as_a_card(path):
    with camera_on(path) as camera:
        for picture in (next(read_clip(path))[1], next_picture(camera)):
            assert (picture.width, picture.height) == (320, 192) and is_sound(picture)


@pytest.mark.parametrize(
    ("matrix", "stored"),
    [
        ((-1, 0, 0, 1), np.fliplr),
        ((1, 0, 0, -1), np.flipud),
        ((0, 1, 1, 0), lambda image: image.transpose(1, 0, 2)),
        ((0, -1, -1, 0), lambda image: image[::-1, ::-1].transpose(1, 0, 2)),
        ((0, 1, -1, 0), np.rot90),
    ],
)
def test_the_whole_display_matrix_counts(tmp_path, matrix, stored):
    a, b, c, d = (ONE * value for value in matrix)
    whole = [a, b, 0, c, d, 0, 0, 0, 1 << 30]
    images = [stored(card(0))] * 5
    assert_shown_as_a_card(
        write(tmp_path / "v.mp4", images, lambda _, stream: stream.set_display_matrix(whole))
    )


@pytest.mark.parametrize(("size", "shape"), [((160, 192), 2), ((320, 96), Fraction(1, 2))])
def test_pixels_that_are_not_square_are_stretched(tmp_path, size, shape):
    def prepare(_, stream):
        stream.codec_context.sample_aspect_ratio = shape

    path = write(tmp_path / "v.mp4", [card(5, size)] * 5, prepare)
    picture = next(read_clip(path))[1]
    assert (picture.width, picture.height, number_on(picture)) == (320, 192, 5)


def test_so_are_those_of_a_stream(tmp_path, tool):
    path = encode(tmp_path / "v.mkv", [card(5, (160, 192))] * 25, tuning=":sar=2/1")
    with (
        rtsp_server(tmp_path, tool("mediamtx")) as address,
        Publisher(f"rtsp://{address}/a", path) as publisher,
        camera_on(publisher.url) as camera,
    ):
        picture = next_picture(camera)
    assert (picture.width, picture.height, number_on(picture)) == (320, 192, 5)


def test_cover_art_is_not_the_video(tmp_path):
    def add_cover(container, _):
        cover = container.add_stream("mjpeg")
        codec = cover.codec_context
        codec.width, codec.height, codec.pix_fmt = 640, 384, "yuvj420p"
        cover.disposition = Disposition.attached_pic
        packet = av.Packet(to_jpeg(cv2.resize(card(0, scene=1), (640, 384))))
        packet.stream, packet.pts, packet.dts = cover, 0, 0
        container.mux(packet)

    path = write(tmp_path / "v.mp4", [card(0)] * 5, add_cover)
    with av.open(str(path)) as container:
        assert len(container.streams.video) == 2
    assert_shown_as_a_card(path)


@pytest.mark.parametrize("starts", [(0, 0, 0), (9000, 0, 50_000)])
def test_time_runs_on_across_joined_transport_streams(tmp_path, starts):
    parts = [
        write(
            tmp_path / "part.ts", [card(50 * at + n) for n in range(50)], start=start
        ).read_bytes()
        for at, start in enumerate(starts)
    ]
    (path := tmp_path / "joined.ts").write_bytes(b"".join(parts))
    shown = [(round(time_s * 25), number_on(picture)) for time_s, picture in read_clip(path)]
    assert shown == [(number, number) for number in range(150)]
    assert length_of(path) == pytest.approx(6, abs=0.1)
