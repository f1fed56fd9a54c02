"""The paper's model: classify every sample, and name a track by their summed probabilities.

The constants were chosen on the recordings that `benchmarks.trainer` measures.
"""

import numpy as np
from numpy.typing import NDArray
from sklearn.kernel_approximation import Nystroem
from sklearn.preprocessing import normalize

from seatwise.domain.people import Vectors
from seatwise.trainer.naming.footage import CONFIDENT, Beliefs, Footage
from seatwise.trainer.naming.learner import UNLABELLED, Floats, Indices, LinkedLogisticRegression

PROTOTYPES = 500
KERNEL_GAMMA = 0.5
STRANGERS_KEPT_OUT = 0.95


def fit_frames(footage: Footage, learner: LinkedLogisticRegression) -> Beliefs:
    labels, classes = footage.weak_labels, footage.speech.shown.shape[1]
    probabilities = footage.by_track(classify_samples(footage, labels, classes, learner))
    names = probabilities.argmax(axis=1)
    names[~_vouched_for(footage, names, labels == names)] = UNLABELLED
    best = probabilities.max(axis=1) * (names != UNLABELLED)
    return Beliefs(names, best, np.where(best >= CONFIDENT, names, UNLABELLED))


def _vouched_for(footage: Footage, names: Indices, spoke: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The learner gives every face some name, so guests need a test of their own.

    A track keeps its name if it spoke that name's lines, or if it is nearer to a track that did
    than almost all other speakers' tracks are.
    """
    voices = np.unique(names[spoke])
    if len(voices) < 2:
        return spoke
    means = normalize(footage.by_track(_centred(footage.vectors)))
    nearest = np.column_stack([(means @ means[spoke & (names == v)].T).max(axis=1) for v in voices])
    own = names[:, None] == voices
    least = np.quantile(nearest[spoke[:, None] & ~own], STRANGERS_KEPT_OUT)
    vouched: NDArray[np.bool_] = spoke | (own & (nearest > least)).any(axis=1)
    return vouched


def _centred(vectors: Vectors) -> Vectors:
    points: Vectors = normalize(vectors - vectors.mean(axis=0))
    return points


def expand(vectors: Vectors, seed: int = 0) -> Vectors:
    """Add the Gaussian kernel of the L2 distance to a random sample of the rows (section 3.4.1)."""
    points = _centred(vectors)
    count = min(PROTOTYPES, len(points))
    kernel = Nystroem(gamma=KERNEL_GAMMA, n_components=count, random_state=seed)
    return np.hstack([points, kernel.fit_transform(points)], dtype=np.float32)


def sample_links(footage: Footage, seed: int = 0) -> tuple[Indices, Indices]:
    """Pairs of samples of one person, and of two; their number is linear in the tracks' lengths."""
    random = np.random.default_rng(seed)
    counts = np.bincount(footage.owners)
    starts = counts.cumsum() - counts

    (first,) = np.nonzero(counts[footage.owners] > 1)
    start, count = starts[footage.owners[first]], counts[footage.owners[first]]
    same = np.column_stack([first, start + (first - start + random.integers(1, count)) % count])

    pairs = np.repeat(footage.overlaps, counts[footage.overlaps].min(axis=1), axis=0)
    pairs = random.permutation(pairs)[: 2 * len(footage.owners)]  # a crowd has quadratically many
    return same, starts[pairs] + random.integers(counts[pairs])


def classify_samples(
    footage: Footage, labels: Indices, classes: int, learner: LinkedLogisticRegression
) -> Floats:
    """(samples, classes): probabilities, learnt from `labels`, which are by track."""
    probabilities = np.zeros((len(footage.owners), classes))
    if (labels >= 0).any():
        features = expand(footage.vectors)
        learner.fit(features, labels[footage.owners], *sample_links(footage))
        probabilities[:, learner.classes_] = learner.predict_proba(features)
    return probabilities
