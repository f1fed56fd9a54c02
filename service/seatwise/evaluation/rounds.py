"""Tries everybody twice: enrolled, and as a stranger to most of the others."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from seatwise.config.file import Config
from seatwise.domain.errors import Refused
from seatwise.enrolment.parallel import in_order
from seatwise.evaluation.material import Material
from seatwise.evaluation.trials import Played, Trial, classifier_of, play, try_looks
from seatwise.recognition.scores import Classifier
from seatwise.vision.engine import Engine
from seatwise.vision.observer import LookTools

ROUNDS = 10
"""In each, a different tenth of the people is not enrolled."""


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
