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
from seatwise.domain.seats import WITHHELD, timestamp
from seatwise.storage.audit import AuditLog
from seatwise.storage.events import EventLog
from seatwise.storage.gallery import Gallery


def dossier_json(gallery: Gallery, person: Person) -> str:
    """Each face is in it as base64."""
    return _json(_dossier(gallery, person))


def dossier_zip(gallery: Gallery, person: Person) -> bytes:
    """`person.json`, and each face as a JPEG file."""
    dossier, packed = _dossier(gallery, person), io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for sample in dossier["samples"]:
            sample["file"] = f"faces/{sample['id']}.jpg"
            archive.writestr(sample["file"], base64.b64decode(sample.pop("jpeg_base64")))
        archive.writestr("person.json", _json(dossier))
    return packed.getvalue()


def _dossier(gallery: Gallery, person: Person) -> dict[str, Any]:
    log, audit = EventLog(gallery.database), AuditLog(gallery.database)
    with log.database.reading() as connection:
        former = [old for old, new in gallery.merges().items() if new == person.id]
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
        query = "SELECT time, type, payload FROM events WHERE instr(payload, ?) ORDER BY seq"
        events = [
            {"time": datetime.fromtimestamp(time, UTC), "type": kind}
            | _without_others(json.loads(payload), person.id)
            for time, kind, payload in connection.execute(query, (person.id,))
        ]
        actions = {one.id: one for id_ in (person.id, *former) for one in audit.read(about=id_)}
    return {
        "exported_at": datetime.now(UTC),
        "person": asdict(person) | {"former_ids": former},
        "samples": samples,
        "events": events,
        "operators_actions": [
            {"time": one.time, "operator": one.operator, "action": one.action}
            for _, one in sorted(actions.items())
        ],
    }


def _without_others(value: Any, person_id: str) -> Any:
    if isinstance(value, list):
        return [_without_others(item, person_id) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: "someone else"
        if key in ("person", "previous", WITHHELD) and item not in (None, person_id)
        else _without_others(item, person_id)
        for key, item in value.items()
    }


def _json(dossier: dict[str, Any]) -> str:
    return json.dumps(dossier, indent=1, ensure_ascii=False, default=timestamp)
