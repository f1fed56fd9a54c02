"""A first guess at which tracks show one person.

The constants were chosen on the recordings that `benchmarks.trainer` measures.
"""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from seatwise.trainer.naming.learner import Floats, Indices
from seatwise.trainer.naming.matching import best_total, match_names, name_gains
from seatwise.trainer.naming.speakers import Speech

SAME_PERSON = 1.0
"""The mean log-likelihood ratio between two groups of tracks above which they are one."""
UNMISTAKABLE = 15.0
TIGHTER = 10.0
"""Two lookalikes form two clusters, each this much tighter than both. One person's poses do not."""
DOUBTED = 0.25
"""Look-alikes before one camera are commoner than the prior says, so against speech a likeness
counts only for this share."""


def group(alike: Floats, speech: Speech) -> Indices:
    """Average-linkage clusters of `alike`, (tracks, tracks): log-likelihood ratios for one person.

    A cluster is split again where a part of it speaks the lines of a name that nobody has.
    """
    top = float(alike.max())
    tree = linkage(squareform(top - alike, checks=False), "average")
    people: Indices = fcluster(tree, top - SAME_PERSON, "distance").astype(np.intp) - 1

    leaves = [np.array([track]) for track in range(len(alike))]
    for one, other in tree[:, :2].astype(int):
        leaves.append(np.concatenate([leaves[one], leaves[other]]))
    heights = top - tree[:, 2]
    within = np.r_[np.full(len(alike), np.inf), heights][tree[:, :2].astype(int)].min(axis=1)
    two_lumps = (heights >= SAME_PERSON) & (heights < UNMISTAKABLE) & (within > heights + TIGHTER)
    for merge in np.flatnonzero(two_lumps)[::-1]:
        part = min((leaves[int(child)] for child in tree[merge, :2]), key=len)
        people = _split(people, part, speech, DOUBTED * heights[merge])
    return people


def _split(people: Indices, part: Indices, speech: Speech, cost: float) -> Indices:
    """With `part` as a person of their own, if the name that this finds is worth the cost."""
    owner = int(people[int(part[0])])
    whole = np.flatnonzero(people == owner)
    halves = name_gains(speech.of(whole), np.isin(whole, part).astype(np.intp))
    if len(part) == len(whole) or not halves.any(axis=1).all() or np.ptp(halves.argmax(1)) == 0:
        return people
    trial = people.copy()
    trial[part] = people.max() + 1
    before, after = name_gains(speech, people), name_gains(speech, trial)
    _, chances = match_names(after)
    both_named = chances[owner] > 0.8 and chances[-1] > 0.8
    return trial if both_named and best_total(after) > best_total(before) + cost else people
