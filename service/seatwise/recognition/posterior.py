"""Bayes's rule over the enrolled and a stranger.

`STRANGER_SHARE` is an assumption. The other constants were chosen with the sets of
`benchmarks.accuracy photos` in view.
"""

import math
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from seatwise.domain.people import Vector
from seatwise.recognition.one_camera import CameraInference
from seatwise.recognition.plda import Floats, Gaussians, Prior
from seatwise.recognition.scores import TOP_PEOPLE, CameraEvidence, Scores

STRANGER_SHARE = 1 / 3
"""The share of sitters expected not to be enrolled. The enrolled share the rest equally."""
LOOKALIKE_SHARE, LOOKALIKE_POWER = 0.11, 1.5
"""Strong chance matches are commoner than a Gaussian predicts. So the bar must rise faster than the
gallery grows, by one power at every size."""
DOUBLE_ODDS = 30
"""A runner-up with these odds against a stranger is as likely as not the leader's double."""
DOUBLE_GAP = 7
"""The standard deviation of the gap in log-odds between two photos of one person."""


class GalleryOdds:
    """Each enrolled person's odds against a stranger. A larger gallery needs a better match."""

    def __init__(self, prior: Prior, people: Gaussians, at_seats: Collection[str]) -> None:
        self.ids, self._prior, self._people = people.ids, prior, people
        self._camera = CameraInference(prior, people, at_seats)
        self._log_strangers = log_strangers(prior, len(people.ids))

    def of(self, vector: Vector) -> tuple[Floats, CameraEvidence]:
        """The log-odds, (people,), and what bears on the best match within one camera."""
        point = self._prior.project(vector)
        log_ratios = self._people.log_ratios(point)
        best = int(log_ratios.argmax())
        penalty, strictest = self._camera.penalties(point, best)
        closeness = max(float(log_ratios[best]) / self._people.perfect_ratio(best), 0.0)
        evidence = CameraEvidence(
            strictest - penalty, 0.0 if self._camera.is_at_seat(best) else closeness
        )
        return log_ratios - (self._log_strangers + penalty), evidence


def log_strangers(prior: Prior, people: int) -> float:
    """The log of the prior odds for a stranger, against one of so many enrolled people."""
    strangers = people * STRANGER_SHARE / (1 - STRANGER_SHARE)
    return math.log(strangers + LOOKALIKE_SHARE * strangers**LOOKALIKE_POWER + prior.crowd)


def posterior(ids: Sequence[str], log_odds: Floats, camera: CameraEvidence) -> Scores:
    odds = np.exp(np.clip(log_odds, -60, 60))
    stranger = 1 / (1 + float(odds.sum()))
    top = likeliest(log_odds)
    shares = odds[top].astype(np.float64) * stranger
    if len(top) > 1:
        # Between doubles, such as twins or one person under two names, the better match is chance.
        gap = float(log_odds[top[0]] - log_odds[top[1]]) / DOUBLE_GAP
        doubles = float(odds[top[1]]) / DOUBLE_ODDS * math.exp(-(gap**2) / 2)
        shares[:2] += doubles / (1 + doubles) * (shares[:2].mean() - shares[:2])
    people = {ids[index]: min(float(share), 1.0) for index, share in zip(top, shares, strict=True)}
    return Scores(people, stranger, float(log_odds[top[0]]), camera)


def likeliest(values: Floats) -> NDArray[np.intp]:
    """Where the `TOP_PEOPLE` greatest values are, greatest first."""
    top = np.argpartition(values, -min(TOP_PEOPLE, len(values)))[-TOP_PEOPLE:]
    return top[np.argsort(-values[top])]
