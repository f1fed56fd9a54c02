"""Finds the one face that a photo is of, and makes the crops that the gallery keeps.

The limits of size, sharpness and quality are set by judgement. `benchmarks.accuracy photos` counts
each photo that they refuse as a miss.
"""

from dataclasses import dataclass

from seatwise.domain.errors import Refused
from seatwise.domain.looks import FaceFault
from seatwise.domain.people import Sample, Vector
from seatwise.domain.picture import Box, Picture, RotatedPicture, from_jpeg, to_jpeg
from seatwise.vision.engine import Engine
from seatwise.vision.faces import CLEARLY_LARGER, Face, Quality, choose, judge
from seatwise.vision.upright import turn_needed

MIN_FACE_PX = 36
MIN_SHARPNESS = 0.245
MIN_WEIGHT = 0.1
DARK_GREY = 30
SCAN_SHARES = (1 / 7, 1 / 18, 1 / 45)
"""The smallest face of each scan, as a share of the picture. Most photos need only the first."""
CROP_PX = 224
CROP_FACES = 2.0
"""A crop's side in face sizes."""


class FaceTooSmall(Refused):
    """No face, or a small one: the same photo at a higher resolution might do."""


@dataclass(frozen=True, slots=True)
class Portrait:
    """A face that is good enough to enrol, in its picture."""

    picture: Picture
    face: Face
    quality: Quality

    def vector(self, engine: Engine) -> Vector:
        return engine.features.describe(self.picture, self.face)

    def sample(self, engine: Engine, digest: str) -> Sample:
        jpeg = crop(self.picture, self.face.box)
        return Sample(jpeg, self.quality.weight, self.vector(engine), engine.fingerprint, digest)


def find_portrait(engine: Engine, picture: Picture) -> Portrait:
    """The picture's one clear and usable subject, put upright. Raises `Refused` with the reason."""
    face = _subject(engine, picture)
    if turn := turn_needed(engine.detector, picture, face):
        face = _subject(engine, picture := RotatedPicture(picture, turn))
        if turn_needed(engine.detector, picture, face):
            raise Refused("the face is not upright; turn the photo, and save it again")
    return check(picture, face)


def _subject(engine: Engine, picture: Picture) -> Face:
    faces: list[Face] = []
    for share in SCAN_SHARES:
        smallest_px = max(picture.bounds.size * share, MIN_FACE_PX / 2)
        found = engine.detector.scan(picture, smallest_px)
        faces = [face for rough in found if (face := engine.detector.near(picture, rough.box))]
        # A face near the scan's limit may have a rival of like size just under it.
        clear = any(face.box.size > smallest_px * CLEARLY_LARGER for face in faces)
        if clear or smallest_px == MIN_FACE_PX / 2:
            break
    if not faces:
        # A face that fills the picture is found only with a margin around it.
        whole = engine.detector.near(picture, picture.bounds.square(0.9))
        if whole is None:
            raise FaceTooSmall("no face found; use an upright photo of the face from the front")
        faces = [whole]
    face = choose(faces, picture.bounds)
    if face is None:
        raise Refused("several faces of like size and none central; crop it to the one person")
    return face


def check(picture: Picture, face: Face) -> Portrait:
    """Raises `Refused`, with the reason, unless the face is good enough to enrol."""
    quality = judge(picture, face)
    match fault_of(quality):
        case None:
            return Portrait(picture, face, quality)
        case FaceFault.SMALL:
            raise FaceTooSmall(
                f"the face is too small ({quality.size_px:.0f} px, and {MIN_FACE_PX} are needed); "
                "use a closer or larger photo"
            )
        case FaceFault.TURNED:
            raise Refused(f"the face is {FaceFault.TURNED}; use a photo from the front")
        case fault:
            raise Refused(f"the face is {fault}; use a sharp, well-lit photo")


def fault_of(quality: Quality) -> FaceFault | None:
    if quality.size_px < MIN_FACE_PX:
        return FaceFault.SMALL
    if quality.sharpness < MIN_SHARPNESS:
        return FaceFault.DARK if quality.brightness < DARK_GREY else FaceFault.BLURRED
    return FaceFault.TURNED if quality.weight < MIN_WEIGHT else None


def crop(picture: Picture, box: Box) -> bytes:
    side_px = min(CROP_PX, round(box.size * CROP_FACES))
    return to_jpeg(picture.patch(box.square(CROP_FACES), (side_px, side_px)))


def describe_crop(engine: Engine, jpeg: bytes) -> Vector | None:
    """The vector of a crop that any engine made; None where this engine sees no face in it."""
    picture = from_jpeg(jpeg)
    face = engine.detector.near(picture, picture.bounds.square(1 / CROP_FACES))
    if face and (turn := turn_needed(engine.detector, picture, face)):
        picture = RotatedPicture(picture, turn)
        face = engine.detector.near(picture, picture.bounds.square(1 / CROP_FACES))
    return engine.features.describe(picture, face) if face else None
