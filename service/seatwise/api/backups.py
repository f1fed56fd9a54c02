"""Backups and their recovery key, for technicians."""

import asyncio
from collections.abc import Iterator
from typing import IO

from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from seatwise.api.access import technicians
from seatwise.api.auditing import audited
from seatwise.api.keyring import Keyring
from seatwise.api.replies import attachment, content
from seatwise.config.file import Config
from seatwise.live.backups import Backups
from seatwise.people.backup import nightly_backups
from seatwise.storage.archive import name_for_now
from seatwise.storage.audit import Action
from seatwise.storage.recovery_key import confirm_key, is_confirmed, recovery_key

CHUNK_BYTES = 1_000_000


class BackupStatus(BaseModel):
    """The state of this room's backups."""

    key_confirmed: bool = Field(description="Someone keeps the recovery key elsewhere.")
    folder: str | None = Field(description="Of the nightly backups. Null if none are made.")
    nightly: list[str] = Field(description="Their file names, the newest first.")
    nightly_fault: str | None


class Key(BaseModel):
    """The age secret key that opens the backups."""

    key: str


def routes(backups: Backups, config: Config, keyring: Keyring) -> APIRouter:
    router = APIRouter(prefix="/api/v1", tags=["backups"], dependencies=technicians(keyring))
    data_dir, folder = config.data_dir, config.backup.folder

    @router.get("/backups")
    def read_backups() -> BackupStatus:
        return BackupStatus(
            key_confirmed=is_confirmed(data_dir),
            folder=str(folder) if folder else None,
            nightly=[path.name for path in nightly_backups(folder)] if folder else [],
            nightly_fault=backups.nightly_fault,
        )

    making = audited(Action.BACKUP)

    @router.post("/backups", dependencies=making, **content("application/octet-stream"))
    async def make_backup() -> Response:
        """The reply is the encrypted file. It is not kept on the node."""
        file = await backups.for_download()
        headers = attachment(name_for_now()) | {"Content-Length": str(file.seek(0, 2))}
        return StreamingResponse(_chunks(file), 200, headers, "application/octet-stream")

    @router.get("/recovery-key", dependencies=audited(Action.SHOW_RECOVERY_KEY))
    async def show_recovery_key() -> Key:
        return Key(key=(await asyncio.to_thread(recovery_key, data_dir)).secret)

    confirming = audited(Action.CONFIRM_RECOVERY_KEY)

    @router.post("/recovery-key/confirm", status_code=204, dependencies=confirming)
    async def confirm_recovery_key() -> None:
        """Say that a copy of the key is kept away from this machine."""
        await asyncio.to_thread(confirm_key, data_dir)

    return router


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(CHUNK_BYTES):
            yield chunk
