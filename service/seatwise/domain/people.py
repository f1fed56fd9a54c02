"""People, and the samples of their faces."""

import uuid
from collections import ChainMap
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import cast

import numpy as np
from numpy.typing import NDArray

from seatwise.domain.names import search_text, with_distinction

Vector = NDArray[np.float32]
"""(features,): one face as an engine describes it."""

Vectors = NDArray[np.float32]
"""(faces, features)."""

LIVE = "live"
"""The origin of a sample that was enrolled from a seat's camera."""
LEARNED = "meeting"
"""The origin of a sample that was learned in a meeting, and not enrolled."""


@dataclass(frozen=True, slots=True)
class Consent:
    """A person's agreement to face recognition, as an operator recorded it."""

    given_at: datetime
    notice: str
    """Which privacy notice the person agreed to."""
    recorded_by: str


@dataclass(frozen=True, slots=True)
class Person:
    """Someone in the gallery."""

    name: str
    """Display text, kept as typed. Never a key or a path."""
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    external_id: str | None = None
    """Their id in the control system or the roster."""
    title: str | None = None
    delegation: str | None = None
    consent: Consent | None = None
    declined: bool = False
    """They refuse face recognition, so the gallery takes no sample of them."""
    exempt_from_learning: bool = False
    erase_at: datetime | None = None

    @property
    def sort_key(self) -> tuple[str, str, str]:
        return search_text(self.name), self.name, self.id

    @property
    def label(self) -> str:
        return with_distinction(self.name, self.external_id, self.delegation)

    def without_refused_consent(self) -> Person:
        """Declining takes back any consent."""
        return replace(self, consent=None) if self.declined else self


def with_former_ids(
    people: Mapping[str, Person], merges: Mapping[str, str]
) -> Mapping[str, Person]:
    """People by id, and by the ids from before their merges, which old events still hold."""
    former = {old: people[new] for old, new in merges.items() if new in people}
    return ChainMap(former, cast(dict[str, Person], people)) if former else people


@dataclass(frozen=True, slots=True)
class Sample:
    """One face, ready to store."""

    crop: bytes
    """A JPEG of the face with a margin, not aligned, from which any engine can make a vector."""
    quality: float
    vector: Vector
    fingerprint: str
    """The engine that made `vector`."""
    digest: str
    """Stands for where the face came from, such as a file's hash, so that it is stored once."""

    @property
    def file_digest(self) -> str:
        return _without_time(self.digest)


@dataclass(frozen=True, slots=True)
class StoredSample:
    """What is known of a sample in the gallery, without its crop and its vectors."""

    id: int
    person_id: str
    digest: str
    quality: float
    origin: str
    """The way that it came in, such as `photo` or `clip`."""
    batch: str | None
    added_at: datetime

    @property
    def file_digest(self) -> str:
        return _without_time(self.digest)


def _without_time(digest: str) -> str:
    """The samples of a clip have the digest of the file, followed by `@` and their time in it."""
    return digest.partition("@")[0]
