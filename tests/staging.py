"""A composed scene: who moves where before which camera, and what each seat should show."""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np

from tests.cutouts import ABOVE, FACE_PX, SIDE, SIZE, CutOut

EMPTY, STRANGER = "empty", "unknown"
NO_NAME = "no name"
"""Either of the two above, or `identifying`."""
GRAINS = np.random.default_rng(0).integers(0, 7, (11, SIZE[1], SIZE[0], 1), np.uint8).repeat(3, 3)


@dataclass(frozen=True)
class Spot:
    """The middle of a face as shares of the picture, and its size as a share of the height."""

    x: float
    y: float
    size: float


@dataclass
class Figure:
    """A person, or with `printed` a still picture of one, on its way through the scene."""

    cut_out: CutOut
    path: list
    """`(seconds, Spot)`. It is in view from the first to the last, and glides between them."""
    printed: bool = False
    poses: list = field(default_factory=list)
    """`(from, until, pose)`, for `CutOut.at`."""
    frame: bool = False
    """Shown as a rectangle with its own background, as on a screen."""
    shake: float = 0.0
    """In faces: how far a hand moves it about."""
    phase_s: float = 0.0

    def draw(self, canvas, time_s, shift):
        if not self.path[0][0] <= time_s < self.path[-1][0]:
            return
        times = [at for at, _ in self.path]
        x, y, size = (
            np.interp(time_s, times, [getattr(spot, key) for _, spot in self.path])
            for key in ("x", "y", "size")
        )
        pose = next((pose for start, end, pose in self.poses if start <= time_s < end), "up")
        image, opacity = self.cut_out.at(self.phase_s + time_s * (not self.printed), pose)
        if self.printed or self.frame:
            opacity = np.zeros_like(opacity)
            opacity[20:-170, 70:-70] = 1
            image = cv2.rectangle(
                image.copy(), (70, 20), (image.shape[1] - 70, image.shape[0] - 170), (225,) * 3, 12
            )

        scale, middle = size * SIZE[1] / FACE_PX, (SIDE * FACE_PX, ABOVE * FACE_PX)
        sway = self.shake * size * SIZE[1] * np.sin(np.array([1.9, 1.3]) * time_s)
        matrix = cv2.getRotationMatrix2D(middle, 30 * self.shake * math.sin(time_s), scale)
        matrix[:, 2] += np.multiply((x, y), SIZE) - middle + sway + shift
        if scale < 0.7:
            image = cv2.GaussianBlur(image, (0, 0), 0.35 / scale)
        image, opacity = (
            cv2.warpAffine(one, matrix, SIZE, borderMode=cv2.BORDER_REPLICATE)
            for one in (image, opacity)
        )
        canvas[:] = cv2.blendLinear(image, canvas, opacity, 1 - opacity)


@dataclass
class Shot:
    """What one camera sees. Later figures are in front."""

    room: np.ndarray
    regions: dict
    """By seat."""
    figures: list = field(default_factory=list)
    dark: list = field(default_factory=list)
    """`(from, until, how)`: `lost`, `black` or `frozen`."""
    knock: tuple = (math.inf, (0, 0))
    """When, and by how many pixels."""

    def image(self, time_s):
        """With a sensor's noise, and through JPEG. None while the camera is lost."""
        start, how = next(((at, how) for at, end, how in self.dark if at <= time_s < end), (0, ""))
        if how == "lost":
            return None
        time_s = start if how == "frozen" else time_s
        across, down = self.knock[1] if time_s >= self.knock[0] else (0, 0)
        canvas = self.room[45 - down :, 80 - across :][: SIZE[1], : SIZE[0]].copy()
        for figure in self.figures:
            figure.draw(canvas, time_s, (across, down))
        canvas = cv2.add(canvas * (how != "black"), GRAINS[round(time_s * 25) % len(GRAINS)])
        return cv2.imdecode(cv2.imencode(".jpg", canvas, [cv2.IMWRITE_JPEG_QUALITY, 80])[1], 1)


@dataclass(frozen=True)
class Expectation:
    """From `start_s` until the seat's next expectation."""

    seat: int
    start_s: float
    shown: str
    """A person, `EMPTY`, `STRANGER` or `NO_NAME`."""
    within_s: float
    """How long after `start_s` the seat may take to show it."""
    linger_s: float
    """How long after `start_s` the name before may stay."""


@dataclass
class Scene:
    shots: list
    length_s: float = 0.0
    expected: list = field(default_factory=list)
    microphones: list = field(default_factory=list)
    """`(from, until, seat)`."""
    restarts: list = field(default_factory=list)
    """When the service starts again, with the seating of its last look."""
    strangers: set = field(default_factory=set)
    """The people who are not enrolled."""

    def expect(self, seat, start_s, shown, plain_s=None, within_s=None, linger_s=None):
        """The delays count from `plain_s`, when everyone has stopped moving."""
        delay_s = 10 if shown == EMPTY else 5
        moving_s = 0 if plain_s is None else plain_s - start_s
        within_s, linger_s = (
            within_s or delay_s,
            linger_s or within_s or (10 if shown == EMPTY else 4),
        )
        shown = STRANGER if shown in self.strangers else shown
        self.expected.append(
            Expectation(seat, start_s, shown, moving_s + within_s, moving_s + linger_s)
        )
        self.length_s = max(self.length_s, start_s + moving_s + within_s + 3)
