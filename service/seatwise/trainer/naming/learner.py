"""Logistic regression from weak labels, with the four losses of Paterson and Lacoste (2014)."""

from collections.abc import Callable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
Loss = tuple[float, Floats]
TINY = 1e-12
UNLABELLED = -1
NO_PAIRS: Indices = np.empty((0, 2), np.intp)


def supervised(log_p: Floats, labels: Indices, weights: Floats) -> Loss:
    """-ln p_y, with gradient p - onehot(y). `weights` sum to one and are 0 where unlabelled."""
    frames = np.arange(len(labels))
    gradient = np.exp(log_p)
    gradient[frames, labels] -= 1
    return float(-weights @ log_p[frames, labels]), gradient * weights[:, None]


def entropy(log_p: Floats, weights: Floats) -> Loss:
    """H = -sum p ln p, with gradient -p (ln p + H). `weights` are 0 where labelled."""
    p = np.exp(log_p)
    entropies = -(p * log_p).sum(axis=1)
    return float(weights @ entropies), -p * (log_p + entropies[:, None]) * weights[:, None]


def must_link(log_p: Floats, pairs: Indices) -> Loss:
    """-ln S, with S = sum p q the chance of one name; at p's end the gradient is p - p q / S."""
    ends = np.exp(log_p)[pairs.T] + TINY  # (2, pairs, classes)
    both = ends[0] * ends[1]
    same = both.sum(axis=1, keepdims=True)
    return _mean(-np.log(same), ends - both / same, pairs, len(log_p))


def cannot_link(log_p: Floats, pairs: Indices) -> Loss:
    """-ln (1 - S); the gradient at p's end is (p q - p S) / (1 - S)."""
    ends = np.exp(log_p)[pairs.T]
    both = ends[0] * ends[1]
    same = both.sum(axis=1, keepdims=True)
    differ = 1 - same + TINY
    return _mean(-np.log(differ), (both - ends * same) / differ, pairs, len(log_p))


def _mean(values: Floats, at_ends: Floats, pairs: Indices, frames: int) -> Loss:
    """Average over the pairs, and add each end's gradient to its frame."""
    classes, count = at_ends.shape[2], max(len(pairs), 1)
    cells = pairs.T[:, :, None] * classes + np.arange(classes)
    gradient = np.bincount(cells.ravel(), at_ends.ravel(), frames * classes)
    return float(values.sum() / count), gradient.reshape(frames, classes) / count


class LinkedLogisticRegression(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A classifier that also learns from unlabelled faces, and from links between faces.

    It minimises L_l + entropy * L_u + must_link * L_p + cannot_link * L_n with L-BFGS.

    The default weights are the paper's. `ridge` is its lambda. With `balanced`, every class weighs
    the same in L_l, so that someone who speaks rarely is not swallowed by a constant speaker.
    """

    def __init__(
        self,
        ridge: float = 5e-4,
        entropy: float = 0.7,
        must_link: float = 1.0,
        cannot_link: float = 1.5,
        balanced: bool = False,
        max_iter: int = 100,
    ) -> None:
        self.ridge = ridge
        self.entropy = entropy
        self.must_link = must_link
        self.cannot_link = cannot_link
        self.balanced = balanced
        self.max_iter = max_iter

    def fit(
        self, X: ArrayLike, y: ArrayLike, same: Indices = NO_PAIRS, different: Indices = NO_PAIRS
    ) -> Self:
        """X is (frames, features); y is (frames,), integers, with -1 for no label.

        `same` and `different` are (pairs, 2): rows of X that show one person, or two.
        """
        features, given = validate_data(self, X, y, dtype=[np.float64, np.float32])
        self.classes_ = np.unique(given[given != UNLABELLED])
        if not len(self.classes_):
            raise ValueError("No frame has a label")
        labels = np.where(given == UNLABELLED, UNLABELLED, np.searchsorted(self.classes_, given))
        theta = np.zeros(features.shape[1] * len(self.classes_))

        # L_l is convex and the others are not, so its minimum is the place to start from.
        start = LinkedLogisticRegression(self.ridge, 0, 0, 0, self.balanced)
        for stage in (start, self) if len(self.classes_) > 1 else ():
            objective = stage.objective(features, labels, same, different)
            options = {"maxiter": self.max_iter, "ftol": 1e-6}
            theta = minimize(objective, theta, jac=True, method="L-BFGS-B", options=options).x
        self.coef_ = theta.reshape(features.shape[1], -1).T
        return self

    def objective(
        self, features: Floats, labels: Indices, same: Indices, different: Indices
    ) -> Callable[[Floats], Loss]:
        """The loss and its gradient as a function of theta, (features * classes,)."""
        labelled = labels != UNLABELLED
        weights = labelled / (np.bincount(labels[labelled])[labels] if self.balanced else 1.0)
        weights, others = weights / weights.sum(), ~labelled / max(int((~labelled).sum()), 1)
        terms: list[tuple[float, Callable[[Floats], Loss]]] = [
            (1.0, lambda log_p: supervised(log_p, labels, weights)),
            (self.entropy, lambda log_p: entropy(log_p, others)),
            (self.must_link, lambda log_p: must_link(log_p, same)),
            (self.cannot_link, lambda log_p: cannot_link(log_p, different)),
        ]

        def evaluate(theta: Floats) -> Loss:
            logits = features @ theta.reshape(features.shape[1], -1).astype(features.dtype)
            log_p = log_softmax(logits.astype(np.float64), axis=1)
            total, by_logit = self.ridge * float(theta @ theta), np.zeros_like(log_p)
            for weight, term in terms:
                if weight:
                    value, gradient = term(log_p)
                    total, by_logit = total + weight * value, by_logit + weight * gradient
            by_theta = features.T @ by_logit.astype(features.dtype)
            return total, by_theta.ravel() + 2 * self.ridge * theta

        return evaluate

    def predict_proba(self, X: ArrayLike) -> Floats:
        """(frames, classes), in the order of `classes_`."""
        check_is_fitted(self)
        probabilities: Floats = softmax(validate_data(self, X, reset=False) @ self.coef_.T, axis=1)
        return probabilities

    def predict(self, X: ArrayLike) -> Indices:
        best = self.predict_proba(X).argmax(axis=1)
        labels: Indices = self.classes_[best]
        return labels
