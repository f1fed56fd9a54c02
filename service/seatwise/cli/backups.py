"""`seatwise backup`, `restore` and `recovery-key`."""

import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from seatwise.cli.options import DEFAULT_CONFIG, ConfigFile, Yes, audit, local_operator, opened
from seatwise.domain.errors import SeatwiseError, StorageError

if TYPE_CHECKING:
    from seatwise.people.restore_plan import RestorePlan

recovery_key = typer.Typer(help="The key that opens the backups.", no_args_is_help=True)


def backup(
    place: Annotated[
        str, typer.Argument(metavar="TARGET", help="A new file, or a folder to put one in.")
    ] = ".",
    force: Annotated[bool, typer.Option("--force", help="Replace the file.")] = False,
    config_file: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Write all that a new board needs to one encrypted file. Safe while serving."""
    from seatwise.people.backup import back_up_by_hand
    from seatwise.storage.archive import name_for_now
    from seatwise.storage.audit import Action

    is_folder = place.endswith("/") or Path(place).is_dir()
    target = Path(place, name_for_now() if is_folder else "")
    if target.exists() and not force:
        raise SeatwiseError(f"{target} exists. Name another file, or pass --force to replace it.")
    with ExitStack() as stack:
        gallery = None
        with suppress(StorageError):  # a failing disk is the best reason for a backup
            _, gallery = stack.enter_context(opened(config_file))
        new_key = back_up_by_hand(config_file, target)
        print(f"Wrote {target}.")
        if new_key:
            show_key(new_key)
        if gallery:
            audit(gallery, Action.BACKUP)


def restore(
    file: Annotated[Path, typer.Argument(help="A file from `seatwise backup`.")],
    key: Annotated[
        str | None,
        typer.Option(
            envvar="SEATWISE_RECOVERY_KEY",
            metavar="KEY_OR_FILE",
            help="The recovery key, for another installation's backup.",
        ),
    ] = None,
    everything: Annotated[
        bool, typer.Option("--everything", help="Also replace a configuration that has seats.")
    ] = False,
    yes: Yes = False,
    config_file: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Put back a backup, but nobody erased since. In an empty folder, it sets up the whole room."""
    from seatwise.people.restore import restore_backup
    from seatwise.people.restore_plan import History
    from seatwise.storage.archive import WrongKey
    from seatwise.storage.recovery_key import read_key

    def accept(plan: RestorePlan) -> None:
        _show_plan(plan)
        loss = " ".join(plan.losses)
        if loss and not yes and not (sys.stdin.isatty() and typer.confirm(f"{loss} Go on?")):
            raise SeatwiseError(f"Nothing was changed. {loss} Pass --yes to accept that.")

    def run(given: str | None) -> RestorePlan:
        secret, operator = read_key(given) if given else None, local_operator()
        return restore_backup(
            file, config_file, operator, accept, key=secret, everything=everything
        )

    try:
        done = run(key)
    except WrongKey:
        if key or not sys.stdin.isatty():
            raise
        done = run(typer.prompt("The backup's recovery key", hide_input=True))
    print(f"Restored {done.people} people. Erased since, and left so: {done.erased}.")
    print(
        {
            History.STAYS: "The event log is as it was.",
            History.RESTORED: "Its meetings and events are back too.",
            History.STARTS_EMPTY: "It has no meetings or events, so the event log starts empty.",
            History.IN_USE: (
                "To bring back its meetings and events too, stop the service and restore again."
            ),
            History.HAS_OTHER_MEETINGS: (
                "Its meetings and events are left out, since others were held here. "
                "To read them, restore it into an empty folder."
            ),
        }[done.history]
    )
    if done.takes_config:
        print(f"Wrote {config_file}. Start the service, or restart it.")


@recovery_key.command()
def show(config_file: ConfigFile = DEFAULT_CONFIG) -> None:
    """Print it."""
    from seatwise.storage import recovery_key as keys
    from seatwise.storage.audit import Action

    with opened(config_file) as (config, gallery):
        print(keys.recovery_key(config.data_dir).secret)
        audit(gallery, Action.SHOW_RECOVERY_KEY)


@recovery_key.command()
def confirm(config_file: ConfigFile = DEFAULT_CONFIG) -> None:
    """Say that you keep a copy of it away from this machine."""
    from seatwise.storage.audit import Action
    from seatwise.storage.recovery_key import confirm_key

    with opened(config_file) as (config, gallery):
        confirm_key(config.data_dir)
        audit(gallery, Action.CONFIRM_RECOVERY_KEY)


def show_key(secret: str) -> None:
    from seatwise.storage.recovery_key import KEEP_IT

    print(f"\nRecovery key: {secret}\n{KEEP_IT}")


def _show_plan(plan: RestorePlan) -> None:
    print(f"The people and their faces become the backup's {plan.people}.")
    if plan.takes_event_log:
        print("The event log becomes the backup's.")
    if plan.takes_tokens:
        print("The backup's tokens and operators take over, but for any that were withdrawn here.")
    if plan.takes_config:
        print("The configuration and the certificate become the backup's.")
    elif plan.has_setup:
        print("The configuration and the certificate stay. Pass --everything to replace them.")
