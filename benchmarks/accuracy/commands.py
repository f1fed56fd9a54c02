"""The same as `photos`, but through `seatwise enroll` and `seatwise identify`."""

import json
from pathlib import Path

from benchmarks.accuracy.photos import MOST_TRIED, split
from models.split import People
from seatwise.recognition.scores import Scores
from seatwise.tools.evaluation.trials import Trial
from tests.harness import Site, name_in


def try_commands(folder: Path, people: People, enrolled: int) -> list[Trial]:
    known, strangers = split(people, enrolled, photos=1, seed=0)
    site = Site(folder)
    for label in known:
        link = folder / "photos" / Path(label).name / people[label][0].name
        link.parent.mkdir(parents=True)
        link.symlink_to(people[label][0].resolve())
    site.run("enroll", folder / "photos")

    tried = [(file, True) for label in known for file in people[label][1:][:MOST_TRIED]]
    tried += [(file, False) for label in strangers for file in people[label][:MOST_TRIED]]
    lines = site.run("identify", "--json", *(file.resolve() for file, _ in tried)).stdout
    trials = []
    for (file, is_known), answer in zip(tried, map(json.loads, lines.splitlines()), strict=True):
        named = {name_in(answer): answer["probability"]} if answer["person"] else {}
        trials.append(Trial(file.parent.name, is_known, Scores(named, 1 - sum(named.values()))))
    return trials
