"""Commands for technicians."""

import json
import sys
from contextlib import ExitStack, closing
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from seatwise.cli.options import DEFAULT_CONFIG, ConfigFile, opened, printable
from seatwise.domain.errors import SeatwiseError

app = typer.Typer()

OPERATOR = "command line"


@app.command()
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


@app.command()
def health(config_file: ConfigFile = DEFAULT_CONFIG) -> None:
    """Ask the running daemon whether it works. Exits 1 if not."""
    from seatwise.config.file import load_config
    from seatwise.tools.doctor.health import take_pulse

    pulse = take_pulse(load_config(config_file).http)
    print(json.dumps(pulse))
    raise typer.Exit(int(pulse["status"] != "ok"))


@app.command()
def backup(
    target: Annotated[Path, typer.Argument(help="A new file, or a folder to put one in.")] = Path(),
    force: Annotated[bool, typer.Option("--force", help="Replace the file.")] = False,
    config_file: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Copy the people, their faces and the event log to one file. Safe while serving."""
    from seatwise.storage.audit import AuditLog
    from seatwise.storage.backup import back_up

    if target.is_dir():
        target /= f"seatwise-{datetime.now().astimezone():%Y-%m-%d-%H%M%S}.db"
    if target.exists() and not force:
        raise SeatwiseError(f"{target} exists. Name another file, or pass --force to replace it.")
    with opened(config_file) as (_, gallery):
        back_up(gallery, target)
        print(f"Wrote {target}, with {len(gallery.people())} people. It holds faces: guard it.")
        try:
            AuditLog(gallery.database).record(OPERATOR, "backup", {})
        except SeatwiseError as error:  # a failing disk is the best reason for a backup
            print(f"It is missing from the audit log. {error}", file=sys.stderr)


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(help="A file from `seatwise backup`.")],
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
    config_file: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Put back a backup's people and faces, but nobody erased since. Safe while serving."""
    from seatwise.config.file import load_config
    from seatwise.storage import backup
    from seatwise.storage.audit import AuditLog
    from seatwise.storage.database import Database, discard, is_damaged
    from seatwise.storage.gallery import Gallery
    from seatwise.storage.lock import is_served, only_daemon

    data_dir = load_config(config_file).data_dir
    with ExitStack() as stack:
        staged, serving = stack.enter_context(backup.staged(file, data_dir)), is_served(data_dir)
        if is_damaged(data_dir):
            if serving:
                raise SeatwiseError("The database is damaged. Stop the service, and restore again.")
            _confirm("The database is damaged, and will be deleted.", yes)
            discard(data_dir)
        gallery = Gallery(stack.enter_context(closing(Database(data_dir))))
        people = {person.id for person in staged.gallery.people()}
        if newer := sum(person.id not in people for person in gallery.people()):
            _confirm(f"People who are not in the backup will be removed: {newer}.", yes)
        history = backup.brings_history(staged, gallery)
        if history and not serving:
            stack.enter_context(only_daemon(data_dir))
        backup.restore(staged, gallery, history=history and not serving)
        AuditLog(gallery.database).record(OPERATOR, "restore", {})
    print(f"Restored {len(people)} people. Erased since, and left so: {staged.erased}.")
    if history and serving:
        print("To bring back its meetings and events too, stop the service and restore again.")
    else:
        print("Its meetings and events are back too." if history else "The event log is as it was.")


def _confirm(loss: str, yes: bool) -> None:
    if not yes and not (sys.stdin.isatty() and typer.confirm(f"{loss} Go on?")):
        raise SeatwiseError(f"Nothing was changed. {loss} Pass --yes to accept that.")
