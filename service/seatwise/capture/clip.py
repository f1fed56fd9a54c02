"""The one reader of video files. It gives what a player shows, as fast as that decodes."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import cast

import av
from av.container import InputContainer
from av.format import Flags
from av.stream import Disposition
from av.video.stream import VideoStream

from seatwise.capture.display import VideoDisplay
from seatwise.capture.pictures import MAX_PIXELS, VideoPicture
from seatwise.domain.errors import Refused
from seatwise.domain.picture import Picture

CONTAINERS = "mov,matroska,avi,mpegts,mpeg,asf,flv,ogg,mxf,h264,hevc,yuv4mpegpipe"
"""Leaves out playlists, which would make FFmpeg open other files and addresses."""
MAX_GAP_S = 10
"""In a format that can be joined end to end, a longer gap is a join. FFmpeg's tools agree."""
RESTART_S = 0.5
"""In any format, time that goes back by more than this has started again."""
USUAL_STEP_S = 0.04


class Timeline:
    """Turns a stream's timestamps into seconds since its start, which run on across joins."""

    def __init__(self, stream: VideoStream) -> None:
        self.can_be_joined = bool(stream.container.format.flags & Flags.ts_discont.value)
        self._unit_s = float(stream.time_base or 0)
        self._last_s: float | None = None
        self._time_s, self._step_s = -USUAL_STEP_S, USUAL_STEP_S

    def seconds(self, timestamp: int | None) -> float:
        """Call it for each frame, or each packet, in turn."""
        stamp_s = None if timestamp is None else timestamp * self._unit_s
        step_s = self._step_s
        if stamp_s is not None and self._last_s is not None:
            gap_s = stamp_s - self._last_s
            if gap_s > -RESTART_S and not (self.can_be_joined and gap_s > MAX_GAP_S):
                step_s = gap_s
                self._step_s = gap_s if 0 < gap_s < RESTART_S else self._step_s
        self._last_s, self._time_s = stamp_s, self._time_s + step_s
        return self._time_s


@contextmanager
def open_clip(path: Path) -> Iterator[VideoStream]:
    """The video that a player would show. FFmpeg's errors, also later ones, become `Refused`."""
    try:
        with av.open(str(path.absolute()), options={"format_whitelist": CONTAINERS}) as container:
            stills = Disposition.attached_pic | Disposition.timed_thumbnails
            videos = [one for one in container.streams.video if not one.disposition & stills]
            if not videos:
                raise Refused("it has no picture; use a video file")
            stream = max(
                videos, key=lambda one: (Disposition.default in one.disposition, _pixels(one))
            )
            if _pixels(stream) > MAX_PIXELS:
                raise Refused("its pictures are over 16 megapixels; save it as 4K or smaller")
            yield stream
    except OSError as error:
        raise Refused(f"cannot read it ({error.strerror}); check the path") from None
    except av.FFmpegError:
        raise Refused("it is damaged, or not a video; save it again as MP4") from None


def packets_of(stream: VideoStream) -> Iterator[av.Packet[VideoStream]]:
    return cast(InputContainer, stream.container).demux(stream)


def read_clip(path: Path, every_s: float = 0.0) -> Iterator[tuple[float, Picture]]:
    """Pictures as a player shows them, at least `every_s` apart, each with its time in seconds."""
    with open_clip(path) as stream:
        timeline, display, due_s = Timeline(stream), None, 0.0
        for frame in _frames(stream):
            display = display or VideoDisplay.of(stream, frame)
            if (time_s := timeline.seconds(frame.pts)) >= due_s - 1e-3:
                due_s = time_s + every_s
                yield time_s, display.show(VideoPicture(frame))


def display_of(path: Path) -> VideoDisplay:
    with open_clip(path) as stream:
        for frame in _frames(stream):
            return VideoDisplay.of(stream, frame)
    raise Refused("it has no pictures; use another file")


def length_of(path: Path) -> float | None:
    """In seconds, if that is known. A header cannot tell it for a file that was joined."""
    with open_clip(path) as stream:
        if (timeline := Timeline(stream)).can_be_joined:
            times_s = (timeline.seconds(packet.dts) for packet in packets_of(stream))
            return max(times_s, default=None)
        if stream.duration and stream.time_base:
            return float(stream.duration * stream.time_base)
        duration = cast(InputContainer, stream.container).duration
        return duration / av.time_base if duration else None


def _frames(stream: VideoStream) -> Iterator[av.VideoFrame]:
    """As a player does, it goes on after a damaged packet, such as one that a join has cut."""
    for packet in packets_of(stream):
        with suppress(av.InvalidDataError):
            yield from packet.decode()


def _pixels(stream: VideoStream) -> int:
    codec = stream.codec_context
    return codec.width * codec.height if codec else 0
