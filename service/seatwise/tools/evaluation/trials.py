"""Tries everybody twice: enrolled, and as a stranger to most of the others."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from seatwise.config.file import Config
from seatwise.config.recognition import RecognitionConfig
from seatwise.domain.errors import Refused
from seatwise.domain.people import Vector
from seatwise.domain.picture import Picture
from seatwise.host.concurrency import in_order
from seatwise.live.replay import replay
from seatwise.recognition.classifiers import fit_classifier
from seatwise.recognition.scores import Classifier, Scores
from seatwise.tools.evaluation.material import Material
from seatwise.vision.engine import Engine
from seatwise.vision.observer import LookTools

NO_FACE = Scores({}, 1.0)
ROUNDS = 10
"""In each, a different tenth of the people is not enrolled."""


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


@dataclass(frozen=True, slots=True)
class Round:
    """One person against one gallery."""

    trials: list[Trial]
    sittings: list[Played]


def run_rounds(engine: Engine, config: Config, people: Sequence[Material]) -> Iterator[Round]:
    """Two turns a person."""

    def fitted(absent: Sequence[Material]) -> Classifier:
        names = {one.person for one in absent}
        samples = {one.person: one.samples for one in people if one.person not in names}
        return classifier_of(engine.fingerprint, config.recognition, samples)

    def jobs() -> Iterator[tuple[Material, Classifier, bool]]:
        everybody = fitted([])
        yield from ((one, everybody, True) for one in people)
        for first in range(min(ROUNDS, len(people))):
            others = fitted(people[first::ROUNDS])
            yield from ((one, others, False) for one in people[first::ROUNDS])

    tools = LookTools.load(engine, config.engine, config.recognition, config.window.spacing)

    def take_turn(job: tuple[Material, Classifier, bool]) -> Round:
        one, classifier, enrolled = job
        looks = one.looks if enrolled else [*one.samples, *one.looks]
        sittings = []
        for clip in one.clips:
            pictures = clip.pictures()
            try:
                sittings.append(
                    play(pictures, tools, classifier, config, person=one.person, enrolled=enrolled)
                )
            except Refused as refusal:
                one.refusals[str(clip.path)] = str(refusal)
        return Round(try_looks(classifier, one.person, enrolled, looks), sittings)

    return in_order(take_turn, jobs())
