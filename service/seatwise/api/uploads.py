"""What the routes that fill a draft share: taking in a file, and their lines in the audit log."""

import asyncio
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import IO, Annotated, Any

from fastapi import HTTPException, Query, Request
from starlette.requests import ClientDisconnect

from seatwise.api.auditing import Logged, audited
from seatwise.api.middleware import MAX_BODY_BYTES, allow_body
from seatwise.domain.errors import StorageError
from seatwise.storage.audit import Action

RAW_BODY: dict[str, Any] = {
    "requestBody": {"content": {"application/octet-stream": {"schema": {"type": "string"}}}}
}
ENCODING = r"^[\w-]{1,30}$"
FileName = Annotated[str, Query(min_length=1, max_length=1000, description="Its name or path.")]


def draft_step(action: Action, logged: Logged = Logged.ALWAYS) -> dict[str, Any]:
    """The options of a route that changes a draft."""
    return {"status_code": 204, "dependencies": audited(action, logged)}


@asynccontextmanager
async def received(request: Request, max_bytes: int, folder: Path) -> AsyncIterator[IO[bytes]]:
    """A large body goes to a file that has no name, so not even a crash leaves it behind."""
    allow_body(request, max_bytes)
    with tempfile.SpooledTemporaryFile(MAX_BODY_BYTES, dir=str(folder)) as file:
        try:
            async for chunk in request.stream():
                await asyncio.to_thread(file.write, chunk)
        except ClientDisconnect:
            raise HTTPException(400, "The upload was cut short. Send it again.") from None
        except OSError as error:
            raise StorageError(
                f"Cannot hold the upload in {folder}: {error.strerror}. Send a folder instead."
            ) from None
        file.seek(0)
        yield file
