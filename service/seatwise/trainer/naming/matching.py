"""Matches people to names, one to one, by what their faces do during each name's lines.

The constants were chosen on the recordings that `benchmarks.trainer` measures.
"""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import expit

from seatwise.trainer.naming.learner import UNLABELLED, Floats, Indices
from seatwise.trainer.naming.speakers import Speech

SEEN_ODDS = 2.0
"""The odds that a speaker is among the faces on screen during their lines."""
MAX_OFFERS = 3


def name_gains(by_track: Speech, people: Indices) -> Floats:
    """`name_odds`, or 0 where they are negative."""
    return name_odds(by_track, people).clip(0)


def name_odds(by_track: Speech, people: Indices) -> Floats:
    """(people, names): the log-odds for that name against none."""
    speech, tracks = by_track.pooled(people), np.bincount(people + 1)[1:]
    share = (speech.shown + 1e-9) / (speech.shown.sum(axis=0) + 0.5)
    # Someone who keeps coming back is likelier to be a speaker than a passer-by is.
    prior = np.log(SEEN_ODDS * share * np.sqrt(tracks.clip(1, 20))[:, None])
    odds: Floats = speech.evidence() + speech.presence() + prior
    return odds


def match_names(gains: Floats) -> tuple[Indices, Floats]:
    """Each person's name in the best one-to-one match, or `UNLABELLED`, and its probability.

    That probability sets the best match against the best one in which they lack that name.
    """
    gains = gains.copy()
    names, certainty = np.full(len(gains), UNLABELLED), np.zeros(len(gains))
    total = best_total(gains)
    for person, name in zip(*linear_sum_assignment(gains, maximize=True), strict=True):
        if gain := gains[person, name]:
            gains[person, name] = 0
            names[person], certainty[person] = name, expit(total - best_total(gains))
            gains[person, name] = gain
    return names, certainty


def best_total(gains: Floats) -> float:
    return float(gains[linear_sum_assignment(gains, maximize=True)].sum())


def offers(by_track: Speech, people: Indices, names: Indices) -> dict[int, list[int]]:
    """For each name that no track has: who may be that speaker, the likeliest first.

    `names` are the tracks' sure names. Only people without one are offered, and only if they are
    on screen during the speaker's lines.
    """
    if (people == UNLABELLED).all():
        return {}
    odds, shown = name_odds(by_track, people), by_track.pooled(people).shown
    taken = set(people[names != UNLABELLED].tolist())
    return {
        name: [
            person
            for person in np.argsort(-odds[:, name]).tolist()
            if person not in taken and shown[person, name] > 0
        ][:MAX_OFFERS]
        for name in range(odds.shape[1])
        if name not in names
    }
