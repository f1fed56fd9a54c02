"""Video files, read as fast as they decode."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import av
from av.container import InputContainer

from seatwise.capture.pictures import MAX_PIXELS, RotatedPicture, VideoPicture
from seatwise.domain.errors import Refused
from seatwise.domain.picture import Picture

CONTAINERS = "mov,matroska,avi,mpegts,mpeg,asf,flv,ogg,mxf,h264,hevc,yuv4mpegpipe"
"""Leaves out playlists, which would make FFmpeg open other files and addresses."""


@contextmanager
def open_clip(path: Path) -> Iterator[InputContainer]:
    """A file with at least one video stream. FFmpeg's errors, also later ones, become `Refused`."""
    try:
        with av.open(str(path.absolute()), options={"format_whitelist": CONTAINERS}) as container:
            if not container.streams.video:
                raise Refused("it has no picture; use a video file")
            codec = container.streams.video[0].codec_context
            if codec and codec.width * codec.height > MAX_PIXELS:
                raise Refused("its pictures are over 16 megapixels; save it as 4K or smaller")
            yield container
    except OSError as error:
        raise Refused(f"cannot read it ({error.strerror}); check the path") from None
    except av.FFmpegError:
        raise Refused("it is damaged, or not a video; save it again as MP4") from None


def rotation_of(frame: av.VideoFrame) -> int:
    """Degrees clockwise that turn it upright, from the metadata that phones write."""
    return round(-frame.rotation / 90) % 4 * 90


def upright(frame: av.VideoFrame) -> Picture:
    return RotatedPicture(VideoPicture(frame), rotation_of(frame))


def read_clip(path: Path, every_s: float = 0.0) -> Iterator[tuple[float, Picture]]:
    """Upright pictures at least `every_s` apart, each with its seconds since the first."""
    with open_clip(path) as container:
        stream = container.streams.video[0]
        start_s, due_s = None, 0.0
        for index, frame in enumerate(container.decode(stream)):
            time_s = index / 25 if frame.time is None else frame.time
            start_s = time_s if start_s is None else start_s
            if time_s - start_s >= due_s - 1e-3:
                due_s = time_s - start_s + every_s
                yield time_s - start_s, upright(frame)
