"""What a camera holds between looks, and what it gives to one."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

from seatwise.domain.picture import Picture


@dataclass(frozen=True, slots=True)
class Frame:
    picture: Picture
    received_at: float
    """On the monotonic clock."""
    stirred: bool
    """A video packet since the frame before this one was large enough for a new scene."""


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
        """A picture newer than the last one given, or None if there is no sound one.

        It is the newest, or a cheaper one that is at most `max_age_s` old.
        """
