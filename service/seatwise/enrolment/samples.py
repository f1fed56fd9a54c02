"""Turns a photo or a clip into samples."""

import hashlib
import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from seatwise.capture.clip import read_clip
from seatwise.domain.errors import Refused
from seatwise.domain.people import Sample
from seatwise.enrolment.photos import MAX_BYTES, portrait_of
from seatwise.recognition.scores import Likeness
from seatwise.vision.engine import Engine
from seatwise.vision.portrait import find_portrait

CLIP_SUFFIXES = frozenset(
    ".mp4 .m4v .mov .mkv .webm .avi .ts .mts .mpg .mpeg .wmv .flv .3gp .ogv".split()  # noqa: SIM905
)
SAMPLES_A_CLIP = 5
CLIP_STEP_S = 0.4
CLIP_LOOKS = 40
"""A clip is read until it has given this many usable faces."""
MAX_CLIP_S = 300
MISMATCH = -1.0
"""Under this log-likelihood ratio, a face is taken to be someone else's."""


def digest_of(path: Path) -> str:
    """The file's hash, with which the digests of its samples begin."""
    with _opened(path, limited=path.suffix.lower() not in CLIP_SUFFIXES) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_photo_file(path: Path) -> bytes:
    with _opened(path, limited=True) as file:
        return file.read()


@contextmanager
def _opened(path: Path, limited: bool) -> Iterator[io.BufferedReader]:
    try:
        if not path.is_file() and not path.is_dir():
            raise Refused("there is no such file; check the path")
        if limited and path.stat().st_size > MAX_BYTES:
            raise Refused(f"it is over {MAX_BYTES // 10**6} MB; save it smaller")
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise Refused(f"cannot read it ({error.strerror}); check its permissions") from None


def samples_of(engine: Engine, likeness: Likeness, path: Path, digest: str) -> list[Sample]:
    """One sample of a photo, or a few varied ones of a clip. Raises `Refused` with the reason."""
    if path.suffix.lower() not in CLIP_SUFFIXES:
        return [portrait_of(engine, read_photo_file(path)).sample(engine, digest)]
    samples: list[Sample] = []
    refusal = Refused("it has no pictures; use another clip")
    for time_s, picture in read_clip(path, CLIP_STEP_S):
        try:
            samples.append(find_portrait(engine, picture).sample(engine, f"{digest}@{time_s:.2f}"))
        except Refused as reason:
            refusal = reason
        if len(samples) == CLIP_LOOKS or time_s > MAX_CLIP_S:
            break
    if not samples:
        raise refusal
    alike = of_one_person(likeness, samples)
    if len(alike) < 0.7 * len(samples):
        raise Refused("it shows several people in turn; cut it to the one person")
    return varied(alike, SAMPLES_A_CLIP)


def most_typical(samples: Sequence[Sample]) -> int:
    """The index of the sample nearest to all the others; the first of two."""
    if len(samples) < 3:
        return 0
    vectors = np.stack([sample.vector for sample in samples])
    distances = [np.linalg.norm(vectors - vector, axis=1).sum() for vector in vectors]
    return int(np.argmin(distances))


def of_one_person(likeness: Likeness, samples: Sequence[Sample]) -> list[Sample]:
    """The samples that match the most typical one."""
    anchor = samples[most_typical(samples)].vector[None]
    return [one for one in samples if likeness.same_person(one.vector, anchor) >= MISMATCH]


def varied(samples: Sequence[Sample], count: int) -> list[Sample]:
    """Up to `count` of the better samples: the most typical, then each the most unlike."""
    best = max(sample.quality for sample in samples)
    good = [sample for sample in samples if sample.quality >= 0.75 * best]
    vectors = np.stack([sample.vector for sample in good])
    taken = [most_typical(good)]
    gaps = np.linalg.norm(vectors - vectors[taken[0]], axis=1)
    while len(taken) < count and gaps.max() > 0:
        taken.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, np.linalg.norm(vectors - vectors[taken[-1]], axis=1))
    return [good[index] for index in taken]
