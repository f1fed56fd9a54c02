"""Tries everybody twice: enrolled, and as a stranger to most of the others."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from seatwise.config.file import Config
from seatwise.config.recognition import RecognitionConfig
from seatwise.config.seats import SeatConfig
from seatwise.domain.errors import Refused
from seatwise.domain.people import Vector
from seatwise.domain.picture import Picture
from seatwise.domain.seats import SeatRecord
from seatwise.host.concurrency import in_order
from seatwise.live.replay import SEAT, replay
from seatwise.recognition.classifiers import fit_classifier
from seatwise.recognition.scores import Classifier, Scores
from seatwise.storage.gallery import Faces
from seatwise.tools.evaluation.material import Look, Material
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
    source: str = ""
    refusal: str | None = None
    """Why the look had no usable face."""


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
    source: str = ""
    last: SeatRecord | None = None
    """What the seat showed at the end."""


def classifier_of(
    fingerprint: str,
    settings: RecognitionConfig,
    samples: Mapping[str, Iterable[Vector]],
    at_seats: Collection[str] = (),
) -> Classifier:
    rows = [(person, vector) for person, vectors in samples.items() for vector in vectors]
    vectors = np.array([vector for _, vector in rows], np.float32)
    return fit_classifier(fingerprint, settings, [person for person, _ in rows], vectors, at_seats)


def try_looks(
    classifier: Classifier, person: str, enrolled: bool, looks: Sequence[Look]
) -> list[Trial]:
    """A look with no usable face counts against the enrolled only."""
    return [
        Trial(
            person,
            enrolled,
            NO_FACE if look.vector is None else classifier.score(look.vector),
            look.source,
            look.refusal,
        )
        for look in looks
        if enrolled or look.vector is not None
    ]


def play(
    pictures: Iterable[tuple[float, Picture]],
    tools: LookTools,
    classifier: Classifier,
    config: Config,
    *,
    person: str,
    enrolled: bool,
    seat: SeatConfig = SEAT,
) -> Played:
    records = list(replay(pictures, tools, classifier, config, seat))
    changes = [(at, record.person_id) for at, record in records]
    times = np.array([at for at, _ in changes] or [0.0])
    right = np.array([name == person for _, name in changes] or [False])
    return Played(
        person,
        enrolled,
        length_s=float(times[-1] - times[0]),
        named_after_s=float(times[right.argmax()] - times[0]) if right.any() else None,
        held_s=float(np.diff(times) @ right[:-1]),
        wrong_names=tuple(sorted({name for _, name in changes if name and name != person})),
        last=records[-1][1] if records else None,
    )


@dataclass(frozen=True, slots=True)
class Round:
    """One person against one gallery."""

    trials: list[Trial]
    sittings: list[Played]


def run_rounds(
    engine: Engine, config: Config, people: Sequence[Material], gallery: Faces | None
) -> Iterator[Round]:
    """Two turns a person, or one for a stranger. A `gallery` has names in place of ids."""
    samples: dict[str, list[Vector]] = {one.person: [*one.samples] for one in people}
    for name, vector in zip(gallery.person_ids, gallery.vectors, strict=True) if gallery else ():
        samples.setdefault(name, []).append(vector)
    at_seats = gallery.at_seats if gallery else ()

    def fitted(absent: Sequence[Material]) -> Classifier:
        names = {one.person for one in absent}
        kept = {name: own for name, own in samples.items() if name not in names}
        return classifier_of(engine.fingerprint, config.recognition, kept, at_seats)

    def jobs() -> Iterator[tuple[Material, Classifier, bool]]:
        everybody, enrolled = fitted([]), [one for one in people if not one.is_stranger]
        yield from ((one, everybody, not one.is_stranger) for one in people)
        for first in range(min(ROUNDS, len(enrolled))):
            others = fitted(enrolled[first::ROUNDS])
            yield from ((one, others, False) for one in enrolled[first::ROUNDS])

    tools = LookTools.load(engine, config.engine, config.recognition, config.window.spacing)

    def take_turn(job: tuple[Material, Classifier, bool]) -> Round:
        one, classifier, enrolled = job
        looks = one.looks if enrolled else [*(Look("", own) for own in one.samples), *one.looks]
        run = partial(play, person=one.person, enrolled=enrolled)
        sittings = []
        for clip in one.clips:
            try:
                played = run(clip.pictures(), tools, classifier, config, seat=clip.seat)
                sittings.append(replace(played, source=str(clip.path)))
            except Refused as refusal:
                one.refusals[str(clip.path)] = str(refusal)
        return Round(try_looks(classifier, one.person, enrolled, looks), sittings)

    return in_order(take_turn, jobs())
