"""Reads a change of scene from the sizes of video packets, which costs no decoding."""

from collections import deque

RECENT_PACKETS = 50
OVER_RECENT = 1.5
OF_KEYFRAME = 0.3
KEYFRAME_STIR = 1.35


class PacketSizeMonitor:
    """A predicted picture of a new scene has nothing to predict from, so it is keyframe-sized."""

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
