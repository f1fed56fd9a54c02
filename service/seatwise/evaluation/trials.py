"""What happened when a face or a clip met a gallery."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from seatwise.config.file import Config
from seatwise.config.recognition import RecognitionConfig
from seatwise.domain.people import Vector
from seatwise.domain.picture import Picture
from seatwise.live.replay import replay
from seatwise.recognition.classifiers import fit_classifier
from seatwise.recognition.scores import Classifier, Scores
from seatwise.vision.observer import LookTools

NO_FACE = Scores({}, 1.0)


@dataclass(frozen=True, slots=True)
class Trial:
    """One look."""

    person: str
    enrolled: bool
    scores: Scores


@dataclass(frozen=True, slots=True)
class Played:
    """One sitting."""

    person: str
    enrolled: bool
    length_s: float
    named_after_s: float | None
    """When their own name first came."""
    held_s: float
    """How long the seat had their name in all."""
    wrong_names: tuple[str, ...]


def classifier_of(
    fingerprint: str, settings: RecognitionConfig, samples: Mapping[str, Iterable[Vector]]
) -> Classifier:
    rows = [(person, vector) for person, vectors in samples.items() for vector in vectors]
    vectors = np.array([vector for _, vector in rows], np.float32)
    return fit_classifier(fingerprint, settings, [person for person, _ in rows], vectors)


def try_looks(
    classifier: Classifier, person: str, enrolled: bool, vectors: Sequence[Vector | None]
) -> list[Trial]:
    """None stands for a photo with no usable face, which counts against the enrolled only."""
    return [
        Trial(person, enrolled, NO_FACE if vector is None else classifier.score(vector))
        for vector in vectors
        if enrolled or vector is not None
    ]


def play(
    pictures: Iterable[tuple[float, Picture]],
    tools: LookTools,
    classifier: Classifier,
    config: Config,
    *,
    person: str,
    enrolled: bool,
) -> Played:
    changes = [(at, record.person_id) for at, record in replay(pictures, tools, classifier, config)]
    times = np.array([at for at, _ in changes] or [0.0])
    right = np.array([name == person for _, name in changes] or [False])
    return Played(
        person,
        enrolled,
        length_s=float(times[-1] - times[0]),
        named_after_s=float(times[right.argmax()] - times[0]) if right.any() else None,
        held_s=float(np.diff(times) @ right[:-1]),
        wrong_names=tuple(sorted({name for _, name in changes if name and name != person})),
    )
