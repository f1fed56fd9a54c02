"""The model of the paper's conclusion: each track has one hidden person, found by EM.

Samples are noisy observations of that person, speech is a prior on them, and tracks that overlap
cannot share one. A person need not have a name: guests are people too, and so draw their own
tracks away from the cast. A name goes to at most one person, and a person has at most one name,
so a constant speaker cannot swallow a rare one.

The constants were chosen on the recordings that `benchmarks.trainer` measures.
"""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from seatwise.trainer.naming.footage import CONFIDENT, Beliefs, Footage
from seatwise.trainer.naming.learner import UNLABELLED, Floats, Indices
from seatwise.trainer.naming.matching import match_names, name_gains

MAX_ROUNDS = 8
MAX_SPEECH = 2.5
"""The most log-odds that its own speech adds to a track: a subtitle may simply be wrong."""
FRAGMENT = 3.0
"""The mean log-likelihood ratio from which a nameless person is taken for a named one."""
STRANGERS = 0.2
"""The prior share of tracks that show nobody seen elsewhere, or no face."""


class Appearance(Protocol):
    """A model of which tracks show the same person."""

    def first_guess(self) -> Indices:
        """(tracks,): people numbered from 0, or `UNLABELLED`."""

    def shares(self, people: Indices) -> Floats:
        """(people,): the prior that a track shows that person, if it shows one of them."""

    def log_ratios(self, people: Indices) -> Floats:
        """(tracks, people): how much more each track looks like that person than like anybody."""


def fit_tracks(footage: Footage, appearance: Appearance) -> Beliefs:
    people = appearance.first_guess()
    own_speech = footage.speech.evidence().clip(-MAX_SPEECH, MAX_SPEECH)
    for _ in range(MAX_ROUNDS):
        members = people != UNLABELLED
        if not members.any():
            return Beliefs(people, np.zeros(len(people)), people)
        people[members] = np.unique(people[members], return_inverse=True)[1]

        # M: what each person looks like, and what they are called.
        log_odds = appearance.log_ratios(people)
        names, certainty = match_names(name_gains(footage.speech, people))

        named = names != UNLABELLED
        log_odds[:, _fragments(log_odds, people, named, footage.overlaps)] = -np.inf

        # E: who is in each track.
        log_odds += np.log((1 / STRANGERS - 1) * appearance.shares(people))
        log_odds[:, named] += own_speech[:, names[named]] * certainty[named]
        likeliest, probabilities = exclusive_choice(log_odds, footage.overlaps)
        before, people = people, np.where(probabilities > 0.5, likeliest, UNLABELLED)
        if np.array_equal(before, people):
            break
    sure = np.where(probabilities >= CONFIDENT, likeliest, UNLABELLED)
    return Beliefs(names[likeliest], probabilities * certainty[likeliest], sure)


def _fragments(
    log_ratios: Floats, people: Indices, named: NDArray[np.bool_], overlaps: Indices
) -> list[int]:
    """Join a nameless person to a named one whom they resemble and never appear with."""
    together = np.zeros((len(named) + 1, len(named) + 1), bool)
    together[tuple(people[overlaps].T)] = True
    candidates = named & ~(together | together.T)[:-1, :-1]
    return [
        person
        for person in np.flatnonzero(~named).tolist()
        if (log_ratios[people == person].mean(axis=0)[candidates[person]] > FRAGMENT).any()
    ]


def exclusive_choice(log_odds: Floats, overlaps: Indices) -> tuple[Indices, Floats]:
    """Each track's person and probability, against a stranger whose log-odds are 0.

    The surest track chooses first, and its person is then closed to the tracks that it overlaps.
    """
    neighbours: list[list[int]] = [[] for _ in log_odds]
    for one, other in overlaps.tolist():
        neighbours[one].append(other)
        neighbours[other].append(one)
    options = np.column_stack([log_odds, np.zeros(len(log_odds))])
    people, probabilities = np.zeros(len(log_odds), np.intp), np.zeros(len(log_odds))
    for track in np.argsort(-log_odds.max(axis=1), kind="stable"):
        people[track] = person = options[track, :-1].argmax()
        probabilities[track] = softmax(options[track])[person]
        if probabilities[track] > 0.5:
            options[neighbours[track], person] = -np.inf
    return people, probabilities
