"""Everything that is held on one person, in a form that they can be given."""

import base64
import io
import json
import zipfile
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

import numpy as np

from seatwise.domain.people import Person
from seatwise.domain.seats import timestamp
from seatwise.people.search import person_with_id
from seatwise.storage.audit import CHANGES, Action
from seatwise.storage.events import EventLog
from seatwise.storage.gallery import Gallery


def export_json(gallery: Gallery, person_id: str, operator: str) -> str:
    """Each face is in it as base64."""
    return _json(_export(gallery, person_id, operator))


def export_zip(gallery: Gallery, person_id: str, operator: str) -> bytes:
    """`person.json`, and each face as a JPEG file."""
    held, packed = _export(gallery, person_id, operator), io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for sample in held["samples"]:
            sample["file"] = f"faces/{sample['id']}.jpg"
            archive.writestr(sample["file"], base64.b64decode(sample.pop("jpeg_base64")))
        archive.writestr("person.json", _json(held))
    return packed.getvalue()


def _export(gallery: Gallery, person_id: str, operator: str) -> dict[str, Any]:
    person = person_with_id(gallery, person_id)
    gallery.audit.record(operator, Action.EXPORT_PERSON, person=person.id)
    return _all_held_on(gallery, person)


def _all_held_on(gallery: Gallery, person: Person) -> dict[str, Any]:
    event_log = EventLog(gallery.database)
    with gallery.database.reading() as connection:
        former_ids, former_names = gallery.former_ids(person.id), gallery.former_names(person.id)
        ids = person.id, *former_ids
        samples = []
        for sample in gallery.samples(person.id):
            query = (
                "SELECT fingerprint, vector FROM vectors WHERE sample_id = ? AND vector NOT NULL"
            )
            vectors = {
                engine: np.frombuffer(vector, "<f4").tolist()
                for engine, vector in connection.execute(query, (sample.id,))
            }
            jpeg = base64.b64encode(gallery.crop(sample.id) or b"").decode()
            samples.append(asdict(sample) | {"jpeg_base64": jpeg, "vectors": vectors})
        events = [
            {"time": one.time, "type": one.type} | _without_others(json.loads(one.payload), ids)
            for one in event_log.mentioning(ids)
        ]
        records = {one.id: one for about in ids for one in gallery.audit.read(about=about)}
    return {
        "exported_at": datetime.now(UTC),
        "person": asdict(person) | {"former_ids": former_ids, "former_names": former_names},
        "samples": samples,
        "events": events,
        "operators_actions": [
            {
                "time": one.time,
                "operator": one.operator,
                "action": one.action,
                CHANGES: [own for key, own in one.details.get(CHANGES, {}).items() if key in ids],
            }
            for _, one in sorted(records.items())
        ],
    }


def _without_others(value: Any, ids: tuple[str, ...]) -> Any:
    if isinstance(value, list):
        return [_without_others(item, ids) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: "someone else"
        if key in ("person", "previous", "withheld") and item not in (None, *ids)
        else _without_others(item, ids)
        for key, item in value.items()
    }


def _json(held: dict[str, Any]) -> str:
    return json.dumps(held, indent=1, ensure_ascii=False, default=timestamp)
