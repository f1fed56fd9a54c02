"""Evaluates a folder with a subfolder for each person, and writes the result as JSON and HTML."""

import base64
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.figure import Figure

from seatwise.config.file import Config
from seatwise.domain.errors import SeatwiseError
from seatwise.enrolment.files import by_person
from seatwise.host.concurrency import in_order
from seatwise.tools.evaluation.figures import Figures, all_figures
from seatwise.tools.evaluation.material import Material, read_material
from seatwise.tools.evaluation.trials import run_rounds
from seatwise.vision.engine import load_engine

MATRIX_PEOPLE = 40
Progress = Callable[[Iterable[Any], int, str], Iterable[Any]]
"""Takes the items, their count and what is being done."""

LAYOUT = "Give a folder with a subfolder a person, holding two or more photos, or a clip."


def percent(share: float | None) -> str:
    return "n/a" if share is None else f"{share:.1%}" if not 0 < share < 0.01 else f"{share:.2%}"


def render(report: Figures) -> str:
    pages = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    pages.filters["percent"] = percent
    cells = {(cell["person"], cell["named"]): cell["looks"] for cell in report["confusion"]}
    totals = Counter[str | None]()
    for (person, _), looks in cells.items():
        totals[person] += looks
    return pages.get_template("page.html").render(
        report=report,
        trade_off=_embedded(_trade_off(report)),
        calibration=_embedded(_calibration(report)),
        cells=cells,
        totals=totals,
        shown=_worst_people(report),
    )


def _worst_people(report: Figures) -> list[str]:
    """Both sides of each wrong name, then those with the lowest F1."""
    wrong = [cell for cell in report["confusion"] if cell["named"] not in (None, cell["person"])]
    people = report["classification"]
    ranked = [cell[side] for cell in wrong for side in ("person", "named") if cell[side]]
    ranked += sorted(people, key=lambda person: people[person]["f1"])
    return sorted(list(dict.fromkeys(ranked))[:MATRIX_PEOPLE])


def _trade_off(report: Figures) -> Figure:
    figure = Figure((5, 4), layout="constrained")
    axes = figure.subplots()
    rows = report["by_threshold"]
    strangers, named = ([100 * (row[k] or 0) for row in rows] for k in ("strangers_named", "named"))
    axes.plot(strangers, named, "o-", label="other thresholds", clip_on=False)
    chosen = [row["threshold"] for row in rows].index(report["threshold"])
    label = f"this room's: {report['threshold']}"
    axes.plot(strangers[chosen], named[chosen], "o", markersize=11, label=label, clip_on=False)
    axes.set(xlabel="Strangers named (%)", ylabel="Enrolled people named (%)")
    axes.set(xlim=(0, max(*strangers, 1) * 1.05), ylim=(max(min(named) - 5, 0), 100))
    axes.legend()
    return figure


def _calibration(report: Figures) -> Figure:
    figure = Figure((5, 4), layout="constrained")
    axes = figure.subplots()
    said, right = ([row[key] for row in report["calibration"]] for key in ("probability", "right"))
    axes.plot([0, 1], [0, 1], ":", color="grey", label="exact; above it is cautious")
    axes.plot(said, right, "o-", label="measured")
    axes.set(xlabel="Probability given to the likeliest person", ylabel="Share that was right")
    axes.legend()
    return figure


def _embedded(figure: Figure) -> str:
    drawn = io.BytesIO()
    figure.savefig(drawn, format="svg")
    return f"data:image/svg+xml;base64,{base64.b64encode(drawn.getvalue()).decode()}"


def evaluate(folder: Path, config: Config, enrolling: int, progress: Progress) -> Figures:
    """Nothing of anybody's face is stored, and the room's gallery plays no part."""
    if not folder.is_dir():
        raise SeatwiseError(f"{folder} is not a folder. {LAYOUT}")
    files = by_person([folder])
    engine = load_engine(config.engine, config.recognition)

    def read(person: str) -> Material:
        return read_material(engine, person, sorted(files[person], key=_as_counted), enrolling)

    people: list[Material] = list(progress(in_order(read, files), len(files), "Reading people"))
    if not any(one.samples and one.looks for one in people):
        refusals = [f" {path}: {why}." for one in people for path, why in one.refusals.items()]
        raise SeatwiseError(
            f"Nobody in {folder} can be both enrolled and tried. {LAYOUT}{''.join(refusals[:1])}"
        )
    turns = list(progress(run_rounds(engine, config, people), 2 * len(people), "Trying"))
    trials = [trial for turn in turns for trial in turn.trials]
    sittings = [played for turn in turns for played in turn.sittings]
    return {
        "engine": config.engine,
        "people": len(people),
        **all_figures(trials, sittings, config.recognition.threshold),
        "refused": {path: why for one in people for path, why in one.refusals.items()},
    }


def write(report: Figures, folder: Path) -> None:
    """As report.json and report.html."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "report.json").write_text(json.dumps(report, indent=1))
        (folder / "report.html").write_text(render(report), "utf-8", errors="replace")
    except OSError as error:
        raise SeatwiseError(f"Cannot write to {folder}: {error.strerror}. Change --out.") from None


def _as_counted(path: Path) -> str:
    """So that 2.jpg comes before 10.jpg."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(path).casefold())
