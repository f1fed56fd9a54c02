"""The commands that run until they are stopped: `serve`, `worker`, `watch` and `demo`."""

import logging
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from seatwise.cli.options import DEFAULT_CONFIG, ConfigFile, local_client
from seatwise.cli.terminal import printable
from seatwise.domain.errors import SeatwiseError

if TYPE_CHECKING:
    from seatwise.config.file import Config


def serve(
    debug: Annotated[
        bool, typer.Option("--debug", help="Log more. Errors may then show names or passwords.")
    ] = False,
    config_file: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Watch the seats and publish who sits where, until stopped. SIGHUP reloads the seats."""
    from seatwise.daemon.signals import Signals

    signals = Signals()

    from seatwise.config.file import load_config
    from seatwise.daemon.logs import start_logging

    config = load_config(config_file)
    start_logging(debug)

    from seatwise.daemon import serve as daemon

    try:
        daemon.serve(config, config_file, signals)
    except SeatwiseError:
        raise
    except Exception:
        logging.getLogger(__name__).exception("Seatwise has failed")  # the log leaves names out
        os._exit(1)
    os._exit(0)  # the interpreter's own clean-up is not safe beside a thread stalled in FFmpeg


def worker(
    url: Annotated[
        str | None,
        typer.Option(
            envvar="SEATWISE_CLUSTER_URL",
            help="The broker, as in nats://TOKEN@host:4222. With it, no file is needed.",
        ),
    ] = None,
    debug: Annotated[
        bool, typer.Option("--debug", help="Log more. Errors may then show passwords.")
    ] = False,
    config_file: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Watch a share of a large room's cameras for its central node, until stopped."""
    from seatwise.daemon.signals import Signals

    signals = Signals()

    from seatwise.daemon.logs import start_logging

    config = worker_config(config_file, url)
    start_logging(debug)

    from seatwise.daemon.worker import work
    from seatwise.tools.doctor.capacity import time_stages

    work(config, lambda engine, pace: time_stages(engine).seats(pace), signals)
    os._exit(0)  # as in `serve`


def worker_config(path: Path, url: str | None) -> Config:
    """The address, if given, goes before the file's."""
    from pydantic import ValidationError

    from seatwise.config.cluster import ClusterConfig
    from seatwise.config.file import Config, load_config

    config = Config() if path == DEFAULT_CONFIG and not path.exists() else load_config(path)
    if url:
        try:
            cluster = ClusterConfig.model_validate(dict(config.cluster or {}) | {"url": url})
        except ValidationError as error:
            fault = error.errors()[0]["msg"].removeprefix("Value error, ")
            raise SeatwiseError(f"--url or SEATWISE_CLUSTER_URL: {fault}") from None
        return config.model_copy(update={"cluster": cluster})
    if config.cluster is None:
        raise SeatwiseError(
            "A worker needs the broker's address. Set SEATWISE_CLUSTER_URL to "
            f"nats://TOKEN@host:4222, or write it as `url` under [cluster] in {path}."
        )
    return config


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


def demo(
    seconds: Annotated[float | None, typer.Option(min=0, help="Stop after this long.")] = None,
    camera: Annotated[
        str | None,
        typer.Option(metavar="SOURCE", help="Join in from your webcam (/dev/video0) or a clip."),
    ] = None,
    name: Annotated[str, typer.Option(help="Your name, with --camera.")] = "You",
) -> None:
    """Watch a simulated room, where people arrive, swap and leave."""
    from seatwise.tools.demo.run import run_demo

    run_demo(seconds, camera, name)
