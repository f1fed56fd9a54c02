"""Erases people so that nothing of them is left in the files, or comes back with a backup.

An erasure is one transaction, so it happens or it does not. That also notes what is left to do:
adding a line to the record of erasures, and clearing the file of traces. If the disk does not
allow that at once, the note stays, and the daemon finishes it later.
"""

import logging
import threading
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from seatwise.domain.errors import StorageError
from seatwise.domain.names import name_key, plain_words, search_text
from seatwise.domain.people import Person
from seatwise.people.search import person_with_id
from seatwise.storage.audit import Action
from seatwise.storage.face_memory import FaceMemory
from seatwise.storage.folder import clear_scratch, explained, sync
from seatwise.storage.formats import BUSY_TIMEOUT_S
from seatwise.storage.gallery import Gallery
from seatwise.storage.traces import clear_traces

log = logging.getLogger(__name__)
_finishing = threading.Lock()

RECORD_NAME = "erased.txt"
"""One line for each erasure: `person` or `face`, an id and a time.

It lies beside the database, so that it outlasts one that is damaged or replaced.
"""
UNFINISHED = (
    "The erasure holds, but the database may still keep traces. The service finishes it as soon as "
    "the disk allows, and so does `seatwise people wipe`."
)


@contextmanager
def changing_people(gallery: Gallery) -> Iterator[None]:
    """One transaction. If it removed a face or a person, the file is then wiped of their traces."""
    with gallery.database.writing():
        earlier = gallery.unfinished_erasures()
        yield
        erased_something = gallery.unfinished_erasures() != earlier
    if erased_something:
        finish_if_possible(gallery)


def erase_person(gallery: Gallery, person_id: str, operator: str) -> None:
    with changing_people(gallery):
        remove_people(gallery, [person_with_id(gallery, person_id).id])
        gallery.audit.record(operator, Action.ERASE_PERSON, person=person_id)


def erase_expired_people(gallery: Gallery, now: datetime) -> None:
    """Those whose end date has passed. It cannot be undone, so `now` must be beyond doubt."""
    if gallery.due_for_erasure(now):
        with changing_people(gallery):
            remove_people(gallery, due := gallery.due_for_erasure(now))
            gallery.audit.record("end date", Action.ERASE_PERSON, people=due)


def erase_everyone(gallery: Gallery, operator: str) -> int:
    """Returns how many people that were."""
    with changing_people(gallery):
        people = [person.id for person in gallery.people()]
        remove_people(gallery, people)
        gallery.batches.erase_sources(gallery.batches.sources())
        gallery.audit.record(operator, Action.ERASE_EVERYONE, count=len(people))
        gallery.note_erasure()
    return len(people)


def remove_people(gallery: Gallery, person_ids: Collection[str]) -> None:
    """Erase them, and record that for restores. Call it inside `changing_people`."""
    all_ids = {*person_ids, *(old for one in person_ids for old in gallery.former_ids(one))}
    _record(gallery, "person", all_ids)
    _remove(gallery, gallery.people(person_ids))


def record_refusal(gallery: Gallery, person_id: str) -> None:
    """Someone has declined. No restore may bring their face back."""
    at = _record(gallery, "face", {person_id, *gallery.former_ids(person_id)})
    _mark_obeyed(gallery, person_id, at)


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


def finish_erasures(gallery: Gallery) -> None:
    """Add them to the record, and clear the file of their traces."""
    with _finishing:
        if unfinished := gallery.unfinished_erasures():
            try:
                _finish(gallery, unfinished)
            except (StorageError, OSError) as error:
                raise StorageError(f"{UNFINISHED} The cause: {error.__cause__ or error}") from error


def finish_if_possible(gallery: Gallery) -> None:
    try:
        finish_erasures(gallery)
    except StorageError as error:
        log.warning("%s", error)


def wipe(gallery: Gallery) -> None:
    """Repeat every recorded erasure, and clear the file of all traces."""
    erase_again(gallery)
    gallery.note_erasure()
    finish_erasures(gallery)


def read_record(folder: Path) -> list[str]:
    with explained(path := folder / RECORD_NAME):
        return path.read_text(errors="replace").splitlines() if path.exists() else []


def add_to_record(data_dir: Path, lines: Iterable[str]) -> None:
    known = {"", *read_record(data_dir)}
    if new := [line for line in lines if line not in known]:
        with explained(path := data_dir / RECORD_NAME):
            path.touch(mode=0o600)
            # The break comes first, so that a line cut short by a power failure spoils no other.
            with path.open("a") as file:
                file.write("".join(f"\n{line}" for line in new))
            sync(path)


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


def _finish(gallery: Gallery, unfinished: Mapping[int, str]) -> None:
    path, lines = gallery.database.path, list(filter(None, unfinished.values()))
    FaceMemory(path.parent).forget({line.split()[1] for line in lines})
    add_to_record(path.parent, lines)
    clear_scratch(path.parent)
    clear_traces(path, BUSY_TIMEOUT_S)
    gallery.note_finished(unfinished)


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
    now = datetime.now(UTC)
    gallery.note_erasure(f"{what} {one} {now.isoformat()}" for one in sorted(person_ids))
    return now


def _recorded(gallery: Gallery) -> list[tuple[str, str, datetime]]:
    erasures = []
    for line in read_record(gallery.database.path.parent):
        with suppress(ValueError):
            what, person_id, at = line.split()
            erasures.append((what, person_id, datetime.fromisoformat(at).astimezone(UTC)))
    return erasures
