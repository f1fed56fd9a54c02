"""The cameras that FFmpeg reads: RTSP, V4L2 devices and video files."""

import math
import time
from collections.abc import Iterator
from pathlib import Path

import av
from av.container import InputContainer
from av.video.stream import VideoStream

from seatwise.capture.buffers import JpegBuffer
from seatwise.capture.camera import SILENCE_S, Camera, CameraFault
from seatwise.capture.clip import Timeline, display_of, open_clip, packets_of
from seatwise.capture.gop_buffer import GopBuffer
from seatwise.domain.errors import Refused

NAP_S = 0.22
WAITED_S = 0.008
CLOCK_DRIFT_S = 0.0001
"""For each packet: how fast a camera's clock may fall behind ours."""

RTSP_ADVICE: dict[type[Exception], str] = {
    av.error.HTTPUnauthorizedError: (
        "refuses the login; check the user and password, and write a % in them as %25"
    ),
    av.error.HTTPForbiddenError: "refuses this user; check the camera's permissions",
    av.error.HTTPNotFoundError: "has no stream at that path; check the path",
    av.error.ConnectionRefusedError: "refuses the connection; check the port, and that RTSP is on",
    av.error.TimeoutError: "does not answer; check the address, the cable and the power",
    av.error.InvalidDataError: "gives no RTSP answer; check the port, and restart the camera",
}


class _Demuxing(Camera):
    """A camera whose packets come from an FFmpeg container."""

    def _hold(self, stream: VideoStream, packets: Iterator[av.Packet[VideoStream]]) -> None:
        codec = stream.codec_context
        if codec is None:
            raise CameraFault("sends a format that cannot be decoded; set it to H.264")
        self.buffer = buffer = JpegBuffer() if codec.name == "mjpeg" else GopBuffer(codec)
        for packet in packets:
            if self._stopping:
                return
            if packet.size:
                now = time.monotonic()
                if isinstance(buffer, JpegBuffer):
                    self._heard(buffer.add(bytes(packet), now), now)
                else:
                    self._heard(buffer.add(packet, now), now)


class RtspCamera(_Demuxing):
    """A network camera that speaks RTSP."""

    def _receive(self) -> None:
        options = {
            "rtsp_transport": self.config.transport,
            "allowed_media_types": "video",
            # FFmpeg's own time limit: PyAV's calls back into Python at every read.
            "timeout": str(SILENCE_S * 1_000_000),
            # The stream describes itself, so probing would only delay the first look.
            "probesize": "32",
            "fpsprobesize": "0",
            "skip_frame": "all",
        }
        try:
            with av.open(self.config.source.address, options=options) as container:
                if not container.streams.video:
                    raise CameraFault("has no video; check the path")
                self._hold(container.streams.video[0], self._in_bursts(container))
        except av.FFmpegError as error:
            general = f"cannot be read ({error.strerror}); check the address and the network"
            raise CameraFault(RTSP_ADVICE.get(type(error), general)) from None
        raise CameraFault("ended the stream; check that the camera is on")

    def _in_bursts(self, container: InputContainer) -> Iterator[av.Packet[VideoStream]]:
        """Waking for every packet costs more than reading it, so a relaxed camera naps.

        It naps only when it has caught up: the read had to wait, and the packet is no later
        against its timestamp than packets usually are.
        """
        asked_at, least_lag_s = time.monotonic(), math.inf
        for packet in container.demux(video=0):
            now = time.monotonic()
            lag_s = now - (_seconds(packet) or -math.inf)
            least_lag_s = min(least_lag_s + CLOCK_DRIFT_S, lag_s)
            yield packet
            # Over UDP a nap could overflow the socket's buffer.
            if (
                self.relaxed
                and self.config.transport == "tcp"
                and now - asked_at > WAITED_S
                and lag_s - least_lag_s < NAP_S / 2
            ):
                time.sleep(NAP_S)
            asked_at = time.monotonic()


class DeviceCamera(_Demuxing):
    """A V4L2 device, such as a USB camera."""

    def _receive(self) -> None:
        try:
            with self._open() as container:
                self._hold(container.streams.video[0], container.demux(video=0))
        except av.FFmpegError as error:
            raise CameraFault(
                f"cannot be read ({error.strerror}); check that it is plugged in and free, and "
                "that this user is in the group video"
            ) from None
        raise CameraFault("stopped; check that it is plugged in")

    def _open(self) -> InputContainer:
        """Asks for 720p MJPEG, which spares the USB bus, and else takes what the device gives."""
        wanted = {"input_format": "mjpeg", "video_size": "1280x720"}
        try:
            return av.open(self.config.source.address, "r", format="v4l2", options=wanted)
        except av.FFmpegError:
            return av.open(self.config.source.address, "r", format="v4l2")


class FileCamera(_Demuxing):
    """A video file as a camera. It plays a video at its own pace, over and over."""

    def _receive(self) -> None:
        path = Path(self.config.source.address)
        try:
            self._display = display_of(path)
            with open_clip(path) as stream:
                self._hold(stream, self._paced(stream))
        except Refused as refusal:
            raise CameraFault(f"cannot be played: {refusal}") from None

    def _paced(self, stream: VideoStream) -> Iterator[av.Packet[VideoStream]]:
        timeline, due, previous_s = Timeline(stream), time.monotonic(), 0.0
        for packet in packets_of(stream):
            time_s = timeline.seconds(packet.dts)
            due, previous_s = due + min(max(time_s - previous_s, 0.001), 2), time_s
            time.sleep(max(due - time.monotonic(), 0))
            yield packet


def _seconds(packet: av.Packet[VideoStream]) -> float | None:
    base = packet.time_base
    return (
        None if packet.dts is None or not base else packet.dts * base.numerator / base.denominator
    )
