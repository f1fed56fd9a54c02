"""The paper's classifiers, with their parameters chosen inside the training data."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from sklearn.model_selection import StratifiedKFold

from models.faces import DATA
from models.split import unseen_people
from seatwise.recognition.discriminant import Discriminant, Recipe

SHRINKAGES = (0.01, 0.1, 0.3, 0.6, 0.9)
OWN_SHARES = (0.01, 0.1, 0.3, 0.6)
LDA = [Recipe(shrinkage) for shrinkage in SHRINKAGES]
LDA_ON_SIX = [Recipe(shrinkage, 6) for shrinkage in SHRINKAGES]
QDA_ON_SIX = [Recipe(shrinkage, 6, own) for shrinkage in SHRINKAGES for own in OWN_SHARES]


@dataclass(frozen=True)
class Labelled:
    vectors: np.ndarray
    """(photos, features)."""
    labels: np.ndarray

    @classmethod
    def of(cls, people: Sequence[np.ndarray]) -> Labelled:
        """People are numbered from 0."""
        labels = np.repeat(range(len(people)), [len(photos) for photos in people])
        return cls(np.vstack(people), labels)

    def __getitem__(self, rows) -> Labelled:
        return Labelled(self.vectors[rows], self.labels[rows])

    def folds(self, count: int):
        """Pairs of training and test data."""
        splitter = StratifiedKFold(count, shuffle=True, random_state=0)
        return [(self[a], self[b]) for a, b in splitter.split(self.vectors, self.labels)]


class Model:
    """Seatwise's `Discriminant`, in the span of the training photos, which only saves time."""

    def __init__(self, training: Labelled, recipes: Sequence[Recipe]) -> None:
        self.basis = principal_components(training.vectors)
        reduced = Labelled(training.vectors @ self.basis, training.labels)
        self.recipe = recipes[0] if len(recipes) == 1 else _best(reduced, recipes)
        self.discriminant = _fit(reduced, self.recipe)

    def project(self, vectors: np.ndarray) -> np.ndarray:
        return self.discriminant.project(vectors @ self.basis)

    def probabilities(self, vectors: np.ndarray) -> np.ndarray:
        return self.discriminant.probabilities(vectors @ self.basis)

    def predict(self, vectors: np.ndarray) -> np.ndarray:
        return self.probabilities(vectors).argmax(axis=1)


def _fit(training: Labelled, recipe: Recipe) -> Discriminant:
    ordered = training[np.argsort(training.labels, kind="stable")]
    return Discriminant(ordered.labels.tolist(), ordered.vectors, recipe)


def _best(training: Labelled, recipes: Sequence[Recipe]) -> Recipe:
    folds = training.folds(min(4, np.bincount(training.labels).min()))

    def right(recipe: Recipe) -> int:
        return sum(
            (_fit(train, recipe).probabilities(test.vectors).argmax(axis=1) == test.labels).sum()
            for train, test in folds
        )

    return max(recipes, key=right)


def principal_components(vectors: np.ndarray) -> np.ndarray:
    """(features, components), greatest first."""
    return np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False).Vh[:-1].T


def nearest(points: np.ndarray, known: Labelled) -> np.ndarray:
    return known.labels[((points[:, None] - known.vectors) ** 2).sum(axis=2).argmin(axis=1)]


def att_faces() -> list[np.ndarray]:
    """An array a person: whole pictures, as the set comes cropped, at half size."""

    def pixels(file):
        image = cv2.resize(cv2.imread(str(file), cv2.IMREAD_GRAYSCALE), (46, 56))
        return image.ravel() / np.float32(255)

    return [np.array([*map(pixels, files)]) for files in unseen_people(DATA, "orl").values()]
