"""`seatwise demo`."""

from typing import Annotated

import typer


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
