"""`seatwise models`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer(help="The model files.", no_args_is_help=True)


@app.command()
def fetch(
    to: Annotated[Path | None, typer.Option(help="Also copy them to this folder.")] = None,
    _: Annotated[Path | None, typer.Option("--config", "-c", hidden=True)] = None,
) -> None:
    """Download the models and check their hashes. They go to SEATWISE_MODELS if that is set."""
    from seatwise.vision.models import MINIFASNET, MODELS, ModelsMissing, fetch_to
    from seatwise.vision.print_model import WITHOUT_IT

    for model in MODELS:
        print(fetch_to(model, to))
    try:
        print(fetch_to(MINIFASNET, to))
    except ModelsMissing as error:
        print(f"{error.cause}. Seatwise runs without it, but {WITHOUT_IT}.", file=sys.stderr)
