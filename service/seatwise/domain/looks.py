"""What passes between the cameras and the room. A cluster splits the work here."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum

from seatwise.domain.people import Vector


class CameraHealth(StrEnum):
    """Whether a camera gives a picture that can be used."""

    OK = "ok"
    LOST = "lost"
    FROZEN = "frozen"
    COVERED = "covered"


class FaceFault(StrEnum):
    """Why a face is not good enough to enrol."""

    SMALL = "too small"
    DARK = "too dark"
    BLURRED = "blurred"
    TURNED = "turned away or partly hidden"


@dataclass(frozen=True, slots=True)
class Place:
    """Where a face is in a seat's region: its centre and extent, as shares of the region."""

    x: float
    y: float
    width: float
    height: float

    @property
    def size(self) -> float:
        """As a share of the region's shorter side."""
        return max(self.width, self.height)

    def faces_from(self, other: Place) -> float:
        """The distance to another place in the same region, in sizes of the face there."""
        return abs(complex((self.x - other.x) / other.width, (self.y - other.y) / other.height))


@dataclass(frozen=True, slots=True)
class FaceObservation:
    """One face at one look."""

    track: int
    """The same from look to look while a face stays in about one place, whoever's it is."""
    places: Mapping[int, Place]
    """By seat, for each seat whose region holds the face."""
    interrupted: bool = False
    """The face was out of view, or the picture jumped, since the last look at this track."""
    unchanged: bool = False
    """No vector was needed, because the face looks as it did when the last ones were made."""
    vector: Vector | None = None
    quality: float = 0.0
    """From 0 to 1, where there is a vector."""
    moved: bool | None = None
    """Whether the face changed in a way that a flat picture cannot. None if that is not known."""
    realness: float | None = None
    """MiniFASNetV2's probability that this is a real face, and not a print or a screen."""
    crop: bytes | None = None
    """The face as `Sample.crop`, where attention asked for it."""
    fault: FaceFault | None = None
    """With a crop: what is wrong with this face for enrolment, if anything."""


class BodyMatch(IntEnum):
    """How well the picture matches the sitter's hair, neck and clothes."""

    ABSENT = 0
    FAINT = 1
    PRESENT = 2


@dataclass(frozen=True, slots=True)
class SeatObservation:
    """One seat's region at one look."""

    seat: int
    usable: bool = False
    """False if there is no picture to judge by, so that the look is no evidence either way."""
    body: BodyMatch | None = None
    """None if the sitter's face is in view, or if it is not known what they look like."""
    moving: bool = False
    """The sitter's body has moved or, where `body` is None, anything in the region has."""
    outline: bytes | None = None
    """Now and then: what the sitter looks like, for whichever process watches the seat next."""
    preview: bytes | None = None
    """The region as a small JPEG, where attention asked for it."""
    beside_unseen_sitter: frozenset[int] = frozenset()
    """In a free seat: the tracks that came after someone else, who still moves in the chair."""


@dataclass(frozen=True, slots=True)
class Observation:
    """The result of one look at one camera."""

    fingerprint: str
    camera: CameraHealth
    seats: tuple[SeatObservation, ...]
    faces: tuple[FaceObservation, ...] = ()
    age_s: float = 0.0
    """How old the picture was when the look ended."""
    problem: str | None = None
    """Why the camera is lost, and the fix."""
    lacks_print_model: bool = False
    """The picture check is on, but the process that looked does not have MiniFASNetV2."""

    @classmethod
    def lost(cls, fingerprint: str, seat_ids: Iterable[int], problem: str) -> Observation:
        seats = tuple(SeatObservation(seat_id) for seat_id in seat_ids)
        return cls(fingerprint, CameraHealth.LOST, seats, problem=problem)


@dataclass(frozen=True, slots=True)
class Attention:
    """What the room needs from the next looks at one seat."""

    look_every_s: float
    verify_every_s: float
    """The longest time between two vectors of a candidate; 0 makes one on every look."""
    urgent: bool = False
    """Goes first when the node is full."""
    crop: bool = False
    """Send the sitter's face with each vector."""
    preview: bool = False
    paused: bool = False
    """Detect nothing. Previews and the camera's health go on."""
    occupied: bool = False
    """The seat has a sitter, whose body is looked for when their face is not in view."""
    sitter: int | None = None
    """The track that clearly showed the sitter at the last look."""
    faces: frozenset[tuple[int, int]] = field(default_factory=frozenset)
    """Each track whose last look raised no doubt, with the `FaceEvidence.id` that it showed."""
    candidates: frozenset[int] = field(default_factory=frozenset)
    """The tracks that are or may become the sitter. Any other gets a vector only when it is new."""
    unproven: frozenset[int] = field(default_factory=frozenset)
    """The tracks to check for signs of life."""

    def __or__(self, other: Attention) -> Attention:
        """Enough for both. Nothing lifts a pause."""
        return Attention(
            look_every_s=min(self.look_every_s, other.look_every_s),
            verify_every_s=min(self.verify_every_s, other.verify_every_s),
            urgent=self.urgent or other.urgent,
            crop=self.crop or other.crop,
            preview=self.preview or other.preview,
            paused=self.paused or other.paused,
            occupied=self.occupied or other.occupied,
            sitter=other.sitter if self.sitter is None else self.sitter,
            faces=self.faces | other.faces,
            candidates=self.candidates | other.candidates,
            unproven=self.unproven | other.unproven,
        )


class Seen(StrEnum):
    """What a look at a seat came to, in short."""

    FACE = "face"
    OCCUPIED = "occupied"
    """No face, but the sitter is still there."""
    VACANT = "vacant"
    PICTURE = "picture"
    """The only face in the seat was refused as a picture."""
    UNUSABLE = "unusable"
    """No picture, or one that shows nothing: no evidence either way."""


@dataclass(frozen=True, slots=True)
class SeatLook:
    """One look at one seat, after the room has decided who sits there."""

    seat: int
    seen: Seen
    observation: Observation
    """The look at the whole camera."""
    face: FaceObservation | None = None
    """The sitter's face, if it is beyond doubt theirs and not a picture."""
    face_id: int | None = None
    """With `face`: `FaceEvidence.id`, which changes when the sitter does."""
    preview: bytes | None = None
