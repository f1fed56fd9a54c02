"""An engine is a detector and a kind of features. Everything after it is shared."""

from dataclasses import dataclass
from typing import Protocol

from seatwise.config.recognition import EngineName, RecognitionConfig
from seatwise.domain.people import Vector
from seatwise.domain.picture import Box, Picture
from seatwise.vision.classic_features import Gradients, Pixels
from seatwise.vision.faces import Face
from seatwise.vision.haar import Haar
from seatwise.vision.neural import SFace, YuNet


class Detector(Protocol):
    """Finds faces in a picture."""

    face_share: float
    """How much of its box's size a face fills, so that all engines measure faces alike."""
    score_noise: float
    """By how much its score for a wrong find can exceed that for the true face."""

    def scan(self, picture: Picture, smallest_px: float, area: Box | None = None) -> list[Face]:
        """Roughly, every face down to about that size, in the area or else the whole picture."""

    def near(self, picture: Picture, box: Box) -> Face | None:
        """Precisely, the face of about the box's size and place. Far cheaper than a scan."""


class Features(Protocol):
    """Turns a face into a vector."""

    @property
    def fingerprint(self) -> str:
        """Changes whenever vectors stop being comparable with earlier ones."""

    def describe(self, picture: Picture, face: Face) -> Vector:
        """The vector of a face that `Detector.near` found."""


@dataclass(frozen=True, slots=True)
class Engine:
    """A face detector together with a kind of features. Any number of threads may share one."""

    detector: Detector
    features: Features

    @property
    def fingerprint(self) -> str:
        return self.features.fingerprint


def load_engine(name: EngineName, settings: RecognitionConfig | None = None) -> Engine:
    if name == "neural":
        return Engine(YuNet(), SFace())
    pixels = settings is not None and settings.features == "pixels"
    return Engine(Haar(), Pixels() if pixels else Gradients())
