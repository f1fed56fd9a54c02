"""PLDA: a model of faces in general, and of each enrolled person as a Gaussian within it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from seatwise.domain.people import Vector, Vectors

Floats = NDArray[np.float32]
DOUBT_STEPS = 32
"""People with the same step of doubt share a covariance, which keeps PLDA's score linear."""
QDA_PRIOR_SAMPLES = 20
"""After this many independent samples, a person's own variances count as much as the shared."""


@dataclass(frozen=True, slots=True, eq=False)
class Prior:
    """How faces vary between people and within one person, for one kind of vector."""

    mean: Vector
    """(features,)."""
    axes: Floats
    """(features, axes). Along each, one person's faces on different days have variance 1."""
    between: Floats
    """(axes,): the variance between people."""
    slope: float = 1.0
    """Faces are not Gaussian, so a log ratio is true only times this slope, plus the offset."""
    offset: float = 0.0
    bonus_when_known: float = 0.0
    """What the offset gains as samples from more days remove the doubt about a person."""
    crowd: float = 0.0
    """Faces before one camera look alike, so a stranger there has as good a chance of a match as
    this many strangers from anywhere."""
    one_camera_likeness: float = 1.0
    """The mean resemblance between people from which they are taken to be of one camera."""
    one_camera_shift: float = 0.0
    """How much better a match must be within one camera, in log-odds."""

    def project(self, vectors: Vectors) -> Floats:
        """(..., features) to (..., axes), each scaled to the usual distance from the mean."""
        points = (vectors - self.mean) @ self.axes
        length = np.sqrt(np.mean(points**2 / (1 + self.between), axis=-1, keepdims=True))
        scaled: Floats = points / np.maximum(length, np.float32(1e-6))
        return scaled


@cache
def load_prior(fingerprint: str) -> Prior:
    with (files(__package__) / "priors" / f"{fingerprint}.npz").open("rb") as file:
        stored = np.load(file)
        return Prior(
            **{
                name: values.astype(np.float32) if values.ndim else values.item()
                for name, values in stored.items()
            }
        )


@dataclass(frozen=True, slots=True, eq=False)
class EnrolledPeople:
    """All that a classifier needs of each person's samples."""

    ids: list[str]
    means: Floats
    """(people, axes)."""
    variances: Floats
    """(people, axes); 0 with one sample."""
    doubt: Floats
    """(people,): the variance of the mean. 1 for one photo, and 1/n for n on different days."""


def summarise(person_ids: Sequence[str], points: Floats) -> EnrolledPeople:
    ids, owners = number(person_ids)
    counts = np.bincount(owners).astype(np.float32)
    sums, squares = (sum_by(owners, values) for values in (points, points**2))
    means = sums / counts[:, None]
    variances = (squares - sums * means).clip(0) / (counts - 1).clip(1)[:, None]
    # Days differ with variance 1. What of that the samples do not show, they have in common, as
    # those of one sitting do, and no number of them averages it out.
    shown = np.minimum(variances.mean(axis=1), 1)
    return EnrolledPeople(ids, means, variances, 1 - shown + shown / counts)


def number(person_ids: Sequence[str]) -> tuple[list[str], NDArray[np.intp]]:
    """The people in order of appearance, and each sample's place among them."""
    numbers: dict[str, int] = {}
    owners = np.array([numbers.setdefault(id_, len(numbers)) for id_ in person_ids])
    return list(numbers), owners


def sum_by(owners: NDArray[np.intp], values: Floats) -> Floats:
    """(samples, axes) to (people, axes)."""
    axes = values.shape[1]
    cells = (owners[:, None] * axes + np.arange(axes)).ravel()
    return np.bincount(cells, values.ravel()).reshape(-1, axes).astype(np.float32)


class Gaussians:
    """One Gaussian for each enrolled person.

    With `quadratic` (QDA) each person has variances of their own; without (PLDA), shared.
    """

    def __init__(
        self, prior: Prior, person_ids: Sequence[str], vectors: Vectors, quadratic: bool = False
    ) -> None:
        people = summarise(person_ids, prior.project(vectors))
        self.ids, self.doubt, self.means = people.ids, people.doubt, people.means
        steps, self._kind = np.unique(np.ceil(people.doubt * DOUBT_STEPS), return_inverse=True)
        doubt = steps[:, None] / DOUBT_STEPS

        # 1. Where a person's true centre is, given their samples (Ioffe, section 3.1).
        trust = prior.between / (prior.between + doubt)  # (kinds, axes)
        centres = people.means * trust[self._kind]  # (people, axes)
        # 2. A new face varies by the day, and by what is unknown of the centre.
        variances = 1 + trust * doubt  # (kinds, axes)
        if quadratic:
            extra = (1 / people.doubt - 1)[:, None]
            own = people.variances - np.minimum(people.variances.mean(axis=1, keepdims=True), 1)
            variances = variances[self._kind] + own * extra / (extra + QDA_PRIOR_SAMPLES)
            self._kind = np.arange(len(self.ids))
        # 3. The log of that density over anybody's, N(0, 1 + between), by powers of the point.
        anybody = 1 + prior.between
        linear = centres / variances[self._kind]
        constant = np.log(anybody / variances).sum(axis=1)[self._kind] - (linear * centres).sum(1)
        self._square = prior.slope * (1 / anybody - 1 / variances) / 2
        self.linear = prior.slope * linear
        """(people, axes). Its product with a point is the point's resemblance to that person."""
        offsets = prior.offset + prior.bonus_when_known * (1 - people.doubt)
        self._constant = prior.slope * constant / 2 + offsets

    def log_ratios(self, points: Floats) -> Floats:
        """(..., axes) to (..., people): the log of how much likelier it is them than anybody."""
        squares = np.take(points**2 @ self._square.T, self._kind, axis=-1)
        ratios: Floats = points @ self.linear.T + squares + self._constant
        return ratios

    def perfect_ratio(self, person: int) -> float:
        """The log ratio of a face that is just like their samples."""
        point = self.means[person]
        square = point**2 @ self._square[self._kind[person]]
        return float(point @ self.linear[person] + square + self._constant[person])
