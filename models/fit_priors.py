"""Fits each kind of vector's `Prior`: python -m models.fit_priors"""

import math
from dataclasses import asdict, replace

import numpy as np
from scipy.linalg import eigh
from scipy.optimize import minimize

from models.faces import DATA, ROOT, engine_for, usable_vectors
from models.fit_features import principal_axes
from models.split import fitting_people
from seatwise.domain.people import Vectors
from seatwise.recognition.plda import Gaussians, Prior

PRIORS = ROOT / "service/seatwise/recognition/priors"
SHRINKAGE = {"sface": 0.7, "hog": 0.05, "pixels": 0.05}
"""How far both covariances move toward a sphere. SFace's values are nearly white as they come."""
ONE_CAMERA_LIKENESS = {"sface": 2.5, "hog": 2.5, "pixels": 1.0}
"""About that of the people in the fitting half of London."""
ONE_CAMERA_SHIFT = {"sface": 8.2, "hog": 1.5, "pixels": 0.0}
"""SFace's leaves 99% of the AT&T photos named. HOG has little margin to spare, and pixels none."""
PIXEL_COMPONENTS = 128
MOST_PHOTOS = 5
"""A much-photographed person counts as no more than this."""
FOLDS = 3
GALLERY_PEOPLE = 200
"""The calibration is most exact at the scores that decide in a gallery of this size."""
WRONG_LABELS = 0.01
STUDIO_PAIRS_NAMED = 0.0005


def fit_covariances(people: list[Vectors], features: str) -> Prior:
    means = np.array([photos.mean(axis=0, dtype=float) for photos in people])
    counts = np.array([len(photos) for photos in people])
    weights = counts.clip(max=MOST_PHOTOS) - 1
    scales = np.sqrt(weights / (counts - 1).clip(1))
    spread = np.vstack([(p - m) * s for p, m, s in zip(people, means, scales, strict=True)])
    within = spread.T @ spread / weights.sum()
    between = np.cov(means.T) - within * np.mean(1 / counts)

    basis = np.eye(len(within))
    if features == "pixels":
        basis = principal_axes(np.vstack(people), PIXEL_COMPONENTS)
    variances, axes = eigh(
        *(_shrunk(basis.T @ matrix @ basis, SHRINKAGE[features]) for matrix in (between, within))
    )
    return Prior(*map(np.float32, (means.mean(axis=0), basis @ axes, variances.clip(1e-3))))


def _shrunk(matrix: np.ndarray, share: float) -> np.ndarray:
    return (1 - share) * matrix + share * matrix.diagonal().mean() * np.eye(len(matrix))


def compare(prior: Prior, people: list[Vectors], enrolling: int) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of one person, and of two. Each is (pairs, 3): the log ratio, 1, and 1 - doubt."""
    known = [index for index, photos in enumerate(people) if len(photos) > enrolling]
    gallery = np.vstack([people[index][:enrolling] for index in known])
    gaussians = Gaussians(prior, np.repeat(known, enrolling).tolist(), gallery)
    probes = [p[enrolling:MOST_PHOTOS] if len(p) > enrolling else p[:1] for p in people]
    same = np.repeat(range(len(people)), [len(photos) for photos in probes])[:, None] == known
    ratios = gaussians.log_ratios(prior.project(np.vstack(probes)))
    pairs = np.stack(np.broadcast_arrays(ratios, 1, 1 - gaussians.doubt), axis=-1, dtype=float)
    return pairs[same], pairs[~same]


def calibrate(people: list[Vectors], features: str) -> dict[str, float]:
    """Logistic regression on people whom the covariances have not seen."""
    trials = []
    for fold in range(FOLDS):
        prior = fit_covariances([p for i, p in enumerate(people) if i % FOLDS != fold], features)
        trials += [compare(prior, people[fold::FOLDS], enrolling) for enrolling in (1, 3)]
    same, different = (np.vstack(pairs) for pairs in zip(*trials, strict=True))

    def loss(weights: np.ndarray) -> float:
        def log_odds(pairs: np.ndarray) -> np.ndarray:
            return np.logaddexp(pairs @ weights, math.log(WRONG_LABELS)) - math.log(GALLERY_PEOPLE)

        missed, mistaken = np.logaddexp(0, -log_odds(same)), np.logaddexp(0, log_odds(different))
        return missed.mean() + GALLERY_PEOPLE * mistaken.mean()

    best = minimize(loss, [0.2, 5, 0]).x.tolist()
    return dict(zip(("slope", "offset", "bonus_when_known"), best, strict=True))


def studio_crowd(prior: Prior, studio: list[Vectors]) -> float:
    """So that one enrolled person gives a stranger in the same studio odds of 9 only rarely."""
    _, different = compare(prior, studio, 1)
    return math.exp(np.quantile(different[:, 0], 1 - STUDIO_PAIRS_NAMED)) / 9


def main() -> None:
    for features in SHRINKAGE:
        people = usable_vectors(features, fitting_people(DATA))
        studio = usable_vectors(features, fitting_people(DATA, "london"))
        calibration = calibrate(people, features)
        prior = replace(fit_covariances(people, features), **calibration)
        prior = replace(
            prior,
            crowd=studio_crowd(prior, studio),
            one_camera_likeness=ONE_CAMERA_LIKENESS[features],
            one_camera_shift=ONE_CAMERA_SHIFT[features],
        )
        stored = asdict(prior) | {"axes": prior.axes.astype(np.float16)}
        np.savez_compressed(PRIORS / engine_for(features).fingerprint, **stored)
        print(f"{features}: {len(people)} people, {calibration}, crowd {prior.crowd:.1f}")


if __name__ == "__main__":
    main()
