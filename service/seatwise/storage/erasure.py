"""Erases people so that nothing of them is left in the files, or comes back with a backup."""

import os
import sqlite3
from collections.abc import Collection, Iterable
from contextlib import closing, suppress
from dataclasses import replace
from datetime import UTC, datetime

from seatwise.domain.people import Person
from seatwise.storage.database import BUSY_TIMEOUT_S, StorageError
from seatwise.storage.face_memory import FaceMemory
from seatwise.storage.gallery import Gallery

RECORD_NAME = "erased.txt"
"""A line an erasure: `person` or `face`, an id and a time.

It lies beside the database, so that it outlasts one that is damaged or replaced.
"""


def forget(gallery: Gallery, person_ids: Collection[str]) -> None:
    remove(gallery, person_ids)
    wipe(gallery)


def remove(gallery: Gallery, person_ids: Collection[str]) -> None:
    """The quick half of `forget`: no program can read them any more. `wipe` must follow."""
    wanted = set(person_ids)
    wanted |= {old for old, new in gallery.merges().items() if new in wanted}
    _record(gallery, "person", wanted)
    gallery.remove_people(wanted)
    FaceMemory(gallery.database.path.parent).forget(wanted)


def decline(gallery: Gallery, person_id: str) -> None:
    """Erase someone's face and consent, and keep their name for seating by hand. `wipe` follows."""
    if (person := gallery.person(person_id)) and not person.declined:
        aliases = {old for old, new in gallery.merges().items() if new == person_id}
        _obey_refusal(gallery, person, _record(gallery, "face", {person_id, *aliases}))
        FaceMemory(gallery.database.path.parent).forget({person_id})


def undo(gallery: Gallery, batch: str) -> int:
    """Erase a batch's samples, and the people whom only it brought in. Returns how many samples."""
    brought = gallery.brought_by(batch)
    removed = gallery.undo(batch)
    forget(gallery, [one for one in brought if gallery.person(one) is None])
    return removed


def erase_again(gallery: Gallery) -> int:
    """Repeat the recorded erasures on a restored database. Returns how many people it changed."""
    people, changed = {person.id: person for person in gallery.people()}, 0
    with gallery.database.writing():
        for what, person_id, at in _recorded(gallery):
            if person_id not in people:
                continue
            if what == "person":
                gallery.remove_people([people.pop(person_id).id])
                changed += 1
            else:
                changed += _obey_refusal(gallery, people[person_id], at)
    if changed:
        wipe(gallery)
    return changed


def wipe(gallery: Gallery) -> None:
    """Rewrite the file. `secure_delete` misses the copies that SQLite leaves when it moves rows."""
    path = gallery.database.path
    try:
        with closing(sqlite3.connect(path, BUSY_TIMEOUT_S, isolation_level=None)) as connection:
            connection.executescript("PRAGMA secure_delete = ON; VACUUM")
    except sqlite3.DatabaseError as error:
        raise StorageError(
            f"They are removed, but {path} may keep traces, as it cannot be rewritten: {error}. "
            "Free its size on that disk and in the temporary folder, then run "
            "`seatwise people wipe`."
        ) from error
    gallery.database.scrub()


def _obey_refusal(gallery: Gallery, person: Person, at: datetime) -> bool:
    """Once for each refusal, so that one which was later taken back stays taken back."""
    with gallery.database.writing() as connection:
        row = person.id, at.isoformat()
        if new := connection.execute("INSERT OR IGNORE INTO refusals VALUES (?, ?)", row).rowcount:
            gallery.save(replace(person, declined=True, consent=None))
    return bool(new)


def _record(gallery: Gallery, what: str, person_ids: Iterable[str]) -> datetime:
    path = gallery.database.path.with_name(RECORD_NAME)
    now = datetime.now(UTC).isoformat()
    try:
        with os.fdopen(os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600), "a") as file:
            # The break comes first, so that a line cut short by a power failure spoils no other.
            file.write("".join(f"\n{what} {person_id} {now}" for person_id in sorted(person_ids)))
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        raise StorageError(
            f"Cannot write {path}: {error.strerror}. Check its permissions and the free space."
        ) from None
    return datetime.fromisoformat(now)


def _recorded(gallery: Gallery) -> list[tuple[str, str, datetime]]:
    path, erasures = gallery.database.path.with_name(RECORD_NAME), []
    for line in path.read_text(errors="replace").splitlines() if path.exists() else ():
        with suppress(ValueError):
            what, person_id, at = line.split()
            erasures.append((what, person_id, datetime.fromisoformat(at).astimezone(UTC)))
    return erasures
