"""What people look like, for the track model: by PLDA where vectors allow it, or else learnt.

The constants were chosen on the recordings that `benchmarks.trainer` measures.
"""

import numpy as np

from seatwise.recognition.plda import Gaussians, Prior
from seatwise.trainer.naming.footage import Footage
from seatwise.trainer.naming.frame_model import expand
from seatwise.trainer.naming.grouping import group
from seatwise.trainer.naming.learner import UNLABELLED, Floats, Indices, LinkedLogisticRegression

MAX_SEEDS = 3000
"""The first grouping is quadratic, so it takes the best tracks; EM then places the others."""
MIN_QUALITY = 0.15
"""Backs of heads and blurs look like each other, so they never define a person."""
TOGETHER = 12.0
"""Log-odds against one person being on screen twice, as in a call's thumbnail."""
SAME_LINES = 4.0
"""Log-odds for one person where two tracks speak one name's lines, and against where two names'."""
FOLDS = 4
LOOKS = 1.5
"""How many independent looks a track's samples are worth."""


class PldaAppearance:
    """Tells which tracks show one person, by PLDA.

    It knows from the prior how faces differ in general, and so can tell a guest from the cast.
    """

    def __init__(self, footage: Footage, prior: Prior) -> None:
        self._footage, self._prior = footage, prior
        means = footage.by_track(footage.vectors)
        # A mean is shorter than its samples, and the prior is of single faces.
        lengths = footage.by_track(np.linalg.norm(footage.vectors, axis=1, keepdims=True))
        scales = lengths / np.linalg.norm(means, axis=1, keepdims=True)
        self._means = (means * scales).astype(np.float32)
        self._points = prior.project(self._means)
        self._good = footage.quality >= MIN_QUALITY

    def first_guess(self) -> Indices:
        """Groups of the good tracks."""
        footage = self._footage
        best = np.lexsort((np.bincount(footage.owners), footage.quality.round(1)))[-MAX_SEEDS:]
        seeds = np.sort(best[self._good[best]])
        people = np.full(footage.tracks, UNLABELLED)
        people[seeds] = np.arange(len(seeds))
        if len(seeds) < 2:
            return people

        alike = self._gaussians(people).log_ratios(self._points[seeds])
        together = people[footage.overlaps]
        alike[tuple(together[(together != UNLABELLED).all(axis=1)].T)] -= 2 * TOGETHER
        labels = footage.weak_labels[seeds]
        both = np.outer(labels != UNLABELLED, labels != UNLABELLED)
        alike[both] += np.where(np.equal.outer(labels, labels)[both], SAME_LINES, -SAME_LINES)
        people[seeds] = group(((alike + alike.T) / 2).astype(np.float64), footage.speech.of(seeds))
        return people

    def log_ratios(self, people: Indices) -> Floats:
        ratios: Floats = self._gaussians(people).log_ratios(self._points).astype(np.float64)
        # A poor picture is weak evidence, for and against.
        ratios *= (self._footage.quality / (2 * MIN_QUALITY)).clip(0.2, 1)[:, None]
        return ratios

    def shares(self, people: Indices) -> Floats:
        """In proportion to the tracks so far. Otherwise a few odd poses would attract ever more."""
        counts = np.bincount(people + 1)[1:]
        shares: Floats = counts / counts.sum()
        return shares

    def _gaussians(self, people: Indices) -> Gaussians:
        members = people != UNLABELLED
        has_good = np.bincount(people[members], self._good[members]) > 0
        (chosen,) = np.nonzero(members & (self._good | ~has_good[people]))
        chosen = chosen[np.argsort(people[chosen], kind="stable")]
        return Gaussians(self._prior, list(map(str, people[chosen])), self._means[chosen])


class LearntAppearance:
    """Tells which tracks show one person, by a classifier that is fitted to the recording.

    P(x | person) is taken as proportional to the learner's P(person | x), as the paper has it.

    A track is scored by a learner that has not seen it, or it would only echo its own label.
    """

    def __init__(self, footage: Footage) -> None:
        self._footage, self._features = footage, expand(footage.vectors)

    def first_guess(self) -> Indices:
        return self._footage.weak_labels.copy()

    def shares(self, people: Indices) -> Floats:
        """All equal. With such weak likenesses, the commonest person would get every track."""
        return np.full(people.max() + 1, 1 / (people.max() + 1))

    def log_ratios(self, people: Indices) -> Floats:
        owners, count = self._footage.owners, int(people.max()) + 1
        folds = np.empty_like(people)
        folds[np.argsort(people, kind="stable")] = np.arange(len(people)) % FOLDS
        probabilities = np.full((len(owners), count), 1 / count)
        for fold in range(FOLDS):
            held_out = folds[owners] == fold
            known = ~held_out & (people[owners] != UNLABELLED)
            if known.any() and held_out.any():
                learner = LinkedLogisticRegression(1e-4, 0, 0, 0, balanced=True)
                learner.fit(self._features[known], people[owners[known]])
                seen = learner.predict_proba(self._features[held_out]) * len(learner.classes_)
                probabilities[np.ix_(held_out, learner.classes_)] = seen / count
        return LOOKS * np.log(self._footage.by_track(probabilities) * count + 1e-9)
