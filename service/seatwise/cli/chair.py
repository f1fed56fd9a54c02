"""Commands for meetings, the control system and the API's description."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from seatwise.cli.options import (
    DEFAULT_CONFIG,
    ConfigFile,
    audit,
    local_client,
    opened,
    write_private,
)
from seatwise.cli.terminal import printable
from seatwise.domain.errors import SeatwiseError

app = typer.Typer()
meetings = typer.Typer(no_args_is_help=True, help="Start and end meetings; export attendance.")
control = typer.Typer(no_args_is_help=True, help="The link to the control system.")
app.add_typer(meetings, name="meetings")
app.add_typer(control, name="control")


@meetings.command()
def start(
    title: Annotated[str, typer.Argument()] = "Meeting", config_file: ConfigFile = DEFAULT_CONFIG
) -> None:
    """Start a meeting in the running daemon, and print its id."""
    with local_client(config_file, operator=True) as client:
        print(client.call("POST", "meetings", {"title": printable(title)})["id"])


@meetings.command()
def end(config_file: ConfigFile = DEFAULT_CONFIG) -> None:
    """End the running meeting, and print its id."""
    with local_client(config_file, operator=True) as client:
        print(client.call("POST", "meetings/latest/end")["id"])


@meetings.command("list")
def list_meetings(config_file: ConfigFile = DEFAULT_CONFIG) -> None:
    """Print each meeting's id, start, end and title, the newest first."""
    from seatwise.attendance import report
    from seatwise.storage.events import EventLog

    with opened(config_file) as (_, gallery):
        for one in (span.record for span in report.meetings(EventLog(gallery.database))):
            ended_at = one["ended_at"] or "running"
            print(f"{one['id']}  {one['started_at']}  {ended_at:20}  {printable(one['title'])}")


@meetings.command()
def attendance(
    meeting: Annotated[str, typer.Argument(help="A meeting's id.")] = "latest",
    out: Annotated[Path | None, typer.Option(help="A .csv, .xlsx or .json file.")] = None,
    config_file: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Export presence and speaking time by person. Without --out, print CSV."""
    import codecs

    from seatwise.attendance.report import report
    from seatwise.attendance.sheets import WRITERS
    from seatwise.domain.people import with_former_ids
    from seatwise.domain.seats import Moment
    from seatwise.storage.audit import Action
    from seatwise.storage.events import EventLog
    from seatwise.storage.folder import is_served

    write = WRITERS.get(suffix := out.suffix.lower() if out else ".csv")
    if write is None:
        raise SeatwiseError(f"End the name of --out with one of {', '.join(WRITERS)}.")
    with opened(config_file) as (config, gallery):
        people = with_former_ids({one.id: one for one in gallery.people()}, gallery.merges())
        now = Moment.now() if is_served(config.data_dir) else None
        found = report(EventLog(gallery.database), meeting.strip().lower(), people, now)
        if out:
            write_private(out, write(found))
        else:
            sys.stdout.buffer.write(write(found).removeprefix(codecs.BOM_UTF8))
        actions = {
            ".csv": Action.EXPORT_ATTENDANCE_CSV,
            ".xlsx": Action.EXPORT_ATTENDANCE_XLSX,
            ".json": Action.EXPORT_ATTENDANCE_JSON,
        }
        audit(gallery, actions[suffix], meeting=found["meeting"]["id"])


@control.command()
def status(config_file: ConfigFile = DEFAULT_CONFIG) -> None:
    """Print the running daemon's link: what it would write, and what it has flagged."""
    from seatwise.domain.control import ControlStatus

    with local_client(config_file, operator=True) as client:
        link = ControlStatus.model_validate(client.call("GET", "control"))
    if not link.configured:
        raise SeatwiseError("The daemon has no control system. Add [control], and restart it.")
    lines = [link.problem or f"Connected to {link.driver}.", link.held or "Seating is written."]
    for one in link.pending:
        lines.append(f"Would {one.action} {one.delegate.name} at seat {one.label}.")
    for line in lines + [f"Flag: {flag.message}" for flag in link.flags]:
        print(printable(line))


@control.command()
def simulate(
    names: Annotated[list[str] | None, typer.Argument(help="Its delegates.")] = None,
    port: Annotated[int, typer.Option(min=1, max=65535, help="On 127.0.0.1.")] = 8890,
    seats: Annotated[int, typer.Option(min=1, max=5000, help="Numbered from 1.")] = 8,
    state: Annotated[Path | None, typer.Option(help="Keep its state in this file.")] = None,
) -> None:
    """Run a simulated control system with a meeting in session, for either driver."""
    import asyncio

    from seatwise.tools.simulator.serve import hall_in_session, kept_in, simulate_until_stopped

    def announce() -> None:
        print(f'Write url = "http://127.0.0.1:{port}" under [control]. Ctrl+C stops.', flush=True)

    hall = hall_in_session(range(1, seats + 1), map(printable, names or ()))
    asyncio.run(simulate_until_stopped(kept_in(state, hall) if state else hall, port, announce))


@app.command()
def schemas(folder: Annotated[Path, typer.Argument()] = Path()) -> None:
    """Write the OpenAPI file for chair software, and the JSON Schema of events."""
    from seatwise.api.app import chair_documents

    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in chair_documents().items():
            (folder / name).write_text(text, encoding="utf-8")
            print(folder / name)
    except OSError as error:
        raise SeatwiseError(f"Cannot write into {folder}: {error.strerror}.") from None
