"""The board itself: its clock, disk and ports."""

import os
import shutil
import ssl
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from cryptography import x509

from seatwise.domain.errors import SeatwiseError
from seatwise.domain.seats import timestamp
from seatwise.host import clock
from seatwise.host.http_server import listen
from seatwise.storage.database import Database, is_lost
from seatwise.storage.folder import LOW_DISK_BYTES
from seatwise.storage.formats import EVENTS_FILE, GALLERY_FILE
from seatwise.storage.recovery_key import HOW_TO_CONFIRM, UNCONFIRMED, is_confirmed
from seatwise.tools.doctor.health import take_pulse
from seatwise.tools.doctor.results import CheckResult, Installation, fail, failure, ok, warn

EARLIEST = datetime(2026, 1, 1, tzinfo=UTC)
SET_CLOCK = "Name a time server in /etc/systemd/timesyncd.conf, or fit a clock with a battery."
AMPLE_BYTES = 1_000_000_000
RENEW_DAYS = 30


def check_clock(_: Installation) -> Iterator[CheckResult]:
    now = datetime.now(UTC)
    if now < EARLIEST:
        yield fail("clock", f"it says {timestamp(now)}, which is past", SET_CLOCK)
    elif keeper := clock.kept_by():
        yield ok("clock", f"{timestamp(now)}, kept by {keeper}")
    else:
        detail = f"{timestamp(now)}, but nothing keeps it right through a power cut"
        yield warn("clock", detail, SET_CLOCK)


def check_disk(installation: Installation) -> Iterator[CheckResult]:
    data_dir = installation.config.data_dir
    nearest = next(path for path in (data_dir, *data_dir.parents) if os.path.lexists(path))
    try:
        free = shutil.disk_usage(nearest).free
        if free >= LOW_DISK_BYTES:
            tempfile.TemporaryFile(dir=nearest).close()
    except OSError as error:
        detail = f"cannot write in {nearest}: {error.strerror}"
        yield fail("disk", detail, "Run as the folder's owner, or change data_dir.")
        return
    detail = f"{free / 1e9:.2f} GB free for {data_dir}"
    if free >= AMPLE_BYTES:
        yield ok("disk", detail)
    else:
        grade = fail if free < LOW_DISK_BYTES else warn
        yield grade("disk", detail, "Free 1 GB, or move data_dir to a larger disk.")
    paths = [data_dir / GALLERY_FILE, data_dir / EVENTS_FILE]
    if not any(path.exists() for path in paths):
        return
    if not is_lost(paths[0]):
        Database(data_dir).close()  # format 1 gets its second file
    if lost := [str(path) for path in paths if is_lost(path)]:
        fix = "Stop the service, and run `seatwise restore` with the newest backup."
        yield fail("database", f"{' and '.join(lost)}: missing or damaged", fix)
    else:
        yield ok("database", f"{sum(one.stat().st_size for one in paths) / 1e6:.1f} MB, and sound")


def check_recovery_key(installation: Installation) -> Iterator[CheckResult]:
    if is_confirmed(installation.config.data_dir):
        yield ok("recovery key", "someone keeps it elsewhere")
    else:
        yield warn("recovery key", UNCONFIRMED, HOW_TO_CONFIRM)


def check_ports(installation: Installation) -> Iterator[CheckResult]:
    config = installation.config
    if config.http.certificate:
        yield _certificate(config.http.certificate, config.http.private_key)
    if installation.serving:
        pulse, url = take_pulse(config.http), config.http.local_url
        if pulse["status"] != "ok":
            yield fail("service", f"it runs, but is {pulse['status']} at {url}", "Restart it.")
        elif pulse["storage"] != "ok":
            yield fail(
                "service", "its storage is failing", "See its log for the cause and the fix."
            )
        else:
            yield ok("service", f"it works at {url}")
        return
    wanted = {"http": config.http.listen, "events": config.events.listen}
    if config.cocon.feed:
        wanted["cocon.feed"] = config.cocon.feed.listen
    taken = []
    for section, address in wanted.items():
        try:
            taken.append(listen(address, section))  # kept open, so that a clash of two shows
            yield ok("ports", f"{address} is free for [{section}]")
        except SeatwiseError as error:
            yield failure("ports", error)
    for listener in taken:
        listener.close()


def _certificate(path: Path, private_key: Path | None) -> CheckResult:
    fix = "Give [http] a current PEM certificate and its key, with no passphrase."
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(path, private_key, password="")
        ends = x509.load_pem_x509_certificate(path.read_bytes()).not_valid_after_utc
    except OSError, ValueError:
        return fail("certificate", f"cannot use {path} with its key", fix)
    detail, days = f"valid until {ends:%Y-%m-%d}", (ends - datetime.now(UTC)).days
    if days >= RENEW_DAYS:
        return ok("certificate", detail)
    return (fail if days < 0 else warn)("certificate", detail, fix)
