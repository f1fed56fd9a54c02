"""Holds the newest JPEG of a stream of them."""

from seatwise.capture.frames import Frame, PacketCue
from seatwise.capture.pictures import JpegPicture

STIR = 1.08
"""One JPEG that is this much larger or smaller than the last may show another scene."""


class JpegBuffer:
    codec = "jpeg"
    cheap_every_s = 0.0

    def __init__(self) -> None:
        self._newest: tuple[bytes, float] | None = None
        self._given: tuple[bytes, float] | None = None
        self._last: JpegPicture | None = None

    def add(self, jpeg: bytes, now: float) -> PacketCue | None:
        last = self._newest[0] if self._newest else b""
        stirred = not len(last) / STIR < len(jpeg) < len(last) * STIR
        self._newest = jpeg, now
        return PacketCue.CHANGE if stirred else None

    def frame(self, now: float, max_age_s: float) -> Frame | None:
        newest, given = self._newest, self._given
        if newest is None or newest is given:
            return None
        self._given = newest
        jpeg, received_at = newest
        if self._last is None or jpeg != self._last.jpeg:
            try:
                self._last = JpegPicture(jpeg, self._last.finest_needed if self._last else 2)
            except OSError:
                return None
        return Frame(self._last, received_at, stirred=False)
