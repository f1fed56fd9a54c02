import av
import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seatwise.capture.clip import read_clip
from seatwise.capture.pictures import JpegPicture, VideoPicture
from seatwise.domain.errors import Refused
from seatwise.domain.picture import ArrayPicture, Box, RotatedPicture, to_jpeg
from tests.cards import card, number_on

SMOOTH = cv2.resize(np.random.default_rng(0).integers(30, 225, (5, 8, 3), np.uint8), (642, 362))
boxes = st.builds(Box, *[st.floats(-100, 700)] * 2, *[st.floats(20, 500)] * 2)


@pytest.mark.parametrize("colours", ["ITU601", "ITU709"])
@pytest.mark.parametrize("layout", ["yuv420p", "yuvj420p", "yuv444p", "yuv420p10le", "nv12"])
def test_video_colours_agree_with_ffmpeg(layout, colours):
    frame = av.VideoFrame.from_ndarray(SMOOTH, "bgr24").reformat(
        format=layout, dst_colorspace=colours
    )
    frame.colorspace = 1 if colours == "ITU709" else 6
    assert cv2.absdiff(VideoPicture(frame).view().image, SMOOTH).mean() < 2


@given(boxes, st.sampled_from([0, 90, 180, 270]), st.sampled_from([16, 64, 200]))
def test_a_patch_of_any_picture_is_that_of_the_turned_array(box, rotation, side):
    expected = ArrayPicture(np.rot90(SMOOTH, -rotation // 90).copy()).patch(box, (side, side))
    frame = av.VideoFrame.from_ndarray(SMOOTH, "bgr24").reformat(format="yuv420p")
    for picture in (VideoPicture(frame), JpegPicture(to_jpeg(SMOOTH), 8)):
        assert (
            cv2.absdiff(RotatedPicture(picture, rotation).patch(box, (side, side)), expected).mean()
            < 5
        )


def test_a_phone_clip_is_turned_upright(tmp_path):
    with av.open(str(tmp_path / "phone.mp4"), "w") as container:
        stream = container.add_stream("libx264", 25, width=192, height=320)
        stream.set_display_rotation(-90)
        for number in range(30):
            frame = av.VideoFrame.from_ndarray(np.rot90(card(number)).copy(), "bgr24")
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    seen = [
        (round(t, 1), number_on(picture)) for t, picture in read_clip(tmp_path / "phone.mp4", 1)
    ]
    assert seen == [(0, 0), (1, 25)]


def test_a_playlist_is_not_followed(tmp_path):
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile other.mp4\n")
    with pytest.raises(Refused, match="not a video"):
        list(read_clip(tmp_path / "list.mp4"))
