"""Picks the kind of camera for a source."""

from collections.abc import Callable

from seatwise.capture.buffers import PacketCue
from seatwise.capture.camera import Camera
from seatwise.capture.ffmpeg import DeviceCamera, FileCamera, RtspCamera
from seatwise.capture.zeromq import ZeromqCamera
from seatwise.config.seats import CameraConfig

KINDS: dict[str, Callable[[CameraConfig, Callable[[PacketCue], None]], Camera]] = {
    "rtsp": RtspCamera,
    "zeromq": ZeromqCamera,
    "device": DeviceCamera,
    "file": FileCamera,
}


def make_camera(config: CameraConfig, cue: Callable[[PacketCue], None] = lambda _: None) -> Camera:
    """Not started yet."""
    return KINDS[config.source.kind](config, cue)
