"""The one interface to every kind of camera, with its thread and its reconnecting."""

import random
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace

from seatwise.capture.buffers import Frame, FrameBuffer, JpegBuffer, PacketCue
from seatwise.capture.display import VideoDisplay
from seatwise.config.seats import CameraConfig
from seatwise.domain.picture import RotatedPicture

SILENCE_S = 5
"""A camera that sends nothing for this long is lost."""
FIRST_RETRY_S = 0.25
STEADY_S = 2
"""After a connection has worked for this long, the wait between retries starts short again."""


class CameraFault(Exception):
    """A camera cannot be read. Its message is safe to log, and says how to fix the fault."""


class Camera(ABC):
    """One camera's connection. A subclass receives its stream."""

    longest_retry_s = 4.0

    def __init__(self, config: CameraConfig, cue: Callable[[PacketCue], None]) -> None:
        """`cue` is called on the camera's thread, and must return at once."""
        self.config = config
        self.buffer: FrameBuffer = JpegBuffer()
        self.reconnects = 0
        self.relaxed = False
        """Set it while pictures may come a fraction of a second late, if that is cheaper."""
        self._cue = cue
        self._display: VideoDisplay | None = None
        """What a file says about showing it. A stream has only its codec's pixel shape."""
        self._fault: str | None = None
        self._heard_at = time.monotonic()
        self._stopping = False
        self._wake = threading.Event()
        self._thread = threading.Thread(target=self._run, name=f"camera-{config.id}", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Returns at once. The thread closes its stream within `SILENCE_S`."""
        self._stopping = True
        self._wake.set()

    def join(self, timeout_s: float) -> None:
        self._thread.join(timeout_s)

    def retry_now(self) -> None:
        if self._fault:
            self._wake.set()

    def problem(self, now: float) -> str | None:
        """Why the camera is lost, or None."""
        if self._fault is None and now - self._heard_at > SILENCE_S:
            return f"{self.config.source} sends no pictures; check that the camera is on"
        return self._fault

    def frame(self, now: float, max_age_s: float = 0.0) -> Frame | None:
        """As `FrameBuffer.frame`, and upright. One thread at a time may call it."""
        frame = self.buffer.frame(now, max_age_s)
        if frame is None:
            return None
        shown = (self._display or VideoDisplay(frame.pixel_shape)).show(frame.picture)
        return replace(frame, picture=RotatedPicture(shown, self.config.rotation))

    @abstractmethod
    def _receive(self) -> None:
        """Connect, then fill `buffer` and call `_heard` until stopped or `CameraFault`."""

    def _heard(self, cue: PacketCue | None, now: float) -> None:
        if self._fault or now - self._heard_at > SILENCE_S:
            self._fault, cue = None, PacketCue.CHANGE
        self._heard_at = now
        if cue:
            self._cue(cue)

    def _run(self) -> None:
        retry_s = FIRST_RETRY_S
        while not self._stopping:
            started = time.monotonic()
            try:
                self._receive()
                continue
            except CameraFault as fault:
                self._fault = f"{self.config.source} {fault}"
            except Exception as error:  # its text might hold the address, and so the password
                self._fault = f"{self.config.source} failed with {type(error).__name__}"
                retry_s = Camera.longest_retry_s
            self.buffer = JpegBuffer()
            self.reconnects += 1
            self._cue(PacketCue.CHANGE)
            if self._heard_at - started > STEADY_S:
                retry_s = FIRST_RETRY_S
            if self._wake.wait(retry_s * random.uniform(0.7, 1)) and not self._stopping:
                self._wake.clear()
            retry_s = min(2 * retry_s, self.longest_retry_s)
