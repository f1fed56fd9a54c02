"""A person's details as JSON values, which the audit log, previews and undo compare and keep."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from typing import Any

from pydantic import TypeAdapter

from seatwise.domain.people import Person

Differences = dict[str, tuple[Any, Any]]
"""By field: the old value and the new one."""

_ADAPTER = TypeAdapter(Person)
LABELS = {
    "external_id": "id",
    "erase_at": "end date",
    "exempt_from_learning": "exempt from learning",
}


def values_of(person: Person) -> dict[str, Any]:
    return dict(_ADAPTER.dump_python(person, mode="json"))


def with_values(person: Person, values: Mapping[str, Any]) -> Person:
    changed = _ADAPTER.validate_python({"name": person.name, **values})
    return replace(person, **{field: getattr(changed, field) for field in values})


def differences(before: Person, after: Person) -> Differences:
    old, new = values_of(before), values_of(after)
    return {key: (old[key], new[key]) for key in old if getattr(before, key) != getattr(after, key)}


def in_words(changes: Mapping[str, Any]) -> list[str]:
    """One phrase for each of the `Differences`."""
    phrases = []
    for field, (old, new) in changes.items():
        if field == "declined":
            phrases.append("declined face recognition" if new else "no longer declines")
        elif field == "merged":
            phrases.append(f"merged with {new}")
        else:
            label = LABELS.get(field, field)
            phrases.append(f"{label}: {_shown(field, old)} → {_shown(field, new)}")
    return phrases


def _shown(field: str, value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if value is None:
        return "none"
    if field == "erase_at":
        return datetime.fromisoformat(value).date().isoformat()
    return f'"{value["notice"] if field == "consent" else value}"'
