"""A copy of a video, without its sound, with names drawn and other faces blurred."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from pathlib import Path

import av
import cv2
import matplotlib
import numpy as np
from PIL import Image as PilImage
from PIL import ImageDraw, ImageFont

from seatwise.domain.picture import Box, Image, resize
from seatwise.trainer.output.report import replacing
from seatwise.trainer.result import Result, Video
from seatwise.trainer.tracking.tracks import VideoTrack
from seatwise.trainer.tracking.video import frames_of

TICK = Fraction(1, 90_000)
GREEN, GREY = (60, 130, 20), (150, 150, 150)
BLUR_LINGERS_S = 0.4
"""A face is on screen for a moment before it is first detected, and after it is lost."""

Shown = tuple[VideoTrack, str | None]


def write_annotated(result: Result, video: Video, path: Path, blur: bool) -> Iterator[None]:
    """Yields once for each second of video."""
    waiting: list[Shown] = [(n.track, n.name) for n in result.tracks if n.video is video]
    waiting += [(track, None) for track in video.glimpses if blur]
    waiting.sort(key=lambda shown: -shown[0].times_s[0])
    active: list[Shown] = []
    with replacing(path) as draft, av.open(str(draft.absolute()), "w", "mp4") as container:
        stream = container.add_stream("libx264", options={"preset": "veryfast", "crf": "23"})
        stream.codec_context.time_base = TICK
        size, told = None, 0
        for frame in frames_of(video.path):
            while waiting and waiting[-1][0].times_s[0] - BLUR_LINGERS_S <= frame.time_s:
                active.append(waiting.pop())
            active = [one for one in active if frame.time_s <= one[0].times_s[-1] + BLUR_LINGERS_S]
            image = frame.picture.view().image
            _draw(image, active, frame.time_s, blur)
            if size is None:  # H.264 wants even sides
                size = image.shape[1] & ~1, image.shape[0] & ~1
                stream.codec_context.width, stream.codec_context.height = size
            drawn = av.VideoFrame.from_ndarray(resize(image, size), "bgr24")
            drawn.pts, drawn.time_base = round(frame.time_s / TICK), TICK
            container.mux(stream.encode(drawn))
            yield from (None for _ in range(told, int(frame.time_s)))
            told = int(frame.time_s)
        container.mux(stream.encode())


def _draw(image: Image, faces: Sequence[Shown], time_s: float, blur: bool) -> None:
    for track, name in sorted(faces, key=lambda shown: shown[1] is not None):
        box = track.box_at(time_s)
        if blur and not name:
            face = _part(image, box.square(1.5))
            if face.size:
                coarse = cv2.resize(face, (5, 5), interpolation=cv2.INTER_AREA)
                face[:] = cv2.resize(coarse, face.shape[1::-1])
        elif track.times_s[0] <= time_s <= track.times_s[-1]:
            x, y, width, height = map(round, (box.x, box.y, box.width, box.height))
            cv2.rectangle(image, (x, y, width, height), GREEN if name else GREY, 2)
            if name:
                label = _label(name, max(len(image) // 30, 12))
                top = min(y + height, len(image) - len(label))
                place = _part(image, Box(max(x, 0), max(top, 0), label.shape[1], len(label)))
                place[:] = label[: place.shape[0], : place.shape[1]]


def _part(image: Image, box: Box) -> Image:
    left, right, top, bottom = (
        max(round(at), 0) for at in (box.x, box.x + box.width, box.y, box.y + box.height)
    )
    return image[top:bottom, left:right]


@lru_cache(maxsize=256)
def _label(name: str, size_px: int) -> Image:
    """OpenCV's own font has only ASCII."""
    font = ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf"), size_px)
    label = PilImage.new("RGB", (round(font.getlength(name)) + 8, round(size_px * 1.4)), GREEN)
    ImageDraw.Draw(label).text((4, size_px // 10), name, "white", font)
    return np.asarray(label)
