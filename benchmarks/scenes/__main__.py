"""Replays composed scenes through the daemon's own code: `python -m benchmarks.scenes`."""

import argparse
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from itertools import count, islice
from multiprocessing import get_context

import cv2

from benchmarks.accuracy.tables import print_table
from benchmarks.capacity.footage import DATA
from seatwise.vision.engine import load_engine
from tests.cutouts import people
from tests.playback import Playback, judge
from tests.stories import STORIES, compose

TUNING_SEEDS = 15_000
"""Rules and constants were chosen on seeds under this. Figures use none of those."""

engine_of = cache(load_engine)


def play(engine, kind_and_seed):
    cv2.setNumThreads(1)
    kind, seed = kind_and_seed
    cast = people(DATA)
    return judge(Playback(DATA, engine_of(engine), cast, compose(DATA, cast, kind, seed)).run())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=list(STORIES), metavar="KIND")
    parser.add_argument("--engine", choices=["neural", "classic"], default="neural")
    parser.add_argument("--scenes", type=int, default=500)
    parser.add_argument("--first-seed", type=int, default=TUNING_SEEDS)
    options = parser.parse_args()
    every = ((kind, seed) for seed in count(options.first_seed) for kind in options.kinds)
    scenes, by_kind = list(islice(every, options.scenes)), defaultdict(list)
    with ProcessPoolExecutor(mp_context=get_context("fork")) as pool:
        for (kind, seed), outcome in zip(
            scenes, pool.map(partial(play, options.engine), scenes), strict=True
        ):
            by_kind[kind.replace("_", " ")].append(outcome)
            for line in outcome.wrong_names:
                print(f"WRONG NAME {kind} {seed}: {line}", flush=True)
            for line in outcome.misses if options.engine == "neural" else ():
                print(f"missed {kind} {seed}: {line}", flush=True)
    by_kind["all"] = [outcome for outcomes in by_kind.values() for outcome in outcomes]
    rows = [
        [
            kind,
            len(outcomes),
            sum(not (one.misses or one.wrong_names) for one in outcomes),
            sum(bool(one.wrong_names) for one in outcomes),
            sum(one.sitters for one in outcomes),
            sum(one.named_in_time for one in outcomes),
        ]
        for kind, outcomes in by_kind.items()
    ]
    print_table(["Kind", "Scenes", "Right", "With a wrong name", "Sitters", "Named in 5 s"], rows)


if __name__ == "__main__":
    main()
