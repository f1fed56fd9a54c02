"""The commands that check and measure an installation."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from seatwise.cli.options import DEFAULT_CONFIG, ConfigFile, opened
from seatwise.cli.terminal import printable, with_progress


def doctor(
    seat: Annotated[
        list[int] | None, typer.Option(help="Check only this seat's camera. Repeatable.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="A JSON object a line.")] = False,
    config_file: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Check the installation and every camera. Exits 1 if anything fails."""
    from seatwise.tools.doctor.checks import examine
    from seatwise.tools.doctor.results import Grade

    grades = []
    for finding in examine(config_file, seat or ()):
        grades.append(finding.grade)
        if as_json:
            print(json.dumps(asdict(finding)), flush=True)
            continue
        fix = f"\n{'':<20}Fix: {printable(finding.fix)}" if finding.fix else ""
        grade, detail = finding.grade.upper(), printable(finding.detail)
        print(f"{grade:<4} {printable(finding.subject):<14} {detail}{fix}", flush=True)
    if not as_json:
        print(f"\nFailures: {grades.count(Grade.FAIL)}. Warnings: {grades.count(Grade.WARN)}.")
    raise typer.Exit(int(Grade.FAIL in grades))


def health(config_file: ConfigFile = DEFAULT_CONFIG) -> None:
    """Ask the running daemon whether it works. Exits 1 if not."""
    from seatwise.config.file import load_config
    from seatwise.tools.doctor.health import take_pulse

    pulse = take_pulse(load_config(config_file).http)
    print(json.dumps(pulse))
    raise typer.Exit(int(pulse["status"] != "ok"))


def evaluate(
    folder: Annotated[Path, typer.Argument(help="A subfolder a person, with photos or clips.")],
    out: Annotated[Path, typer.Option(help="The folder for the report.")] = Path("evaluation"),
    enrolling: Annotated[
        int, typer.Option("--enroll", min=1, help="How many of a person's files enrol them.")
    ] = 1,
    use_gallery: Annotated[
        bool, typer.Option("--gallery", help="Try every file against the room's own gallery.")
    ] = False,
    seat: Annotated[
        int | None, typer.Option(help="The files are from this seat's camera: use its region.")
    ] = None,
    config_file: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Measure recognition on your own people and cameras. Nobody is enrolled by it."""
    from seatwise.config.file import Config, load_config
    from seatwise.tools.evaluation import report
    from seatwise.tools.evaluation.report import percent

    unconfigured = config_file == DEFAULT_CONFIG and not config_file.exists()
    if use_gallery:
        with opened(config_file) as (config, gallery):
            found = report.evaluate(folder, config, enrolling, with_progress, gallery, seat)
    else:
        config = Config() if unconfigured else load_config(config_file)
        found = report.evaluate(folder, config, enrolling, with_progress, seat_id=seat)
    report.write(found, out)
    print(found["verdict"])
    for one in found["enrol_again"]:
        print(printable(f"Enrol {one['person']} again: {one['reason']}."))
    if found["not_in_gallery"]:
        print(printable(f"Tried only as strangers: {'; '.join(found['not_in_gallery'])}."))
    print(
        f"People: {found['people']}. Engine: {config.engine}. "
        f"Files refused: {len(found['refused'])}.\n"
        f"Looks at enrolled people: {found['enrolled_looks']}. Named: {percent(found['named'])}. "
        f"Misnamed: {percent(found['misnamed'])}. F1: {percent(found['f1'])}.\n"
        f"Looks at strangers: {found['stranger_looks']}. "
        f"Named: {percent(found['strangers_named'])}."
    )
    if sittings := found["sittings"]:
        print(
            f"Sittings: {sittings['enrolled']}. Named: {sittings['named']}. "
            f"Misnamed: {sittings['misnamed']}. Named as strangers: {sittings['strangers_named']}."
        )
    print(printable(f"Report: {out / 'report.html'}, and report.json beside it."))
