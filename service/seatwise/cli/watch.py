"""`seatwise watch`."""

import sys
from typing import Annotated

import typer

from seatwise.cli.chair import local_client
from seatwise.cli.options import DEFAULT_CONFIG, ConfigFile, printable


def watch(
    as_json: Annotated[bool, typer.Option("--json", help="Each event as a line of JSON.")] = False,
    config_file: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Print the running daemon's seats, and then its events."""
    import json

    from seatwise.client import Disconnected, FloorSnapshot, Snapshot
    from seatwise.client.text import describe

    with local_client(config_file) as client:
        client.snapshot()  # at the start, a daemon that is not running is an error
        for update in client.follow():
            if isinstance(update, Disconnected):
                print("Waiting for the daemon", file=sys.stderr)
            elif isinstance(update, Snapshot):
                for seat in [] if as_json else update.seats:
                    print(printable(describe(seat.model_dump(mode="json"))), flush=True)
            elif not isinstance(update, FloorSnapshot):
                event = update.model_dump(mode="json", exclude_unset=True)
                print(json.dumps(event) if as_json else printable(describe(event)), flush=True)
