"""Keeps a vector of the current engine for every stored crop."""

from collections.abc import Callable
from datetime import UTC, datetime

from seatwise.config.recognition import RecognitionConfig
from seatwise.domain.people import Vector
from seatwise.host.concurrency import in_order
from seatwise.recognition.classifiers import fit_classifier
from seatwise.recognition.scores import Classifier
from seatwise.storage.gallery import Faces, Gallery
from seatwise.vision.engine import Engine
from seatwise.vision.portrait import describe_crop

CHUNK = 200


def current_faces(
    gallery: Gallery, engine: Engine, announce: Callable[[int], None] = lambda _: None
) -> Faces:
    """Without the people whose end date has passed, who may wait a while to be erased."""
    fill_cache(gallery, engine, announce)
    faces = gallery.faces(engine.fingerprint)
    if not (expired := set(gallery.due_for_erasure(datetime.now(UTC)))):
        return faces
    kept = [row for row, person_id in enumerate(faces.person_ids) if person_id not in expired]
    return Faces([faces.person_ids[row] for row in kept], faces.vectors[kept], faces.at_seats)


def classifier_for(faces: Faces, fingerprint: str, settings: RecognitionConfig) -> Classifier:
    return fit_classifier(fingerprint, settings, faces.person_ids, faces.vectors, faces.at_seats)


def fill_cache(
    gallery: Gallery, engine: Engine, announce: Callable[[int], None] = lambda _: None
) -> None:
    """`announce` hears how many crops are to do, if any. An interrupted run keeps its work."""

    def describe(sample_id: int) -> tuple[int, Vector | None]:
        jpeg = gallery.crop(sample_id)
        return sample_id, describe_crop(engine, jpeg) if jpeg else None

    missing = gallery.uncached(engine.fingerprint)
    if missing:
        announce(len(missing))
    for start in range(0, len(missing), CHUNK):
        gallery.cache(engine.fingerprint, in_order(describe, missing[start : start + CHUNK]))
