"""Makes the classifier that the settings ask for."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from seatwise.config.recognition import RecognitionConfig
from seatwise.domain.people import Vector, Vectors
from seatwise.recognition.discriminant import PAPER_LDA, PAPER_QDA, Discriminant
from seatwise.recognition.plda import Gaussians, Prior, load_prior
from seatwise.recognition.posterior import GalleryOdds, likeliest, posterior
from seatwise.recognition.scores import Classifier, Likeness, Scores


def fit_classifier(
    fingerprint: str,
    settings: RecognitionConfig,
    person_ids: Sequence[str],
    vectors: Vectors,
    at_seats: Collection[str] = (),
) -> Classifier:
    """Row i of `vectors` is a sample of `person_ids[i]`. `at_seats` were enrolled at a seat."""
    if not len(person_ids):
        return NobodyEnrolled()
    prior = load_prior(fingerprint)
    quadratic = settings.classifier == "qda"
    if settings.train_on == "background":
        return OpenSet(
            GalleryOdds(prior, Gaussians(prior, person_ids, vectors, quadratic), at_seats)
        )
    discriminant = Discriminant(person_ids, vectors, PAPER_QDA if quadratic else PAPER_LDA)
    odds = GalleryOdds(prior, Gaussians(prior, person_ids, vectors), at_seats)
    return TrainedOnAttendees(discriminant, odds)


def load_likeness(fingerprint: str) -> Likeness:
    return PriorLikeness(load_prior(fingerprint))


class NobodyEnrolled:
    """The classifier of an empty gallery: every face is a stranger's."""

    def score(self, vector: Vector) -> Scores:
        return Scores({}, 1.0)


@dataclass(frozen=True, slots=True)
class OpenSet:
    """The default classifier, which weighs each enrolled person against a stranger."""

    odds: GalleryOdds

    def score(self, vector: Vector) -> Scores:
        return posterior(self.odds.ids, *self.odds.of(vector))


@dataclass(frozen=True, slots=True)
class TrainedOnAttendees:
    """A classifier that is fitted to the enrolled people alone.

    The paper's classifier says who it is, and the prior only whether that is a stranger.
    """

    discriminant: Discriminant
    odds: GalleryOdds

    def score(self, vector: Vector) -> Scores:
        log_odds, camera = self.odds.of(vector)
        no_stranger = (1 + np.tanh(log_odds / 2)) / 2
        shares = np.asarray(self.discriminant.probabilities(vector) * no_stranger, np.float32)
        top = likeliest(shares)
        people = {self.odds.ids[index]: float(shares[index]) for index in top}
        return Scores(people, max(1 - float(shares.sum()), 0.0), float(log_odds[top[0]]), camera)


@dataclass(frozen=True, slots=True)
class PriorLikeness:
    """Compares faces with each other by PLDA."""

    prior: Prior

    def same_person(self, vector: Vector, others: Vectors) -> float:
        if not len(others):
            return 0.0
        person = Gaussians(self.prior, [""] * len(others), others)
        return float(person.log_ratios(self.prior.project(vector))[0])

    def same_sitter(self, vector: Vector, others: Vectors) -> tuple[float, float]:
        person = Gaussians(self.prior, [""] * len(others), others)
        ratios = person.log_ratios(self.prior.project(np.stack([vector, others[-1]])))[:, 0]
        match, perfect = ratios - math.log(self.prior.crowd)
        return float(match), float(perfect)
