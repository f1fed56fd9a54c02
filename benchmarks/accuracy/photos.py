"""Single photos against galleries drawn at random from people whom no fit has seen."""

from collections.abc import Mapping, Sequence

import numpy as np

from models.faces import engine_for
from seatwise.config.recognition import RecognitionConfig
from seatwise.domain.people import Vector
from seatwise.tools.evaluation.material import Look
from seatwise.tools.evaluation.trials import Trial, classifier_of, try_looks

Described = Mapping[str, Sequence[Vector | None]]

MOST_TRIED = 4
"""Of one person, so that the much-photographed do not decide the figure."""


def split(people: Described, enrolled: int, photos: int, seed: int) -> tuple[list[str], list[str]]:
    """The enrolled, as far as possible with photos left to try, and the strangers."""
    order = np.random.default_rng(seed).permutation(list(people)).tolist()
    order.sort(key=lambda label: len(people[label]) <= photos)
    return order[:enrolled], order[enrolled:]


def looks_of(vectors: Sequence[Vector | None]) -> list[Look]:
    return [Look("", vector) for vector in vectors[:MOST_TRIED]]


def first_photos(people: Described, labels: Sequence[str], photos: int = 1) -> dict[str, list]:
    return {label: [v for v in people[label][:photos] if v is not None] for label in labels}


def try_photos(
    features: str,
    people: Described,
    enrolled: int,
    photos: int = 1,
    draws: int = 1,
    settings: RecognitionConfig | None = None,
) -> list[Trial]:
    """A refused photo is a miss, and so is every photo of someone who could not be enrolled."""
    trials, fingerprint = [], engine_for(features).fingerprint
    for seed in range(draws):
        known, strangers = split(people, enrolled, photos, seed)
        gallery = first_photos(people, known, photos)
        classifier = classifier_of(fingerprint, settings or RecognitionConfig(), gallery)
        for label in known:
            trials += try_looks(classifier, label, True, looks_of(people[label][photos:]))
        for label in strangers:
            trials += try_looks(classifier, label, False, looks_of(people[label]))
    return trials
