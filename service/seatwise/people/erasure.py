"""Erases people so that nothing of them is left in the files, or comes back with a backup."""

import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime

from seatwise.domain.names import name_key, plain_words, search_text
from seatwise.domain.people import Person
from seatwise.people.search import person_with_id
from seatwise.storage.audit import Action
from seatwise.storage.database import BUSY_TIMEOUT_S, StorageError
from seatwise.storage.face_memory import FaceMemory
from seatwise.storage.gallery import Gallery

RECORD_NAME = "erased.txt"
"""One line for each erasure: `person` or `face`, an id and a time.

It lies beside the database, so that it outlasts one that is damaged or replaced.
"""


@contextmanager
def changing_people(gallery: Gallery) -> Iterator[None]:
    """One transaction. If it removed a face or a person, the file is then wiped of their traces."""
    with gallery.database.writing():
        gallery.needs_wipe = False
        yield
        needs_wipe = gallery.needs_wipe
    if needs_wipe:
        wipe(gallery)


def erase_person(gallery: Gallery, person_id: str, operator: str) -> None:
    with changing_people(gallery):
        remove_people(gallery, [person_with_id(gallery, person_id).id])
        gallery.audit.record(operator, Action.ERASE_PERSON, person=person_id)


def erase_expired_people(gallery: Gallery) -> None:
    """Those whose end date has passed."""
    if gallery.due_for_erasure(datetime.now(UTC)):
        with changing_people(gallery):
            remove_people(gallery, due := gallery.due_for_erasure(datetime.now(UTC)))
            gallery.audit.record("end date", Action.ERASE_PERSON, people=due)


def erase_everyone(gallery: Gallery, operator: str) -> int:
    """Returns how many people that were."""
    with changing_people(gallery):
        people = [person.id for person in gallery.people()]
        remove_people(gallery, people)
        gallery.batches.erase_sources(gallery.batches.sources())
        gallery.audit.record(operator, Action.ERASE_EVERYONE, count=len(people))
        gallery.needs_wipe = True
    return len(people)


def remove_people(gallery: Gallery, person_ids: Collection[str]) -> None:
    """Erase them, and record that for restores. Call it inside `changing_people`."""
    all_ids = {*person_ids, *(old for one in person_ids for old in gallery.former_ids(one))}
    _record(gallery, "person", all_ids)
    _remove(gallery, gallery.people(person_ids))
    FaceMemory(gallery.database.path.parent).forget(all_ids)


def record_refusal(gallery: Gallery, person_id: str) -> None:
    """Someone has declined. No restore may bring their face back."""
    at = _record(gallery, "face", {person_id, *gallery.former_ids(person_id)})
    _mark_obeyed(gallery, person_id, at)
    FaceMemory(gallery.database.path.parent).forget({person_id})
    gallery.needs_wipe = True


def erase_again(gallery: Gallery) -> int:
    """Repeat the recorded erasures on a restored database. Returns how many people it changed."""
    with changing_people(gallery):
        recorded = _recorded(gallery)
        erased = gallery.people(person_id for what, person_id, _ in recorded if what == "person")
        _remove(gallery, erased)
        changed = len(erased)
        for _, person_id, at in (line for line in recorded if line[0] == "face"):
            if (person := gallery.person(person_id)) and _mark_obeyed(gallery, person_id, at):
                gallery.save(replace(person, declined=True))
                changed += 1
    return changed


def wipe(gallery: Gallery) -> None:
    """Rewrite the file. `secure_delete` misses the copies that SQLite leaves when it moves rows."""
    path = gallery.database.path
    try:
        with closing(
            sqlite3.connect(path, timeout=BUSY_TIMEOUT_S, isolation_level=None)
        ) as connection:
            connection.executescript("PRAGMA secure_delete = ON; VACUUM")
    except sqlite3.DatabaseError as error:
        raise StorageError(
            f"They are removed, but {path} may keep traces, as it cannot be rewritten: {error}. "
            "Free its size on that disk and in the temporary folder, then run "
            "`seatwise people wipe`."
        ) from error
    gallery.database.scrub()


def erase_audit_values(gallery: Gallery, names: Iterable[str] = ()) -> None:
    """Remove from the audit log the details of everyone who is no longer in the gallery.

    A wrong row may have given one of their `names` to someone else for a while. That goes too.
    """
    rows = gallery.database.rows("SELECT id FROM people UNION SELECT old_id FROM merges")
    ids, keys = {row[0] for row in rows}, set(map(name_key, names))
    gallery.audit.keep_values(
        lambda person_id, changes: (
            person_id in ids and keys.isdisjoint(map(name_key, changes.get("name", ())))
        )
    )


def _remove(gallery: Gallery, people: Collection[Person]) -> None:
    if people:
        gallery.batches.erase_sources(_batches_named_after(gallery, people))
        gallery.remove_people(person.id for person in people)
        erase_audit_values(gallery, [person.name for person in people])


def _batches_named_after(gallery: Gallery, people: Collection[Person]) -> set[str]:
    """Those whose file name has a word of one of these people's names, or that list only them."""
    ids, words, listing = {person.id for person in people}, set(), set()
    for person in people:
        words |= set(plain_words(" ".join([person.name, *gallery.former_names(person.id)])))
        listing |= {entry.batch for entry in gallery.batches.entries_of(person.id)}
    named = set()
    for batch, source in gallery.batches.sources().items():
        # A short word is too common inside other words to count there.
        whole, text = set(plain_words(source)), search_text(source)
        has_word = any(
            word in (text if len(word) > 3 or not word.isascii() else whole) for word in words
        )
        if has_word or (batch in listing and gallery.batches.people_in(batch) <= ids):
            named.add(batch)
    return named


def _mark_obeyed(gallery: Gallery, person_id: str, at: datetime) -> bool:
    """False if this refusal was obeyed before, so one that was taken back stays taken back."""
    row = person_id, at.isoformat()
    return bool(gallery.database.write("INSERT OR IGNORE INTO refusals VALUES (?, ?)", [row]))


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
