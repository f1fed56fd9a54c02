"""Makes a backup: all that a new board needs to be this room."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path
from typing import IO

from pydantic import TypeAdapter

from seatwise.config.file import Config, load_config
from seatwise.config.moving import named_files
from seatwise.domain.errors import SeatwiseError, StorageError
from seatwise.people.erasure import RECORD_NAME, read_record
from seatwise.storage import archive
from seatwise.storage.folder import explained, replacing
from seatwise.storage.recovery_key import RecoveryKey, recovery_key
from seatwise.storage.tokens import Tokens, load_tokens

CONFIG_NAME, TOKENS_NAME, FILES_FOLDER = "seatwise.toml", "tokens.json", "files"
"""In the archive, beside the databases and the record of erasures."""
NIGHTLY_PREFIX = "seatwise-nightly-"


def back_up_by_hand(config_file: Path, target: Path) -> str | None:
    """Returns the recovery key if it must now be shown, as with the first backup."""
    data_dir = load_config(config_file).data_dir
    try:
        key = recovery_key(data_dir)
    except StorageError:  # on a failing disk, this backup gets a key of its own
        key = RecoveryKey()
    back_up(config_file, key, target)
    if key.used:
        return None
    key.used = True
    with suppress(StorageError):
        key.save(data_dir)
    return key.secret


def back_up(config_file: Path, key: RecoveryKey, target: Path) -> None:
    """The file appears whole or not at all, and only its owner can read it."""
    config = load_config(config_file)
    if target.resolve().is_relative_to(config.data_dir.resolve()):
        raise SeatwiseError(
            f"A backup in {config.data_dir} would outlast erasures there, and not outlast its "
            "disk. Name another folder."
        )
    with _packed(config, config_file) as plain:
        try:
            with replacing(target) as draft, draft.open("w+b") as file:
                archive.encrypt(plain, file, key.secret)
        except OSError as error:
            raise SeatwiseError(
                f"Cannot write {target}: {error.strerror}. "
                "Check that the folder exists, may be written to, and has room."
            ) from None


def back_up_for_download(config_file: Path) -> IO[bytes]:
    """A file with no name, which the caller closes."""
    config = load_config(config_file)
    secret = recovery_key(config.data_dir).secret
    with _packed(config, config_file) as plain, explained(config.data_dir):
        file = tempfile.TemporaryFile(dir=archive.scratch_for(config.data_dir))  # noqa: SIM115
        archive.encrypt(plain, file, secret)
    return file


def back_up_nightly(config_file: Path, folder: Path, day: date, keep: int) -> bool:
    """False if that day has its backup already. Older ones go only once a new one is whole."""
    target = folder / f"{NIGHTLY_PREFIX}{day}{archive.SUFFIX}"
    with explained(folder):
        if target.exists():
            return False
        back_up(config_file, recovery_key(load_config(config_file).data_dir), target)
        for old in [path for path in nightly_backups(folder) if path != target][keep - 1 :]:
            old.unlink()
    return True


def nightly_backups(folder: Path) -> list[Path]:
    """The newest first."""
    return sorted(folder.glob(f"{NIGHTLY_PREFIX}*{archive.SUFFIX}"), reverse=True)


@contextmanager
def _packed(config: Config, config_file: Path) -> Iterator[IO[bytes]]:
    def other_files() -> dict[str, bytes]:
        files = {RECORD_NAME: "\n".join(read_record(config.data_dir)).encode()}
        with suppress(StorageError):  # a read-only disk that has none cannot be given any
            files[TOKENS_NAME] = TypeAdapter(Tokens).dump_json(load_tokens(config.data_dir))
        paths = {CONFIG_NAME: config_file}
        for key, path in named_files(config):
            for one in filter(Path.is_file, path.iterdir() if path.is_dir() else [path]):
                paths[str(FILES_FOLDER / Path(key, one.relative_to(path)))] = one
        for name, path in paths.items():
            with explained(path):
                files[name] = path.read_bytes()
        return files

    with archive.packed(config.data_dir, other_files) as plain:
        yield plain
