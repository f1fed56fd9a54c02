"""Keeps the video packets since the last keyframe, and decodes as few as a look needs."""

import threading
from collections import deque
from dataclasses import dataclass
from typing import cast

import av
from av.video.codeccontext import VideoCodecContext
from av.video.frame import PictureType
from av.video.stream import VideoStream

from seatwise.capture.buffers import Frame, PacketCue
from seatwise.capture.display import pixel_shape_of
from seatwise.capture.pictures import MAX_PIXELS, VideoPicture

RECENT_PACKETS = 50
OVER_RECENT = 1.5
OF_KEYFRAME = 0.3
KEYFRAME_STIR = 1.35
MAX_BYTES = 32_000_000
MAX_PACKETS = 4000
"""Past either bound everything held is dropped, and holding starts again at a keyframe."""
MAX_GRADUAL_PACKETS = 250
REORDER_PACKETS = 3
"""With B-frames, a picture leaves the decoder up to this many packets late."""
FOLLOW_UNDER_S = 0.2
"""Looks that need pictures newer than this come often, so the decoder is kept open for them."""
LONG_GOP_S = 2.5


class PacketSizeMonitor:
    """Tells from the sizes of packets when the scene may have changed.

    A predicted picture of a new scene has nothing to predict from, so it is keyframe-sized.
    """

    def __init__(self) -> None:
        self.gop_s = 0.0
        """The time between keyframes; 0 until two have come."""
        self._recent: deque[int] = deque(maxlen=RECENT_PACKETS)
        self._key_sizes: deque[int] = deque([0], maxlen=3)
        self._key_at: float | None = None
        self._since_key = 0
        self._gop_packets = 0

    def stirred(self, size: int, keyframe: bool, now: float) -> bool:
        self._since_key += 1
        if not keyframe:
            large = size > OF_KEYFRAME * self._key_sizes[-1]
            stirred = large and size > OVER_RECENT * max(self._recent, default=size)
            self._recent.append(size)
            if self._key_at is not None and now - self._key_at > 1.5 * self.gop_s:
                self.gop_s = now - self._key_at
            return stirred

        early = self._since_key < self._gop_packets - 1  # encoders add a keyframe at a cut
        resized = all(
            not old / KEYFRAME_STIR < size < old * KEYFRAME_STIR for old in self._key_sizes
        )
        if self._key_at is not None and not early:
            self.gop_s = now - self._key_at
        self._key_sizes.append(size)
        self._key_at = now
        self._gop_packets, self._since_key = self._since_key, 0
        return early or resized


@dataclass(frozen=True, slots=True)
class _BufferedPacket:
    """One video packet, with its number and when it arrived."""

    index: int
    received_at: float
    packet: av.Packet[VideoStream]


