"""Undoes an enrolment, as if it had never been stored. What later ones said still holds."""

from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

from seatwise.domain.errors import NotFound, Refused
from seatwise.domain.people import LEARNED, Person
from seatwise.people.erasure import changing_people, remove_people
from seatwise.people.values import Differences, differences, in_words, values_of, with_values
from seatwise.storage.audit import Action
from seatwise.storage.batches import BatchEntry
from seatwise.storage.gallery import Gallery

EXPECTED = "expected"
"""Among a batch's values: whether the person is one of today's attendees."""


@dataclass(slots=True)
class UndoEffect:
    """What undoing a batch does. Each list has a line for each person."""

    samples: int = 0
    """How many it removes."""
    erased: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)
    """The batch added them, but another enrolment lists them too."""
    restored: list[str] = field(default_factory=list)
    """With the details that are put back."""
    left_without_face: list[str] = field(default_factory=list)
    """They stay, but lose their last sample."""
    faces_lost: list[str] = field(default_factory=list)
    """The batch said that they decline. The faces that were erased then cannot come back."""
    attendees_restored: int = 0
    """How many people join or leave today's attendees again."""


@dataclass(slots=True)
class _Undone:
    """An `UndoEffect`, with the ids that the erasure and the audit log need."""

    effect: UndoEffect
    erased_ids: list[str] = field(default_factory=list)
    changes: dict[str, Differences] = field(default_factory=dict)


def note_person(
    gallery: Gallery, batch: str, before: Person | None, after: Person, fields: Collection[str]
) -> None:
    """Record that a batch lists this person, and has given these fields their values."""
    old, new = values_of(before or Person(after.name)), values_of(after)
    _note(gallery, after.id, batch, {key: (old[key], new[key]) for key in fields}, listed=True)
    if before is None:
        gallery.batches.set_added_by(after.id, batch)


def set_attendees(gallery: Gallery, batch: str, person_ids: Iterable[str], *, only: bool) -> None:
    """Make these people today's attendees, and with `only` nobody else."""
    expected = {person.id: False for person in gallery.people()} if only else {}
    for person_id, value in (expected | dict.fromkeys(person_ids, True)).items():
        values = {EXPECTED: (gallery.is_expected(person_id), value)}
        _note(gallery, person_id, batch, values, listed=False)
        gallery.set_expected(person_id, value)


def preview_undo(gallery: Gallery, batch: str) -> UndoEffect:
    """It changes nothing."""
    with gallery.database.trying():
        return _take_back(gallery, batch).effect


def undo_batch(gallery: Gallery, batch: str, operator: str) -> UndoEffect:
    with changing_people(gallery):
        undone = _take_back(gallery, batch)
        gallery.note_erasure()
        remove_people(gallery, undone.erased_ids)
        gallery.audit.record(
            operator,
            Action.UNDO_BATCH,
            batch=batch,
            people=[*undone.changes],
            changes=undone.changes,
            erased=undone.erased_ids,
            samples_erased=undone.effect.samples,
        )
    return undone.effect


def _note(gallery: Gallery, person_id: str, batch: str, values: Differences, listed: bool) -> None:
    earlier = (one for one in gallery.batches.entries_of(person_id) if one.batch == batch)
    entry = next(earlier, BatchEntry(person_id, batch, listed, {}, {}))
    entry.listed |= listed
    for key, (old, new) in values.items():
        entry.old_values.setdefault(key, old)
        entry.new_values[key] = new
    gallery.batches.save_entries([entry])


def _take_back(gallery: Gallery, batch: str) -> _Undone:
    """All of an undo but the erasure of people, which reaches beyond the database."""
    batches = gallery.batches
    if batches.find(batch) is None:
        newest = ", ".join(one.id for one in batches.all()[:5]) or "none"
        raise NotFound(f"Nothing of that batch is stored. The newest batches: {newest}.")
    added, owners = batches.people_added_by(batch), batches.remove_samples(batch)
    undone, lost_samples = _Undone(UndoEffect(samples=len(owners))), set(owners)
    for person in gallery.people(added | lost_samples | batches.people_in(batch)):
        entries, samples = batches.entries_of(person.id), gallery.samples(person.id)
        if person.id in added:
            heir = next((one.batch for one in entries if one.listed and one.batch != batch), None)
            if heir is None and all(sample.origin == LEARNED for sample in samples):
                undone.effect.erased.append(person.label)
                undone.erased_ids.append(person.id)
                continue
            undone.effect.kept.append(person.label)
            batches.set_added_by(person.id, heir)
        if person.id in lost_samples and not samples:
            undone.effect.left_without_face.append(person.label)
        _put_back(gallery, person, _values_to_put_back(entries, batch), undone)
        batches.save_entries(entries)
    batches.end(batch)
    return undone


def _values_to_put_back(entries: list[BatchEntry], batch: str) -> dict[str, Any]:
    """Where a later batch has set the same field, that batch takes over the old value instead."""
    values = {}
    for index, entry in enumerate(entries):
        for key, old in entry.old_values.items() if entry.batch == batch else ():
            if later := next((one for one in entries[index + 1 :] if key in one.new_values), None):
                later.old_values[key] = old
            elif old != entry.new_values[key]:
                values[key] = old
    return values


def _put_back(gallery: Gallery, person: Person, values: Mapping[str, Any], undone: _Undone) -> None:
    if EXPECTED in values:
        gallery.set_expected(person.id, values[EXPECTED])
        undone.effect.attendees_restored += 1
    earlier = with_values(person, {key: old for key, old in values.items() if key != EXPECTED})
    saved = gallery.save(replace(earlier, external_id=person.external_id))
    with suppress(Refused):  # someone else may have their old id by now
        saved = gallery.save(earlier)
    if changes := differences(person, saved):
        undone.changes[person.id] = changes
        undone.effect.restored.append(f"{person.label}: {', '.join(in_words(changes))}")
    if saved.erase_at and saved.erase_at <= datetime.now(UTC):
        undone.effect.erased.append(f"{person.label}, whose end date has passed")
    if person.declined and not saved.declined:
        undone.effect.faces_lost.append(person.label)
