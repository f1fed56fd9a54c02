"""`seatwise init` and `seatwise models`."""

import os
import re
import sys
from contextlib import suppress
from enum import StrEnum
from ipaddress import IPv4Network
from pathlib import Path
from typing import Annotated

import typer

from seatwise.cli.backups import show_key
from seatwise.cli.options import DEFAULT_CONFIG, ConfigFile
from seatwise.domain.errors import SeatwiseError, StorageError

FIRST_OPERATOR = "Technician"
models = typer.Typer(help="The model files.", no_args_is_help=True)


class Preset(StrEnum):
    """The sets of settings that `init` can write."""

    DEFAULT = "default"
    CLASSIC = "classic"
    PAPER = "paper"


def init(
    preset: Annotated[
        Preset, typer.Option(help="`classic` needs no models; `paper` is the published method.")
    ] = Preset.DEFAULT,
    lan: Annotated[
        bool, typer.Option("--lan", help="Serve the console to the network, over TLS.")
    ] = False,
    peer: Annotated[
        list[str] | None,
        typer.Option(help="With --lan: an address or subnet that may take events. Repeatable."),
    ] = None,
    host: Annotated[
        list[str] | None,
        typer.Option(help="With --lan: a further name or address of this machine. Repeatable."),
    ] = None,
    operator: Annotated[
        str | None, typer.Option(help=f"With --lan: the first operator, or else {FIRST_OPERATOR}.")
    ] = None,
    data_dir: Annotated[
        Path | None, typer.Option(help="By default `data`, beside the configuration.")
    ] = None,
    config_file: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Write a commented configuration."""
    from seatwise.config.template import LOCAL, template
    from seatwise.storage.recovery_key import recovery_key

    if not lan and (peer or host or operator):
        raise SeatwiseError("--peer, --host and --operator go with --lan. Add it.")
    if os.path.lexists(config_file):
        raise SeatwiseError(f"{config_file} exists. Move it, or name another with -c.")
    data_dir = data_dir.absolute() if data_dir else Path("data")
    engine = "classic" if preset is Preset.CLASSIC else "neural"
    outputs, welcome = LOCAL, ""
    try:
        config_file.parent.mkdir(parents=True, exist_ok=True)
        if lan:
            outputs, welcome = _open_to_lan(
                config_file.parent, data_dir, peer or [], host or [], operator or FIRST_OPERATOR
            )
        # Private, since it will hold the cameras' passwords.
        descriptor = os.open(config_file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            file.write(template(engine, preset is Preset.PAPER, data_dir, outputs))
    except OSError as error:
        raise SeatwiseError(f"Cannot write {error.filename}: {error.strerror}.") from None
    print(f"Wrote {config_file}. Add your seats, then run `seatwise doctor` and `serve`.{welcome}")
    with suppress(StorageError):  # for a folder that is not there yet, the first backup shows it
        show_key(recovery_key(config_file.parent / data_dir).secret)


def _open_to_lan(
    folder: Path, data_dir: Path, peers: list[str], hosts: list[str], operator: str
) -> tuple[str, str]:
    """The sections for the configuration, and what to tell the technician."""
    from seatwise.config.template import lan_outputs
    from seatwise.daemon.certificate import local_hosts, write_certificate
    from seatwise.storage.tokens import add_operator, load_tokens, sign_in_link

    peers = [_peer(peer) for listed in peers for peer in listed.replace(",", " ").split()]
    for host in hosts:
        if not re.fullmatch(r"[A-Za-z0-9-]{1,63}(\.[A-Za-z0-9-]{1,63})*", host):
            raise SeatwiseError("Write --host as a bare name or IPv4 address, as in room-1.lan.")
    hosts = [*hosts, *local_hosts()]
    known = load_tokens(folder / data_dir).named
    token = known.get(operator) or add_operator(folder / data_dir, operator)
    certificate, private_key = data_dir / "certificate.pem", data_dir / "private-key.pem"
    fingerprint = write_certificate(folder / certificate, folder / private_key, hosts)
    others = "".join(f"\n  https://{host}:8800/console/" for host in hosts[1:])
    return lan_outputs(certificate, private_key, peers), (
        f"\n\nOnce it runs, this address signs {operator} in. Keep it secret:\n"
        f"  {sign_in_link(f'https://{hosts[0]}:8800', token)}\n"
        f"The console is also at:{others}\n"
        f"The browser will warn of the certificate. Accept it if its SHA-256 is\n  {fingerprint}\n"
        f"Events go to {', '.join(['this machine', *peers])} only."
    )


def _peer(text: str) -> str:
    try:
        return str(IPv4Network(text, strict=False)).removesuffix("/32")
    except ValueError:
        raise SeatwiseError(
            "Write --peer as an IPv4 address or subnet, as in 192.168.1.20 or 192.168.1.0/24."
        ) from None


@models.command()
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
