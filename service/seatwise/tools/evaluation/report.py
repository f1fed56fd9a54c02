"""Evaluates a folder with a subfolder for each person, and writes the result as JSON and HTML."""

import base64
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import jinja2
from matplotlib.figure import Figure

from seatwise.config.file import Config
from seatwise.domain.errors import SeatwiseError
from seatwise.enrolment.files import by_person
from seatwise.enrolment.vectors import current_faces
from seatwise.host.concurrency import in_order
from seatwise.live.replay import SEAT
from seatwise.storage.gallery import Faces, Gallery
from seatwise.tools.evaluation.figures import Figures, all_figures
from seatwise.tools.evaluation.material import Material, read_material
from seatwise.tools.evaluation.trials import run_rounds
from seatwise.tools.evaluation.verdict import misses, to_enrol_again, verdict
from seatwise.vision.engine import Engine, load_engine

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


def evaluate(
    folder: Path,
    config: Config,
    enrolling: int,
    progress: Progress,
    gallery: Gallery | None = None,
    seat_id: int | None = None,
) -> Figures:
    """Nobody's face is stored. With a `gallery`, nobody is enrolled from the folder."""
    if not folder.is_dir():
        raise SeatwiseError(f"{folder} is not a folder. {LAYOUT}")
    seat = next((one for one in config.seats if one.id == seat_id), SEAT)
    if seat is SEAT and seat_id is not None:
        raise SeatwiseError(f"The configuration has no seat {seat_id}. Check --seat.")
    files = by_person([folder])
    engine = load_engine(config.engine, config.recognition)

    def read(person: str) -> Material:
        own = sorted(files[person], key=_as_counted)
        return read_material(engine, person, own, 0 if gallery else enrolling, seat)

    people: list[Material] = list(progress(in_order(read, files), len(files), "Reading people"))
    faces = _match_to_gallery(people, gallery, engine) if gallery else None
    with_face = set(faces.person_ids) if faces else {one.person for one in people if one.samples}
    if not any(one.person in with_face and one.looks for one in people):
        refusals = [f" {path}: {why}." for one in people for path, why in one.refusals.items()]
        advice = "Name each subfolder as its person is named in the gallery." if gallery else LAYOUT
        raise SeatwiseError(
            f"Nobody in {folder} can be both enrolled and tried. {advice}{''.join(refusals[:1])}"
        )
    rounds = run_rounds(engine, config, people, faces)
    turns = list(progress(rounds, sum(2 - one.is_stranger for one in people), "Trying"))
    trials = [trial for turn in turns for trial in turn.trials]
    sittings = [played for turn in turns for played in turn.sittings]
    faceless = {one.person for one in people if not one.is_stranger} - with_face
    threshold = config.recognition.threshold
    report = {
        "enrol_again": to_enrol_again(trials, faceless, threshold),
        "engine": config.engine,
        "people": len(people),
        "not_in_gallery": [one.person for one in people if one.is_stranger],
        **all_figures(trials, sittings, threshold),
        "misses": misses(trials, sittings, faceless, threshold),
        "refused": {path: why for one in people for path, why in one.refusals.items()},
    }
    return {"verdict": verdict(report)} | report


def _match_to_gallery(people: Sequence[Material], gallery: Gallery, engine: Engine) -> Faces:
    """Gives each of `people` their name in the gallery, and the gallery's faces by those names."""
    everyone = gallery.people()
    uses = Counter(person.name for person in everyone)
    names = {
        one.id: one.name if uses[one.name] == 1 else f"{one.name} ({one.id})" for one in everyone
    }
    for one in people:
        by_id = gallery.person(one.person) or gallery.with_external_id(one.person)
        known = [by_id] if by_id else gallery.named(one.person)
        if len(known) > 1:
            raise SeatwiseError(
                f"Several people are called {one.person}. Name the folder by an id."
            )
        one.is_stranger = not known or known[0].declined
        one.person = names[known[0].id] if known else one.person
    faces = current_faces(gallery, engine)
    at_seats = frozenset(names[one] for one in faces.at_seats)
    return Faces([names[one] for one in faces.person_ids], faces.vectors, at_seats)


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
