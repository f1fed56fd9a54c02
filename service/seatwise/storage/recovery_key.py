"""The key that opens this installation's backups.

It is kept in the data folder, which holds the same data unencrypted anyway. A copy must be kept
elsewhere, for the day that the folder is lost.
"""

import re
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError
from pyrage import IdentityError, x25519

from seatwise.domain.errors import SeatwiseError, StorageError
from seatwise.storage.folder import alone_in, explained, write_whole

FILE_NAME = "recovery-key.json"
KEY = re.compile(r"AGE-SECRET-KEY-1[0-9A-Z]{58}")
MAX_KEY_FILE_BYTES = 100_000
KEEP_IT = (
    "Backups open only with this key. Keep it away from this machine and from the backups, such as "
    "in a password manager. Then run `seatwise recovery-key confirm`."
)
UNCONFIRMED = "Nobody has confirmed that the backups' recovery key is kept elsewhere"
HOW_TO_CONFIRM = (
    "A technician does that under Backups in the console, or with `seatwise recovery-key show` "
    "and `confirm`."
)


class RecoveryKey(BaseModel):
    """An age secret key, and what the technician knows of it."""

    secret: str = Field(default_factory=lambda: str(x25519.Identity.generate()), repr=False)
    earlier: list[str] = Field(default=[], repr=False)
    """Keys that a restore has replaced. They still open the backups that were made with them."""
    confirmed: bool = False
    """Someone has said that they keep a copy elsewhere."""
    used: bool = False
    """A command has made a backup with it, and has shown it."""

    def save(self, data_dir: Path) -> None:
        write_whole(data_dir / FILE_NAME, self.model_dump_json(indent=1).encode())


def stored_key(data_dir: Path) -> RecoveryKey | None:
    with explained(path := data_dir / FILE_NAME):
        try:
            return RecoveryKey.model_validate_json(path.read_bytes()) if path.exists() else None
        except ValidationError:
            raise StorageError(
                f"{path} is damaged. Delete it, and keep the new key that Seatwise then makes."
            ) from None


def recovery_key(data_dir: Path) -> RecoveryKey:
    """It is made the first time."""
    with explained(data_dir), alone_in(data_dir):
        if (key := stored_key(data_dir)) is None:
            (key := RecoveryKey()).save(data_dir)
    return key


def is_confirmed(data_dir: Path) -> bool:
    with suppress(StorageError):
        return bool((key := stored_key(data_dir)) and key.confirmed)
    return False


def confirm_key(data_dir: Path) -> None:
    if (key := stored_key(data_dir)) is None:
        raise SeatwiseError("There is no key yet. See `seatwise recovery-key show`.")
    key.confirmed = True
    key.save(data_dir)


def adopt_key(data_dir: Path, secret: str) -> None:
    """Go on with a key that someone has just given, and so has kept."""
    ours = stored_key(data_dir)
    earlier = {ours.secret, *ours.earlier} - {secret} if ours else set()
    RecoveryKey(secret=secret, earlier=sorted(earlier), confirmed=True, used=True).save(data_dir)


def read_key(given: str) -> str:
    """From the key as it was typed, or from the name of a file that has it somewhere."""
    if "AGE-SECRET" not in _compact(given):
        try:
            with Path(given).open("rb") as file:
                given = file.read(MAX_KEY_FILE_BYTES).decode(errors="replace")
        except OSError as error:
            raise SeatwiseError(
                f"The key does not start with AGE-SECRET-KEY-1, and is no file ({error.strerror})."
            ) from None
    if found := KEY.search(_compact(given)):
        with suppress(IdentityError):
            return str(x25519.Identity.from_str(found[0]))
    raise SeatwiseError("That is no whole recovery key. Check it for a missing or wrong character.")


def _compact(text: str) -> str:
    return "".join(text.upper().split())
