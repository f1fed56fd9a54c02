"""The audit log in words, with names in the place of ids, for reading, searching and exporting."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Any

from seatwise.domain.names import is_found, plain_words, search_text
from seatwise.domain.people import Person
from seatwise.domain.seats import timestamp
from seatwise.domain.spreadsheets import csv_text
from seatwise.people.values import in_words
from seatwise.storage.audit import CHANGES, Action, AuditRecord
from seatwise.storage.gallery import Gallery

MAX_NAMES = 3


@dataclass(frozen=True, slots=True)
class AuditLine:
    """One line of the audit log, as people read it."""

    id: int
    time: datetime
    operator: str
    action: str
    details: Mapping[str, Any]
    names: list[str]
    """Of the first people in `details` who are not erased."""
    about: str
    """To whom it was done, and what changed."""


def read_audit_log(gallery: Gallery, search: str = "", before: int = 2**62) -> Iterator[AuditLine]:
    """The newest first. A search covers the operator, the action and what it was about."""
    describe, words = _Describer(gallery).describe, plain_words(search)
    for line in map(describe, gallery.audit.read(before)):
        if not search or is_found(words, search_text(line.operator, line.action, line.about)):
            yield line


def export_audit_log(gallery: Gallery, search: str, operator: str) -> bytes:
    """As CSV, the oldest line first."""
    lines = reversed(list(read_audit_log(gallery, search)))
    rows = [(timestamp(line.time), line.operator, line.action, line.about) for line in lines]
    gallery.audit.record(operator, Action.EXPORT_AUDIT_LOG, lines=len(rows))
    return csv_text(("time", "operator", "action", "about"), rows).encode("utf-8-sig")


class _Describer:
    """Looks up the people and the batches that records refer to."""

    def __init__(self, gallery: Gallery) -> None:
        self._merges, self._sources = gallery.merges(), gallery.batches.sources()
        self._person_with_id = cache(gallery.person)

    def describe(self, record: AuditRecord) -> AuditLine:
        details = dict(record.details)
        changes = details.pop(CHANGES, {})
        ids = [*filter(None, [details.pop("person", None)]), *details.pop("people", ())]
        parts = [f"refused ({details.pop('refused')})"] if "refused" in details else []
        parts += [self._whom(person_id, changes.get(person_id, {})) for person_id in ids]
        parts += [self._detail(key, value) for key, value in details.items()]
        people = filter(None, map(self._person, ids[:MAX_NAMES]))
        return AuditLine(
            id=record.id,
            time=record.time,
            operator=record.operator,
            action=record.action,
            details=record.details,
            names=[person.name for person in people],
            about=" · ".join(filter(None, parts)),
        )

    def _person(self, person_id: str) -> Person | None:
        return self._person_with_id(self._merges.get(person_id, person_id))

    def _whom(self, person_id: str, changes: Mapping[str, Any]) -> str:
        person = self._person(person_id)
        if person is None:
            return f"erased person {person_id[:8]}"
        return f"{person.label}: {', '.join(in_words(changes))}" if changes else person.label

    def _detail(self, key: str, value: Any) -> str:
        if key in ("batch", "draft") and value in self._sources:
            return f"batch {value}, from {self._sources[value]}"
        if key == "erased":
            return f"people erased: {', '.join(person_id[:8] for person_id in value)}"
        if key == "other":  # of a merge, whose changes give the name
            return f"former id {value[:8]}"
        if isinstance(value, bool):
            return key if value else f"not {key}"
        shown = ", ".join(map(str, value)) if isinstance(value, list) else value
        return f"{key.replace('_', ' ')} {shown}"
