"""What the central node and its workers say to each other.

The two leases are kept in the bucket. Orders and observations hold passwords and faces, so they go
by plain subjects, which the broker passes on and never stores.
"""

import zlib
from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Annotated, Any, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from seatwise import __version__
from seatwise.config.recognition import AttentionConfig, EngineName, RecognitionConfig
from seatwise.config.seats import CameraConfig, SeatConfig
from seatwise.domain.looks import Attention, FaceObservation, Observation, SeatObservation
from seatwise.vision.models import MODELS

RENEW_S = 1.0
LEASE_S = 4.0
"""A lease that is not renewed for this long has run out."""
CENTRAL_KEY, WORKER_KEYS = "central", "worker"

_CARRIED = [
    *(
        field.name
        for kind in (Observation, SeatObservation, FaceObservation, Attention)
        for field in fields(kind)
    ),
    *SeatConfig.model_fields,
    *RecognitionConfig.model_fields,
    *AttentionConfig.model_fields,
]
PROTOCOL = f"2-{zlib.crc32(' '.join(_CARRIED).encode()):08x}"
"""Raise the number when a message here changes. The rest follows the types that they carry."""

Text = Annotated[str, Field(max_length=200)]


class ClusterMessage(BaseModel):
    """Anything that is sent through the broker, as JSON."""

    model_config = ConfigDict(
        ser_json_bytes="base64",
        val_json_bytes="base64",
        ser_json_inf_nan="constants",
        arbitrary_types_allowed=True,
        hide_input_in_errors=True,
    )

    def encode(self) -> bytes:
        return self.model_dump_json(exclude_defaults=True).encode()


class Build(ClusterMessage):
    """What must agree between a worker and the central node."""

    version: Text
    protocol: Text
    models: Text

    @classmethod
    def of(cls, engine: EngineName, fingerprint: str) -> Self:
        files = [model.sha256[:8] for model in MODELS if engine == "neural"]
        return cls.speaking(f"{engine} ({', '.join([fingerprint, *files])})")

    @classmethod
    def speaking(cls, models: str) -> Self:
        """This version's protocol, with those models."""
        return cls(version=__version__, protocol=PROTOCOL, models=models)

    def refusal(self, worker: Build) -> str | None:
        """Why the central node of this build refuses that worker."""
        if worker.protocol != self.protocol:
            return (
                f"The worker speaks protocol {worker.protocol} (Seatwise {worker.version}), and "
                f"the central node {self.protocol} (Seatwise {self.version}). "
                "Install the same version of Seatwise on both."
            )
        if worker.models != self.models:
            return (
                f"The worker's models are {worker.models}, and the central node's {self.models}. "
                "Leave `engine` out of the worker's configuration, and install the same version "
                "of Seatwise on both."
            )
        return None


class LeaseHeader(ClusterMessage):
    """The part of each value in the bucket that every version can read. Never change it."""

    name: Text
    build: Build


class CentralLease(LeaseHeader):
    """The central node's lease on the room, and all that a worker needs to load its engine."""

    instance: str
    engine: EngineName
    recognition: RecognitionConfig
    pace: AttentionConfig
    spacing: int

    @property
    def work(self) -> tuple[object, ...]:
        """While this stays the same, a worker goes on as it is."""
        return self.build.models, self.pace, self.spacing, self.recognition.picture_check


class WorkerLease(LeaseHeader):
    """A worker's lease on its cameras."""

    connection: str
    """New for each connection to the broker: orders sent before it may have been lost."""
    capacity: int = Field(ge=0)
    grants: dict[int, int] = {}
    """By camera."""
    load: float = Field(default=0, ge=0, le=1)
    late_s: float = Field(default=0, ge=0, allow_inf_nan=False)
    full: bool = False


class Grant(ClusterMessage):
    """One camera, with all its seats."""

    number: int
    """New each time that the camera changes hands or settings."""
    seats: list[dict[str, Any]]
    outlines: dict[int, bytes] = {}

    @classmethod
    def of(cls, number: int, camera: CameraConfig, outlines: Mapping[int, bytes]) -> Self:
        return cls(
            number=number,
            seats=[dict(seat) | {"source": seat.source.address} for seat in camera.seats],
            outlines={seat: outlines[seat] for seat in camera.seat_ids if seat in outlines},
        )

    @property
    def config(self) -> CameraConfig:
        return CameraConfig(tuple(SeatConfig.model_validate(seat) for seat in self.seats))


class Orders(ClusterMessage):
    """What the central node tells one worker: which cameras to watch, and how closely."""

    clock: float
    """The central node's steady clock, from which the worker dates its observations."""
    releases: dict[int, int] = {}
    """The grants that have ended, by camera."""
    grants: list[Grant] = []
    attention: dict[int, Attention] = {}
    """By seat."""


class ObservationMessage(ClusterMessage):
    """An observation on its way."""

    grant: int
    sequence: int
    clock: float
    """The central node's clock when the look ended, or slightly less."""
    rest: Observation
    vectors: dict[int, bytes] = {}
    """By track."""

    @classmethod
    def of(cls, observation: Observation, grant: int, sequence: int, clock: float) -> Self:
        faces = observation.faces
        vectors = {
            one.track: one.vector.astype("<f4").tobytes() for one in faces if one.vector is not None
        }
        rest = replace(observation, faces=tuple(replace(face, vector=None) for face in faces))
        return cls(grant=grant, sequence=sequence, clock=clock, rest=rest, vectors=vectors)

    def observation(self) -> Observation:
        """Raises `ValueError` if a vector is damaged."""
        vectors = {track: np.frombuffer(packed, "<f4") for track, packed in self.vectors.items()}
        if not all(np.isfinite(vector).all() for vector in vectors.values()):
            raise ValueError("a vector is not finite")
        faces = tuple(replace(face, vector=vectors.get(face.track)) for face in self.rest.faces)
        return replace(self.rest, faces=faces)