class GopBuffer:
    """The packets of the current group of pictures (GOP), and the decoder for them."""

    def __init__(self, stream: VideoCodecContext) -> None:
        self.codec, self._extradata = stream.name, stream.extradata
        self._shape = stream.width, stream.height, stream.pix_fmt
        self._motion = PacketSizeMonitor()
        self._lock = threading.Lock()
        self._held: list[_BufferedPacket] = []
        self._bytes = 0
        self._count = 0
        self._broken = True  # nothing decodes until the next keyframe
        self._stir = -1  # the index of the last packet that showed a change
        self._cue_at = -1

        self._decoder: VideoCodecContext | None = None
        self._decoded = -1
        self._pixel_shape = 1.0
        self._shown_pts: int | None = None
        self._failures = 0  # of keyframes in a row to give a picture by themselves

    @property
    def cheap_every_s(self) -> float:
        return self._motion.gop_s

    @property
    def _gradual(self) -> bool:
        """With intra refresh a keyframe only starts a picture, so no packet can be skipped."""
        return self._failures >= 2

    def add(self, packet: av.Packet[VideoStream], now: float) -> PacketCue | None:
        index, self._count = self._count, self._count + 1
        keyframe, size = packet.is_keyframe, packet.size
        with self._lock:
            if self._motion.stirred(size, keyframe, now):
                # A keyframe is looked at anyway, and its size also drifts with rate control.
                self._stir = self._stir if keyframe else index
                if keyframe or self._cue_at < index:
                    self._cue_at = index if keyframe else index + REORDER_PACKETS
            if keyframe:
                self._broken = False
                if not self._gradual or len(self._held) > MAX_GRADUAL_PACKETS:
                    self._held, self._bytes = [], 0
            if self._bytes > MAX_BYTES or len(self._held) > MAX_PACKETS:
                self._held, self._bytes, self._broken = [], 0, True
            if self._broken:
                return None
            self._held.append(_BufferedPacket(index, now, packet))
            self._bytes += size
        return PacketCue.CHANGE if index == self._cue_at else PacketCue.CHEAP if keyframe else None

    def frame(self, now: float, max_age_s: float) -> Frame | None:
        with self._lock:
            held, stir = list(self._held), self._stir
        if not held or held[-1].index <= self._decoded:
            return None
        resumes = self._decoder is not None and held[0].index == self._decoded + 1
        keyframes = [at for at, one in enumerate(held) if one.packet.is_keyframe]
        if keyframes and not (resumes and self._gradual):
            held, self._decoder, resumes = held[keyframes[0] :], self._open(), False
            if held[0].index > self._decoded:
                self._shown_pts = None
        elif not resumes:
            return None

        keep = resumes or self._gradual or max_age_s < FOLLOW_UNDER_S
        if not keep:
            enough = (
                count
                for count, one in enumerate(held, 1)
                if one.index >= max(stir, self._decoded + 1) and now - one.received_at <= max_age_s
            )
            held = held[: next(enough, len(held))]
            keep = len(held) > 1 and self._motion.gop_s > LONG_GOP_S
        stirred = self._decoded < stir + REORDER_PACKETS * resumes
        decoded = self._decode(held, keep, resumes)
        self._decoded = held[-1].index
        if self._decoder is not None or decoded is None:
            self._release()
        if decoded is None:
            return None
        shown = None if self._gradual else self._shown_pts
        if shown is not None and (decoded.pts is None or decoded.pts <= shown):
            return None  # a B-frame from before the picture that a flush gave early
        self._shown_pts = decoded.pts
        picture = VideoPicture(decoded)
        if picture.has_gaps:
            return None
        return Frame(picture, held[-1].received_at, stirred, self._pixel_shape)

    def _decode(
        self, held: list[_BufferedPacket], keep: bool, resumes: bool
    ) -> av.VideoFrame | None:
        """The last picture of these packets, unless it or one that it builds on is damaged."""
        assert self._decoder is not None
        last, sound = None, True
        try:
            for packet in [*(one.packet for one in held), None]:
                if packet is None and keep and (last or resumes or self._gradual):
                    break
                for last in self._decoder.decode(packet):
                    whole = last.key_frame and last.pict_type == PictureType.I
                    sound = (sound or whole) and not last.is_corrupt
                    if whole and sound:
                        self._failures = 0
                keep = keep and packet is not None
        except av.FFmpegError:
            sound = False
        self._pixel_shape = pixel_shape_of(self._decoder)
        if last is None and not resumes:
            self._failures += 1
        if not (keep and sound):
            self._decoder = None
        return last if sound else None

    def _release(self) -> None:
        with self._lock:
            self._held = [one for one in self._held if one.index > self._decoded]
            self._bytes = sum(one.packet.size for one in self._held)

    def _open(self) -> VideoCodecContext:
        """A new decoder costs no more than a reset, and an idle seat then holds none."""
        decoder = cast(VideoCodecContext, av.CodecContext.create(self.codec, "r"))
        decoder.extradata = self._extradata
        width, height, pixel_format = self._shape
        if pixel_format:
            decoder.width, decoder.height, decoder.pix_fmt = width, height, pixel_format
        decoder.thread_count = 1
        decoder.options = {"max_pixels": str(MAX_PIXELS)}
        return decoder
