"""A camera that publishes one JPEG a message."""

import time

import zmq

from seatwise.capture.buffers import JpegBuffer
from seatwise.capture.camera import SILENCE_S, Camera, CameraFault

MAX_MESSAGE_BYTES = 16_000_000
POLL_MS = 500


class ZeromqCamera(Camera):
    """A camera that is read from a ZeroMQ PUB socket."""

    # ZeroMQ reconnects by itself. A new socket is only for a peer that vanished without a word,
    # or that was cut off for an oversized message.
    longest_retry_s = 0.01

    def _receive(self) -> None:
        self.buffer = buffer = JpegBuffer()
        context: zmq.Context[zmq.Socket[bytes]] = zmq.Context.instance()
        with context.socket(zmq.SUB) as socket:
            socket.linger = 0
            socket.rcvhwm = 4
            socket.rcvtimeo = POLL_MS
            socket.maxmsgsize = MAX_MESSAGE_BYTES
            socket.reconnect_ivl_max = 1000
            socket.ipv6 = "[" in self.config.source.address
            socket.subscribe(b"")
            socket.connect(self.config.source.address)
            heard_at = time.monotonic()
            while not self._stopping:
                try:
                    part = socket.recv()
                except zmq.Again:
                    part = b""
                now = time.monotonic()
                if part.startswith(b"\xff\xd8") and not socket.getsockopt(zmq.RCVMORE):
                    heard_at = now
                    self._heard(buffer.add(part, now), now)
                elif now - heard_at > SILENCE_S:
                    raise CameraFault(
                        "sends no JPEG pictures; check that it is on, and that it is a PUB socket"
                    )
