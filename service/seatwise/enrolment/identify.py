"""Names the person in a photo, by the rule that a seat uses."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from seatwise.config.recognition import RecognitionConfig
from seatwise.domain.errors import Refused
from seatwise.domain.people import Person
from seatwise.enrolment.files import read_file
from seatwise.enrolment.photos import portrait_of
from seatwise.enrolment.vectors import classifier_for, current_faces
from seatwise.host.concurrency import in_order
from seatwise.storage.gallery import Gallery
from seatwise.vision.engine import Engine


@dataclass(frozen=True, slots=True)
class Identity:
    """Who is in one photo."""

    file: Path
    person: Person | None = None
    probability: float | None = None
    """Of `person`; None without one."""
    refusal: str | None = None
    """Why there was no usable face."""


def identify_files(
    gallery: Gallery, engine: Engine, settings: RecognitionConfig, files: Iterable[Path]
) -> Iterator[Identity]:
    faces = current_faces(gallery, engine)
    classifier = classifier_for(faces, engine.fingerprint, settings)

    def identify(path: Path) -> Identity:
        try:
            scores = classifier.score(portrait_of(engine, read_file(path)).vector(engine))
        except Refused as refusal:
            return Identity(path, refusal=str(refusal))
        person_id = scores.decide(settings.threshold)
        person = gallery.person(person_id) if person_id else None
        return Identity(path, person, scores.of(person_id) if person else None)

    return in_order(identify, files)
