"""Seats and people as JSON. Stored forms hold ids; names are joined on the way out."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from seatwise.domain.looks import CameraHealth
from seatwise.domain.people import Person
from seatwise.domain.seats import WITHHELD, By, Reason, SeatRecord, SeatState, timestamp


def stored(record: SeatRecord) -> dict[str, Any]:
    return {
        "seat": record.seat,
        "label": record.label,
        "state": record.state,
        "camera": record.camera,
        "person": record.person_id,
        "by": record.by,
        "probability": record.probability and round(record.probability, 4),
        "since": timestamp(record.since),
        "verified_at": record.verified_at and timestamp(record.verified_at),
        "reason": record.reason,
    } | ({WITHHELD: record.withheld_id} if record.withheld_id else {})


def from_stored(fields: Mapping[str, Any]) -> SeatRecord:
    return SeatRecord(
        seat=fields["seat"],
        label=fields["label"],
        state=SeatState(fields["state"]),
        camera=CameraHealth(fields["camera"]),
        since=datetime.fromisoformat(fields["since"]),
        person_id=fields["person"],
        by=By(fields["by"]) if fields["by"] else None,
        probability=fields["probability"],
        verified_at=datetime.fromisoformat(at) if (at := fields["verified_at"]) else None,
        reason=Reason(reason) if (reason := fields.get("reason")) else None,
        withheld_id=fields.get(WITHHELD),
    )


def with_names(value: Any, people: Mapping[str, Person]) -> Any:
    """Replace the id under each `person` and `previous` key. An erased person becomes None."""
    if isinstance(value, list):
        return [with_names(item, people) for item in value]
    if not isinstance(value, Mapping):
        return value
    return {
        key: public(people.get(item)) if key in ("person", "previous") else with_names(item, people)
        for key, item in value.items()
        if key != WITHHELD
    }


def public(person: Person | None) -> dict[str, Any] | None:
    if person is None:
        return None
    return {"id": person.id, "external_id": person.external_id, "name": person.name}
