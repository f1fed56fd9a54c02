"""Commands for meetings, the control system and the API's description."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from seatwise.cli.options import DEFAULT_CONFIG, ConfigFile, opened, printable
from seatwise.domain.errors import SeatwiseError

if TYPE_CHECKING:
    from seatwise.client import Client

app = typer.Typer()
meetings = typer.Typer(no_args_is_help=True, help="Start and end meetings; export attendance.")
control = typer.Typer(no_args_is_help=True, help="The link to the control system.")
app.add_typer(meetings, name="meetings")
app.add_typer(control, name="control")


def local_client(config_file: Path, *, operator: bool = False) -> "Client":
    from seatwise.client import Client
    from seatwise.config.file import load_config
    from seatwise.storage.tokens import load_tokens

    config = load_config(config_file)
    if not config.data_dir.is_dir():
        raise SeatwiseError(f"There is no {config.data_dir} yet. Start `seatwise serve`.")
    tokens = load_tokens(config.data_dir)
    token = tokens.operator if operator else tokens.read_only
    # A certificate is made out to the node's name, and this is a call to its own address.
    return Client(config.http.local_url, token, verify=False)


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
    from datetime import UTC, datetime

    from seatwise.attendance.report import report
    from seatwise.attendance.sheets import WRITERS
    from seatwise.storage.events import EventLog
    from seatwise.storage.lock import is_served

    write = WRITERS.get(out.suffix.lower() if out else ".csv")
    if write is None:
        raise SeatwiseError(f"End the name of --out with one of {', '.join(WRITERS)}.")
    with opened(config_file) as (config, gallery):
        people = {person.id: person for person in gallery.people()}
        now = datetime.now(UTC) if is_served(config.data_dir) else None
        content = write(report(EventLog(gallery.database), meeting.strip().lower(), people, now))
    if out is None:
        sys.stdout.buffer.write(content.removeprefix(codecs.BOM_UTF8))
        return
    try:
        out.touch(mode=0o600)
        out.write_bytes(content)
    except OSError as error:
        raise SeatwiseError(f"Cannot write {out}: {error.strerror}.") from None


@control.command()
def status(config_file: ConfigFile = DEFAULT_CONFIG) -> None:
    """Print the running daemon's link: what it would write, and what it has flagged."""
    from seatwise.live.linkage import ControlStatus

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
    from seatwise.api.chair.description import documents

    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in documents().items():
            (folder / name).write_text(text, encoding="utf-8")
            print(folder / name)
    except OSError as error:
        raise SeatwiseError(f"Cannot write into {folder}: {error.strerror}.") from None
