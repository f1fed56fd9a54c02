"""What a camera keeps between looks, and the frame that it gives to a look."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

from seatwise.capture.pictures import JpegPicture
from seatwise.domain.picture import Picture

STIR = 1.08
"""One JPEG that is this much larger or smaller than the last may show another scene."""


@dataclass(frozen=True, slots=True)
class Frame:
    """A decoded picture, with when it arrived."""

    picture: Picture
    received_at: float
    """On the monotonic clock."""
    stirred: bool
    """True if a packet since the previous frame was large enough to be a new scene."""
    pixel_shape: float = 1.0
    """A pixel's width over its height, as the codec states it."""


class PacketCue(Enum):
    """Why this is a good moment to look."""

    CHEAP = auto()
    """A picture has come that decodes by itself."""
    CHANGE = auto()
    """The scene seems to have changed, or the camera has come or gone."""


class FrameBuffer(Protocol):
    """Keeps compressed pictures. One thread adds to it while another takes from it."""

    codec: str

    @property
    def cheap_every_s(self) -> float:
        """The time between pictures that decode by themselves."""

    def frame(self, now: float, max_age_s: float) -> Frame | None:
        """A picture newer than the last one given, or None if there is no undamaged one.

        It is the newest, or a cheaper one that is at most `max_age_s` old.
        """


class JpegBuffer:
    """Keeps only the newest JPEG of a stream, and decodes it when a look asks."""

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
