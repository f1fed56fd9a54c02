"""The table of commands."""

from typing import Annotated

import typer

from seatwise import __version__
from seatwise.cli import (
    backups,
    capture,
    chair,
    enrolment,
    operators,
    people,
    running,
    setup,
    train,
    upkeep,
)

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)

for command in (
    running.demo,
    setup.init,
    enrolment.enroll,
    enrolment.enroll_roster,
    capture.enroll_seat,
    capture.enroll_room,
    enrolment.identify,
    running.serve,
    running.watch,
    running.worker,
    train.train,
    upkeep.evaluate,
    upkeep.doctor,
    upkeep.health,
    backups.backup,
    backups.restore,
):
    app.command()(command)
app.add_typer(chair.app)
app.add_typer(operators.app)
app.add_typer(people.app, name="people")
app.add_typer(people.learning, name="learning")
app.add_typer(backups.recovery_key, name="recovery-key")
app.add_typer(setup.models, name="models")


@app.callback(invoke_without_command=True)
def root(version: Annotated[bool, typer.Option("--version", help="Show it.")] = False) -> None:
    """Tells a conference system who sits at each seat."""
    if version:
        print(f"seatwise {__version__}")
        raise typer.Exit
