"""Seating as it is kept for the next start: ids in the journal, and faces in the face memory."""

from collections.abc import Mapping
from dataclasses import asdict
from datetime import datetime
from typing import Any

import numpy as np

from seatwise.domain.people import Person, Vectors
from seatwise.domain.seats import By, Moment, SeatRecord, SeatState
from seatwise.live.records import from_stored, stored
from seatwise.live.seating import Seating
from seatwise.recognition.rejections import Rejection
from seatwise.room.saved import SavedSeat
from seatwise.storage.face_memory import RememberedFace, RememberedFaces

REJECTIONS = "rejections"


def seat_key(seat_id: int) -> str:
    return f"seat:{seat_id}"


def saved_seat(record: SeatRecord, saved: SavedSeat) -> dict[str, Any]:
    return stored(record) | {"saved": asdict(saved)}


def saved_rejections(seating: Seating) -> list[dict[str, Any]]:
    return [
        {"person": one.person_id, "seat": one.seat, "given_at": one.given_at.utc.isoformat()}
        for one in seating.rejections.all
    ]


def faces_to_remember(
    seating: Seating, fingerprint: str, people: Mapping[str, Person]
) -> RememberedFaces:
    """Outlines of named sitters, and vectors only of faces that an operator has spoken of.

    Nothing is kept of a sitter who has declined face recognition.
    """
    faces = {}
    for seat in seating.room.seats.values():
        person_id = seat.operator_says or seat.face_says
        person = people.get(person_id or "")
        if seat.sitter and person_id and not (person and person.declined):
            spoken_of = SavedSeat.of(seat).is_corrected
            faces[seat_key(seat.id)] = RememberedFace(
                person_id=person_id,
                vectors=_as_lists(seating.vectors_of(seat.id) if spoken_of else None),
                outline=seating.outlines.get(seat.id),
                place=seat.layout.home,
            )
    for one in seating.rejections.all:
        vectors = _as_lists(one.vectors)
        faces[one.given_at.utc.isoformat()] = RememberedFace(
            person_id=one.person_id, vectors=vectors
        )
    return RememberedFaces(fingerprint=fingerprint, faces=faces)


def restore_seating(
    seating: Seating, memory: Mapping[str, Any], faces: Mapping[str, RememberedFace], now: Moment
) -> None:
    """`memory` is the journal's. Seats that are no longer configured come back too."""

    def remembered(key: str, person_id: str | None) -> RememberedFace:
        face = faces.get(key)
        return face if face and face.person_id == person_id else RememberedFace(person_id="")

    for key, fields in memory.items():
        if not key.startswith("seat:") or fields is None:
            continue
        record = from_stored(fields)
        saved = (
            SavedSeat(**fields["saved"]) if "saved" in fields else _first_release(record, fields)
        )
        if record.seat not in seating.room.seats:
            seating.room.add_seat(record.seat, record.label, now)
        face = remembered(key, saved.operator_says or saved.face_says)
        seating.restore(record, saved, _as_array(face.vectors), now)
        if face.outline and saved.occupied:
            seating.outlines[record.seat] = face.outline
        if face.place and saved.occupied:
            seating.room.seats[record.seat].layout.note_sitter(face.place, {}, now.steady_s)
        for person_id in fields.get("barred", ()):
            seating.rejections.all.append(Rejection(person_id, record.seat, now, None))

    for fields in memory.get(REJECTIONS) or ():
        given_at = datetime.fromisoformat(fields["given_at"])
        moment = Moment(now.steady_s - max((now.utc - given_at).total_seconds(), 0), given_at)
        vectors = _as_array(remembered(fields["given_at"], fields["person"]).vectors)
        seating.rejections.all.append(Rejection(fields["person"], fields["seat"], moment, vectors))


def _first_release(record: SeatRecord, fields: Mapping[str, Any]) -> SavedSeat:
    """Version 0.1.0 saved the record with `paused`, `overruled` and `barred`."""
    says = {record.by: record.person_id}
    return SavedSeat(
        occupied=record.state not in (SeatState.OFFLINE, SeatState.EMPTY),
        paused=fields["paused"],
        face_says=says.get(By.FACE),
        badge_says=says.get(By.BADGE),
        operator_says=says.get(By.OPERATOR),
        overruled=fields["overruled"],
    )


def _as_lists(vectors: Vectors | None) -> list[list[float]] | None:
    return None if vectors is None else vectors.tolist()


def _as_array(vectors: list[list[float]] | None) -> Vectors | None:
    return None if vectors is None else np.array(vectors, np.float32)
