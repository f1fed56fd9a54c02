"""`seatwise operators`, `token` and `audit`."""

from itertools import islice
from pathlib import Path
from typing import Annotated, Literal

import typer

from seatwise.cli.options import (
    DEFAULT_CONFIG,
    ConfigFile,
    audit,
    local_operator,
    opened,
    write_private,
)
from seatwise.cli.terminal import printable

app = typer.Typer()
operators = typer.Typer(help="The people who may use the console.", no_args_is_help=True)
token = typer.Typer(help="The tokens of the console and the API.", no_args_is_help=True)
app.add_typer(operators, name="operators")
app.add_typer(token, name="token")

Whose = Annotated[str, typer.Argument(help="`operator`, `read-only`, or an operator's name.")]


@operators.command()
def add(
    name: str,
    technician: Annotated[
        bool, typer.Option("--technician", help="May also make backups.")
    ] = False,
    config_file: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Add an operator, and print their token and a link that signs them in."""
    from seatwise.storage.audit import Action
    from seatwise.storage.tokens import Role, add_operator, sign_in_link

    with opened(config_file) as (config, gallery):
        new_token = add_operator(config.data_dir, name, Role.TECHNICIAN if technician else None)
        audit(gallery, Action.ADD_OPERATOR, operator=name, technician=technician or None)
    print(f"Token: {new_token}\nLink:  {sign_in_link(config.http.local_url, new_token)}")


@operators.command("list")
def list_operators(
    with_roles: Annotated[bool, typer.Option("--roles", help="With their roles.")] = False,
    config_file: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Their names."""
    from seatwise.storage.tokens import load_tokens

    with opened(config_file) as (config, _):
        roles = load_tokens(config.data_dir).roles
    lines = "\n".join(f"{role:10}  {name}" if with_roles else name for name, role in roles.items())
    print(lines or "There are none. Add one with `seatwise operators add NAME`.")


@operators.command("role")
def change_role(
    name: str, role: Literal["operator", "technician"], config_file: ConfigFile = DEFAULT_CONFIG
) -> None:
    """Make an operator a technician, who may also make backups, or take that back."""
    from seatwise.storage.audit import Action
    from seatwise.storage.tokens import Role, set_role

    with opened(config_file) as (config, gallery):
        set_role(config.data_dir, name, Role(role))
        audit(gallery, Action.SET_ROLE, operator=name, role=role)


@operators.command()
def remove(name: str, config_file: ConfigFile = DEFAULT_CONFIG) -> None:
    """Remove an operator. A running daemon signs them out within a second."""
    from seatwise.storage.audit import Action
    from seatwise.storage.tokens import remove_operator

    with opened(config_file) as (config, gallery):
        remove_operator(config.data_dir, name)
        audit(gallery, Action.REMOVE_OPERATOR, operator=name)


@token.command()
def show(
    whose: Whose = "operator",
    link: Annotated[bool, typer.Option("--link", help="As a link to the console.")] = False,
    config_file: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Print a token."""
    from seatwise.storage.audit import Action
    from seatwise.storage.tokens import load_tokens, sign_in_link

    with opened(config_file) as (config, gallery):
        shown = load_tokens(config.data_dir).of(whose)
        audit(gallery, Action.SHOW_TOKEN, token=whose)
    print(sign_in_link(config.http.local_url, shown) if link else shown)


@token.command()
def rotate(whose: Whose = "operator", config_file: ConfigFile = DEFAULT_CONFIG) -> None:
    """Replace a token, and print the new one. The old one stops working within a second."""
    from seatwise.storage.audit import Action
    from seatwise.storage.tokens import rotate_token

    with opened(config_file) as (config, gallery):
        print(rotate_token(config.data_dir, whose))
        audit(gallery, Action.ROTATE_TOKEN, token=whose)


@app.command("audit")
def show_audit_log(
    last: Annotated[int, typer.Option(min=0, max=10**9, help="How many lines; 0 for all.")] = 100,
    search: Annotated[str, typer.Option(help="Only lines with all these words.")] = "",
    out: Annotated[
        Path | None, typer.Option(help="Write all those lines to this CSV file.")
    ] = None,
    config_file: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Print who did what to whom, the oldest line first."""
    from seatwise.domain.seats import timestamp
    from seatwise.people.audit_trail import export_audit_log, read_audit_log

    with opened(config_file) as (_, gallery):
        if out:
            write_private(out, export_audit_log(gallery, search, local_operator()))
            return
        lines = list(islice(read_audit_log(gallery, search), last or None))
    for line in reversed(lines):
        text = f"{timestamp(line.time)}  {line.operator}  {line.action}  {line.about}"
        print(printable(text.strip()))
