"""The options that many commands share, and opening what they work on."""

import getpass
import os
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from seatwise.domain.errors import SeatwiseError

if TYPE_CHECKING:
    from pydantic import BaseModel

    from seatwise.client import Client
    from seatwise.config.file import Config
    from seatwise.storage.audit import Action
    from seatwise.storage.gallery import Gallery


DEFAULT_CONFIG = Path("seatwise.toml")
ConfigFile = Annotated[
    Path, typer.Option("--config", "-c", envvar="SEATWISE_CONFIG", help="The configuration file.")
]
Notice = Annotated[
    str | None, typer.Option(metavar="NOTICE", help="The privacy notice that they agreed to.")
]
EraseOn = Annotated[
    str | None, typer.Option(metavar="DATE", help="Erase them when this day ends: 2027-12-31.")
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")]
Approve = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME_OR_ID", help="Store this entry despite its doubt. Repeatable."),
]
Columns = Annotated[
    list[str] | None,
    typer.Option(metavar="HEADING=USE", help="How to read a column: Fonction=title. Repeatable."),
]
DryRun = Annotated[bool, typer.Option("--dry-run", help="Only show what it would do.")]


@contextmanager
def opened(config_file: Path) -> Iterator[tuple[Config, Gallery]]:
    from seatwise.config.file import load_config
    from seatwise.storage.database import Database
    from seatwise.storage.gallery import Gallery

    config = load_config(config_file)
    with closing(Database(config.data_dir)) as database:
        yield config, Gallery(database)


def local_client(config_file: Path, *, operator: bool = False) -> Client:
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


def parsed[Model: "BaseModel"](
    model: type[Model], *, erase_on: str | None = None, **options: Any
) -> Model:
    """The options that were given, checked as the API checks a request's body."""
    from pydantic import ValidationError

    from seatwise.people.dates import read_date

    options["erase_on"] = read_date(erase_on) if erase_on else None
    try:
        return model(**{name: value for name, value in options.items() if value is not None})
    except ValidationError as error:
        raise SeatwiseError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None


def write_private(path: Path, content: bytes) -> None:
    """A new file can be read only by this user."""
    try:
        path.touch(mode=0o600)
        path.write_bytes(content)
    except OSError as error:
        raise SeatwiseError(f"Cannot write {path}: {error.strerror}.") from None


def local_operator() -> str:
    """Who runs this command, for the audit log."""
    try:
        user = os.environ.get("SUDO_USER") or getpass.getuser()
    except KeyError, OSError:  # a container's user may have no name
        user = f"user {os.getuid()}"
    return f"{user} (command line)"


def audit(gallery: Gallery, action: Action, /, **details: Any) -> None:
    """For a command that has done its work, and that must work on a failing disk too."""
    try:
        gallery.audit.record(local_operator(), action, **details)
    except SeatwiseError as error:
        print(f"This is missing from the audit log. {error}", file=sys.stderr)
