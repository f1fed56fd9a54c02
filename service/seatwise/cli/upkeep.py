"""The commands that check, measure, back up and restore an installation."""

import json
import sys
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from seatwise.cli.options import DEFAULT_CONFIG, ConfigFile, Yes, audit, local_operator, opened
from seatwise.cli.terminal import printable, with_progress
from seatwise.domain.errors import SeatwiseError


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


def backup(
    target: Annotated[Path, typer.Argument(help="A new file, or a folder to put one in.")] = Path(),
    force: Annotated[bool, typer.Option("--force", help="Replace the file.")] = False,
    config_file: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Copy the people, their faces and the event log to one file. Safe while serving."""
    from seatwise.people.backup import back_up
    from seatwise.storage.audit import Action

    if target.is_dir():
        target /= f"seatwise-{datetime.now().astimezone():%Y-%m-%d-%H%M%S}.db"
    if target.exists() and not force:
        raise SeatwiseError(f"{target} exists. Name another file, or pass --force to replace it.")
    with opened(config_file) as (_, gallery):
        back_up(gallery, target)
        print(f"Wrote {target}, with {len(gallery.people())} people. It holds faces: guard it.")
        audit(gallery, Action.BACKUP)


def restore(
    file: Annotated[Path, typer.Argument(help="A file from `seatwise backup`.")],
    yes: Yes = False,
    config_file: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Put back a backup's people and faces, but nobody erased since. Safe while serving."""
    from seatwise.config.file import load_config
    from seatwise.people.backup import restore_backup

    def accept(loss: str) -> None:
        if not yes and not (sys.stdin.isatty() and typer.confirm(f"{loss} Go on?")):
            raise SeatwiseError(f"Nothing was changed. {loss} Pass --yes to accept that.")

    done = restore_backup(file, load_config(config_file).data_dir, local_operator(), accept)
    print(f"Restored {done.people} people. Erased since, and left so: {done.erased}.")
    if done.took_history:
        print("Its meetings and events are back too.")
    elif done.has_history:
        print("To bring back its meetings and events too, stop the service and restore again.")
    else:
        print("The event log is as it was.")


def evaluate(
    folder: Annotated[Path, typer.Argument(help="A subfolder a person, with photos or clips.")],
    out: Annotated[Path, typer.Option(help="The folder for the report.")] = Path("evaluation"),
    enrolling: Annotated[
        int, typer.Option("--enroll", min=1, help="How many of a person's files enrol them.")
    ] = 1,
    config_file: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Measure recognition on your own people and cameras. The gallery is not touched."""
    from seatwise.config.file import Config, load_config
    from seatwise.tools.evaluation import report
    from seatwise.tools.evaluation.report import percent

    unconfigured = config_file == DEFAULT_CONFIG and not config_file.exists()
    config = Config() if unconfigured else load_config(config_file)
    found = report.evaluate(folder, config, enrolling, with_progress)
    report.write(found, out)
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
