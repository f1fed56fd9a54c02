"""A backup's file: a ZIP of the two databases and some small files, encrypted with age.

Nothing unencrypted gets a name on any disk while one is made, so a kill leaves nothing to read.
"""

import os
import shutil
import sqlite3
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO

import pyrage
from pyrage import x25519

from seatwise.domain.errors import SeatwiseError, StorageError
from seatwise.storage.folder import explained
from seatwise.storage.formats import (
    EVENTS_FILE,
    FORMAT_VERSION,
    GALLERY_FILE,
    how_to_replace,
    status_of,
    version_of,
)

SUFFIX = ".zip.age"
SPARE_BYTES, WAL_INDEX_BYTES = 50_000_000, 100_000
AGE_HEADER = b"age-encryption.org/"
COMPRESSION = {GALLERY_FILE: zipfile.ZIP_STORED, EVENTS_FILE: zipfile.ZIP_DEFLATED}
"""The gallery is mostly JPEGs."""


class WrongKey(SeatwiseError):
    """None of the keys at hand opens a backup."""


def name_for_now() -> str:
    return f"seatwise-{datetime.now().astimezone():%Y-%m-%d-%H%M%S}{SUFFIX}"


@contextmanager
def packed(data_dir: Path, other_files: Callable[[], Mapping[str, bytes]]) -> Iterator[IO[bytes]]:
    """The ZIP, in a file with no name. `other_files` are read after the databases."""
    scratch = scratch_for(data_dir)
    advice = "A backup is put together there, so free twice the size of the databases."
    with explained(scratch, advice), tempfile.TemporaryFile(dir=scratch) as file:
        with zipfile.ZipFile(file, "w", compresslevel=1) as archive:
            if _add_database(archive, data_dir / GALLERY_FILE, scratch) == FORMAT_VERSION:
                _add_database(archive, data_dir / EVENTS_FILE, scratch)
            for name, content in other_files().items():
                archive.writestr(name, content)
        file.seek(0)
        yield file


def scratch_for(data_dir: Path) -> Path:
    """Where files with no name go. A full or read-only disk is the best reason for a backup."""
    needed = 2 * sum(path.stat().st_size for path in data_dir.glob("*.db*")) + SPARE_BYTES
    return data_dir if _has_room(data_dir, needed) else Path(tempfile.gettempdir())


def encrypt(plain: IO[bytes], target: IO[bytes], secret: str) -> None:
    """It reads the result back. Raises `OSError` if that is not whole."""
    key = x25519.Identity.from_str(secret)
    try:
        pyrage.encrypt_io(plain, target, [key.to_public()])
        target.seek(0)
        with Path(os.devnull).open("wb") as nowhere:
            pyrage.decrypt_io(target, nowhere, [key])
    except (pyrage.EncryptError, pyrage.DecryptError, OSError) as error:
        raise OSError(0, getattr(error, "strerror", None) or str(error)) from None
    target.seek(0)


def is_encrypted(backup: Path) -> bool:
    with backup.open("rb") as file:
        return file.read(len(AGE_HEADER)) == AGE_HEADER


def unpack(backup: Path, secrets: Sequence[str], folder: Path) -> str:
    """Returns the key that opened it. Raises `ValueError` if the file is damaged."""
    for secret in secrets:
        with backup.open("rb") as encrypted, tempfile.TemporaryFile(dir=folder) as plain:
            try:
                pyrage.decrypt_io(encrypted, plain, [x25519.Identity.from_str(secret)])
            except (pyrage.DecryptError, OSError) as error:
                if getattr(error, "errno", None):
                    raise  # from the system: pyrage's own have no number
                if "No matching keys" in str(error):
                    continue
                raise ValueError("it is damaged or cut short") from None
            try:
                with zipfile.ZipFile(plain) as archive:
                    archive.extractall(folder)
            except zipfile.BadZipFile:
                raise ValueError("it is damaged, or not from Seatwise") from None
        return secret
    raise WrongKey(
        f"{backup} opens only with the recovery key of the installation that made it, and this is "
        "another. Give that key with --key KEY, or --key FILE."
    )


def copy_database(source: Path, copy: sqlite3.Connection) -> int:
    """As it is at one instant, also from a read-only disk. Returns its format.

    Raises `sqlite3.DatabaseError` if it is damaged.
    """
    # Immutable writes nothing, but would miss the WAL of a running or crashed daemon.
    wal = source.with_name(f"{source.name}-wal")
    changing = _has_room(source.parent, WAL_INDEX_BYTES) or (wal.exists() and wal.stat().st_size)
    uri = f"{source.absolute().as_uri()}?{'mode=ro' if changing else 'immutable=1'}"
    with closing(sqlite3.connect(uri, uri=True)) as connection:
        connection.execute("BEGIN")
        version = version_of(connection, source)
        if connection.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
            raise sqlite3.DatabaseError("it is damaged")
        connection.backup(copy)
    return version


def _has_room(folder: Path, size: int) -> bool:
    return os.access(folder, os.W_OK) and shutil.disk_usage(folder).free > size


def _add_database(archive: zipfile.ZipFile, source: Path, scratch: Path) -> int:
    status_of(source)
    descriptor, path = tempfile.mkstemp(dir=scratch)
    with os.fdopen(descriptor, "rb") as snapshot:
        with closing(sqlite3.connect(path, isolation_level=None)) as copy:
            copy.execute("PRAGMA journal_mode = OFF")
            Path(path).unlink()  # it is still empty, and lives on for those who have it open
            try:
                version = copy_database(source, copy)
            except sqlite3.DatabaseError as error:
                if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_FULL:
                    raise OSError(0, "it is full") from None
                raise StorageError(
                    f"Cannot read {source}: {error}. No backup was made. {how_to_replace(source)}"
                ) from None
        archive.compression = COMPRESSION[source.name]
        with archive.open(source.name, "w", force_zip64=True) as member:
            shutil.copyfileobj(snapshot, member)
    return version
