"""Measures the trainer: `python -m benchmarks.trainer [PART...]`."""

import argparse
from functools import partial

from benchmarks.trainer import episode, speakers, speed

PARTS = {
    "speed": partial(speed.episode, "neural"),
    "speed-classic": partial(speed.episode, "classic"),
    "meeting": speed.meeting,
    "hour": speed.hour,
    "ablation": partial(episode.ablation, "neural"),
    "ablation-classic": partial(episode.ablation, "classic"),
    "excerpts": episode.excerpts,
    "few-lines": episode.few_lines,
    "weak-labels": speakers.weak_labels,
    "sound": speakers.sound,
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
parts = parser.parse_args().parts or list(PARTS)
if unknown := set(parts) - set(PARTS):
    parser.error(f"no part is called {', '.join(unknown)}; choose from {', '.join(PARTS)}")
if not episode.VIDEO.is_file():
    parser.error(f"{episode.VIDEO} is missing; set SEATWISE_TEST_DATA")
for part in parts:
    print(f"\n## {part}\n")
    PARTS[part]()
