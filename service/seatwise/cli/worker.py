"""`seatwise worker`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from seatwise.cli.options import DEFAULT_CONFIG, ConfigFile
from seatwise.domain.errors import SeatwiseError

if TYPE_CHECKING:
    from seatwise.config.file import Config

app = typer.Typer()


@app.command()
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


def worker_config(path: Path, url: str | None) -> "Config":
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
