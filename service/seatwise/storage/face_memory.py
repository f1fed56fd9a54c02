"""Faces that must outlast a restart, but never reach a disk: a file in the system's memory.

A guest whom an operator named, or a face that they rejected, may not be enrolled. Its vectors let
the correction stay with that face. They are gone when the machine restarts.
"""

import hashlib
import os
import tempfile
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from seatwise.domain.looks import Place

SHARED_MEMORY = Path("/dev/shm")


class RememberedFace(BaseModel):
    """What is kept in memory of one face."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    person_id: str
    """Whom the face was named as, or rejected as."""
    vectors: list[list[float]] | None = None
    outline: bytes | None = None
    place: Place | None = None
    """Where the face was in its seat."""


class RememberedFaces(BaseModel):
    """The content of the face memory's file."""

    fingerprint: str = ""
    """The engine that made the vectors."""
    faces: dict[str, RememberedFace] = {}


class FaceMemory:
    """One data folder's file, in systemd's runtime directory or else in shared memory."""

    def __init__(self, data_dir: Path) -> None:
        folder = Path(os.environ.get("RUNTIME_DIRECTORY") or SHARED_MEMORY)
        name = hashlib.sha256(os.fsencode(data_dir.resolve())).hexdigest()[:16]
        self.path = folder / f"seatwise-{name}.json"

    def read(self) -> RememberedFaces:
        """Nothing, if the file is missing or damaged, or if another user put it there."""
        with suppress(OSError, ValueError), self.path.open("rb") as file:
            if os.fstat(file.fileno()).st_uid == os.getuid():
                return RememberedFaces.model_validate_json(file.read())
        return RememberedFaces()

    def write(self, remembered: RememberedFaces) -> None:
        """Only this user can read it. Raises `OSError`."""
        if not remembered.faces:
            self.path.unlink(missing_ok=True)
            return
        with tempfile.TemporaryDirectory(prefix="seatwise-", dir=self.path.parent) as scratch:
            draft = Path(scratch, "faces")
            draft.touch(0o600)
            draft.write_text(remembered.model_dump_json())
            draft.replace(self.path)

    def forget(self, person_ids: Collection[str]) -> None:
        remembered = self.read()
        kept = {
            key: one for key, one in remembered.faces.items() if one.person_id not in person_ids
        }
        if len(kept) < len(remembered.faces):
            self.write(remembered.model_copy(update={"faces": kept}))
