"""The conference paper's classifiers: LDA and QDA, trained on the attendees alone.

Their probabilities sum to one over those people, so by themselves they name every stranger.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from seatwise.domain.people import Vectors
from seatwise.recognition.plda import Floats, number, sum_by


@dataclass(frozen=True, slots=True)
class Recipe:
    """The settings with which a `Discriminant` is fitted."""

    shrinkage: float = 0.5
    """How far the shared covariance moves toward a sphere. Above 0: pixels outnumber photos."""
    dimensions: int | None = None
    """How many of Fisher's axes to keep; None keeps all."""
    own_share: float = 0.0
    """How much of a person's covariance is their own. 0 is LDA, and anything more QDA."""


PAPER_LDA = Recipe()
PAPER_QDA = Recipe(dimensions=6, own_share=0.1)


class Discriminant:
    """A fitted LDA or QDA."""

    def __init__(self, person_ids: Sequence[str], vectors: Vectors, recipe: Recipe) -> None:
        self.ids, owners = number(person_ids)
        counts = np.bincount(owners).astype(np.float32)
        means = sum_by(owners, vectors) / counts[:, None]  # (people, features)
        self._mean = means.mean(axis=0)
        spread = vectors - means[owners]

        # 1. Whiten the within-person covariance. With one photo each there is none to see.
        within = spread.T @ spread / max(len(vectors) - len(means), 1)
        sphere = np.eye(len(within), dtype=np.float32) * max(within.diagonal().mean(), 1e-3)
        within += recipe.shrinkage * (sphere - within)
        self._axes = np.linalg.inv(np.linalg.cholesky(within)).T  # (features, axes)
        # 2. Fisher's axes are then the principal axes of the people's means.
        _, _, directions = np.linalg.svd(self.project(means), full_matrices=False)
        self._axes = self._axes @ directions[: max(len(means) - 1, 1)][: recipe.dimensions].T
        self.centres = self.project(means)  # (people, axes)

        # 3. QDA gives each person a covariance, regularised toward the shared one.
        self._precisions = None
        if recipe.own_share:
            spread = spread @ self._axes
            size = spread.shape[1]
            outer = (spread[:, :, None] * spread[:, None, :]).reshape(len(spread), -1)
            own = (sum_by(owners, outer) / (counts - 1).clip(1)[:, None]).reshape(-1, size, size)
            covariances = recipe.own_share * own + (1 - recipe.own_share) * np.eye(size)
            self._precisions = np.linalg.inv(covariances)  # (people, axes, axes)
            self._volumes = np.linalg.slogdet(covariances).logabsdet

    def project(self, vectors: Vectors) -> Floats:
        """(..., features) to (..., axes), where distances are Mahalanobis distances."""
        return np.asarray((vectors - self._mean) @ self._axes, np.float32)

    def probabilities(self, vectors: Vectors) -> Floats:
        """(..., features) to (..., people): the paper's equations 1 and 2, with equal priors."""
        gaps = self.project(vectors)[..., None, :] - self.centres
        if self._precisions is None:
            distances = (gaps**2).sum(axis=-1)
        else:
            distances = np.einsum("...pi,pij,...pj->...p", gaps, self._precisions, gaps)
            distances += self._volumes
        densities = np.exp((distances.min(axis=-1, keepdims=True) - distances) / 2)
        return np.asarray(densities / densities.sum(axis=-1, keepdims=True), np.float32)
