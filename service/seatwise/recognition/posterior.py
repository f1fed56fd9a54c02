"""Bayes's rule over the enrolled and a stranger.

`STRANGER_SHARE` is an assumption. The other constants were chosen with the sets of
`benchmarks.accuracy photos` in view.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from seatwise.domain.people import Vector
from seatwise.recognition.plda import Floats, Gaussians, Prior
from seatwise.recognition.scores import TOP_PEOPLE, Scores

STRANGER_SHARE = 1 / 3
"""The share of sitters expected not to be enrolled. The enrolled share the rest equally."""
DOUBLE_ODDS = 30
"""A runner-up with these odds against a stranger is as likely as not the leader's double."""
DOUBLE_GAP = 7
"""The standard deviation of the gap in log-odds between two photos of one person."""


def odds_against_stranger(prior: Prior, people: Gaussians, vector: Vector) -> Floats:
    """(people,): each one's log-odds, so a larger gallery needs a better match."""
    point = prior.project(vector)
    log_ratios = people.log_ratios(point)
    strangers = len(people.ids) * STRANGER_SHARE / (1 - STRANGER_SHARE)
    strangers *= _lookalikes(len(people.ids))
    resemblance = people.resemblance(point, besides=int(log_ratios.argmax()))
    strangers *= math.exp(prior.resemblance_weight * resemblance)
    return log_ratios - math.log(strangers + prior.crowd)


def _lookalikes(people: int) -> float:
    """How many times commoner a stranger's lookalike is than a Gaussian predicts.

    The last term lifts the bar, from 700 people on, over the lookalikes in the fit's data.
    """
    return 1 + people / 250 + min((people / 350) ** 4, 16)


def posterior(ids: Sequence[str], log_odds: Floats) -> Scores:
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
    return Scores(people, stranger, float(log_odds[top[0]]))


def likeliest(values: Floats) -> NDArray[np.intp]:
    """Where the `TOP_PEOPLE` greatest values are, greatest first."""
    top = np.argpartition(values, -min(TOP_PEOPLE, len(values)))[-TOP_PEOPLE:]
    return top[np.argsort(-values[top])]
