"""Keeps a vector of the current engine for every stored crop."""

from collections.abc import Callable

from seatwise.domain.people import Vector
from seatwise.host.concurrency import in_order
from seatwise.storage.gallery import Faces, Gallery
from seatwise.vision.engine import Engine
from seatwise.vision.portrait import describe_crop

CHUNK = 200


def current_faces(
    gallery: Gallery, engine: Engine, announce: Callable[[int], None] = lambda _: None
) -> Faces:
    fill_cache(gallery, engine, announce)
    return gallery.faces(engine.fingerprint)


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
