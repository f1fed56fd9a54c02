"""Takes samples from a clip, and chooses among samples."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from seatwise.capture.clip import read_clip
from seatwise.domain.errors import Refused
from seatwise.domain.people import Sample
from seatwise.recognition.classifiers import load_likeness
from seatwise.vision.engine import Engine
from seatwise.vision.portrait import find_portrait

CLIP_SUFFIXES = frozenset(
    ".mp4 .m4v .mov .mkv .webm .avi .ts .mts .mpg .mpeg .wmv .flv .3gp .ogv".split()  # noqa: SIM905
)
SAMPLES_PER_CLIP = 5
CLIP_STEP_S = 0.4
CLIP_LOOKS = 40
"""A clip is read until it has given this many usable faces."""
MAX_CLIP_S = 300
OTHER_PERSON, MIN_SHARE_OF_ONE_PERSON = -1.0, 0.7
"""Under this log-likelihood ratio, a face in a video is taken for someone who passes through it.
Both are set by judgement, and are lenient because video has poor frames."""


def is_clip(name: str) -> bool:
    return Path(name).suffix.lower() in CLIP_SUFFIXES


def samples_of_clip(engine: Engine, path: Path, digest: str) -> list[Sample]:
    """A few varied ones. Raises `Refused` with the reason."""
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
    if not (alike := of_one_person(samples)):
        raise Refused("it shows several people in turn; cut it to the one person")
    return varied(alike, SAMPLES_PER_CLIP)


def most_typical(samples: Sequence[Sample]) -> int:
    """The index of the sample nearest to all the others; the first of two."""
    if len(samples) < 3:
        return 0
    vectors = np.stack([sample.vector for sample in samples])
    distances = [np.linalg.norm(vectors - vector, axis=1).sum() for vector in vectors]
    return int(np.argmin(distances))


def of_one_person(samples: Sequence[Sample]) -> list[Sample]:
    """The samples that match the most typical one, or none if many are of someone else."""
    typical = samples[most_typical(samples)]
    likeness, anchor = load_likeness(typical.fingerprint), typical.vector[None]
    alike = [one for one in samples if likeness.same_person(one.vector, anchor) >= OTHER_PERSON]
    return alike if len(alike) >= MIN_SHARE_OF_ONE_PERSON * len(samples) else []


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
