"""Turns trials into figures, as plain data that is ready for JSON. A share of nothing is None."""

import statistics
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from seatwise.recognition.posterior import STRANGER_SHARE
from seatwise.tools.evaluation.trials import Played, Trial

THRESHOLDS = (0.51, 0.6, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.999)
CALIBRATION_EDGES = (0.0, 0.1, 0.3, 0.5, 0.7, 0.9, 0.99, 1.0)
CONFUSED_PAIRS = 20

Figures = dict[str, Any]


def share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def shares(trials: Sequence[Trial], threshold: float) -> Figures:
    answers = [(trial, trial.scores.decide(threshold)) for trial in trials]
    enrolled = [(trial.person, name) for trial, name in answers if trial.enrolled]
    strangers = [name for trial, name in answers if not trial.enrolled]
    right = sum(person == name for person, name in enrolled)
    return {
        "threshold": threshold,
        "enrolled_looks": len(enrolled),
        "stranger_looks": len(strangers),
        "named": share(right, len(enrolled)),
        "misnamed": share(sum(name is not None for _, name in enrolled) - right, len(enrolled)),
        "strangers_named": share(sum(name is not None for name in strangers), len(strangers)),
    }


def confusion(trials: Sequence[Trial], threshold: float) -> list[Figures]:
    """The cells that are not 0. A `person` of None is a stranger, and a `named` of None no name."""
    cells = Counter(
        (trial.person if trial.enrolled else None, trial.scores.decide(threshold))
        for trial in trials
    )
    return [{"person": row, "named": column, "looks": n} for (row, column), n in cells.items()]


def classification(cells: Sequence[Figures]) -> Figures:
    """Precision, recall and F1 by person. A stranger given their name lowers their precision."""
    tried, given, right = Counter[str](), Counter[str](), Counter[str]()
    for cell in cells:
        tried[cell["person"]] += cell["looks"]
        given[cell["named"]] += cell["looks"]
        right[cell["person"]] += cell["looks"] * (cell["person"] == cell["named"])
    people: dict[str, Figures] = {
        person: {
            "precision": share(right[person], given[person]),
            "recall": right[person] / looks,
            "f1": 2 * right[person] / (given[person] + looks),
            "looks": looks,
        }
        for person, looks in tried.items()
        if person is not None
    }
    f1 = share(sum(figures["f1"] for figures in people.values()), len(people))
    return {"f1": f1, "people": people}


def calibration(trials: Sequence[Trial]) -> list[Figures]:
    """How often the likeliest person is right, by the probability that they were given.

    Strangers are weighted to the share of looks that the probabilities assume.
    """
    said = np.array([trial.scores.of(trial.scores.leader) for trial in trials])
    right = np.array([trial.scores.leader == trial.person for trial in trials])
    enrolled = np.array([trial.enrolled for trial in trials])
    count = int(enrolled.sum())
    weights = np.where(
        enrolled,
        (1 - STRANGER_SHARE) / max(count, 1),
        STRANGER_SHARE / max(len(trials) - count, 1),
    )
    bins = np.digitize(said, CALIBRATION_EDGES[1:-1])
    return [
        {
            "from": CALIBRATION_EDGES[index],
            "to": CALIBRATION_EDGES[index + 1],
            "looks": int((inside := bins == index).sum()),
            "probability": float(np.average(said[inside], weights=weights[inside])),
            "right": float(np.average(right[inside], weights=weights[inside])),
        }
        for index in np.unique(bins)
    ]


def most_confused(trials: Sequence[Trial], threshold: float) -> list[Figures]:
    """Who was taken for whom, or nearly."""
    pairs: dict[tuple[str, str], list[float]] = {}
    for trial in trials:
        for other, probability in trial.scores.people.items():
            if other != trial.person and probability >= 0.25:
                pairs.setdefault((trial.person, other), []).append(probability)
    rows: list[Figures] = [
        {
            "person": person,
            "taken_for": other,
            "named": sum(probability >= threshold for probability in found),
            "highest_probability": max(found),
        }
        for (person, other), found in pairs.items()
    ]
    rows.sort(key=lambda row: (row["named"], row["highest_probability"]), reverse=True)
    return rows[:CONFUSED_PAIRS]


def by_sitting(sittings: Sequence[Played]) -> Figures:
    enrolled = [one for one in sittings if one.enrolled]
    strangers = [one for one in sittings if not one.enrolled]
    named = [(one, one.named_after_s) for one in enrolled if one.named_after_s is not None]
    return {
        "enrolled": len(enrolled),
        "named": len(named),
        "misnamed": sum(bool(one.wrong_names) for one in enrolled),
        "median_named_after_s": statistics.median(s for _, s in named) if named else None,
        "held": share(
            sum(one.held_s for one, _ in named), sum(one.length_s - s for one, s in named)
        ),
        "strangers": len(strangers),
        "stranger_people": len({one.person for one in strangers}),
        "stranger_minutes": sum(one.length_s for one in strangers) / 60,
        "strangers_named": sum(bool(one.wrong_names) for one in strangers),
    }


def all_figures(trials: Sequence[Trial], sittings: Sequence[Played], threshold: float) -> Figures:
    cells = confusion(trials, threshold)
    report = classification(cells)
    return shares(trials, threshold) | {
        "f1": report["f1"],
        "sittings": by_sitting(sittings) if sittings else None,
        "by_threshold": [shares(trials, one) for one in sorted({*THRESHOLDS, threshold})],
        "calibration": calibration(trials),
        "most_confused": most_confused(trials, threshold),
        "classification": report["people"],
        "confusion": cells,
    }
