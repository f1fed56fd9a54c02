"""Seating as it is kept for the next start: ids in the database, and faces in the face memory."""

from collections.abc import Mapping

import numpy as np
from pydantic import AwareDatetime, BaseModel

from seatwise.domain.events import StoredSeat
from seatwise.domain.people import Person, Vectors
from seatwise.domain.seats import By, Moment, SeatState
from seatwise.live.saved_state import SavedState, SavedValue
from seatwise.live.seating import Seating
from seatwise.recognition.rejections import Rejection
from seatwise.room.saved import SavedSeat
from seatwise.storage.face_memory import RememberedFace, RememberedFaces

SEAT_PREFIX = "seat:"


class _SeatEntry(StoredSeat):
    """One seat's saved value. Version 0.1.0 wrote the last three fields in the place of `saved`."""

    saved: SavedSeat | None = None
    paused: bool = False
    overruled: str | None = None
    barred: tuple[str, ...] = ()

    def saved_seat(self) -> SavedSeat:
        says = {self.by: self.person}
        return self.saved or SavedSeat(
            occupied=self.state not in (SeatState.OFFLINE, SeatState.EMPTY),
            paused=self.paused,
            face_says=says.get(By.FACE),
            badge_says=says.get(By.BADGE),
            operator_says=says.get(By.OPERATOR),
            overruled=self.overruled,
        )


class _RejectionEntry(BaseModel):
    """One saved "Not this person"."""

    person: str
    seat: int
    given_at: AwareDatetime


class SavedSeating:
    """Keeps the saved values in step with the seating, and restores it from them."""

    def __init__(self, state: SavedState, seating: Seating) -> None:
        self._state, self._seating = state, seating
        self._rejections = state.value("rejections", list[_RejectionEntry], [])
        self._seats: dict[int, SavedValue[_SeatEntry | None]] = {
            int(key.removeprefix(SEAT_PREFIX)): state.optional(key, _SeatEntry)
            for key in state.keys(SEAT_PREFIX)
        }

    def save_seat(self, seat_id: int, record_changed: bool) -> bool:
        """Returns whether something changed that an operator has said of its sitter."""
        if seat_id not in self._seats:
            self._seats[seat_id] = self._state.optional(f"{SEAT_PREFIX}{seat_id}", _SeatEntry)
        seat, entry = self._seating.room.seats[seat_id], self._seats[seat_id].get()
        before, saved = entry.saved if entry else None, SavedSeat.of(seat)
        if saved == before and not record_changed:
            return False
        self._seats[seat_id].set(_SeatEntry.of(seat.record, saved=saved))
        return saved.is_corrected or bool(before and before.is_corrected)

    def drop_seat(self, seat_id: int) -> None:
        self._seats[seat_id].set(None)

    def save_rejections(self) -> bool:
        """Returns whether they changed."""
        return self._rejections.set(
            [
                _RejectionEntry(person=one.person_id, seat=one.seat, given_at=one.given_at.utc)
                for one in self._seating.rejections.all
            ]
        )

    def faces(self, fingerprint: str, people: Mapping[str, Person]) -> RememberedFaces:
        """Outlines of named sitters, and vectors only of faces that an operator has spoken of.

        Nothing is kept of a sitter who has declined face recognition.
        """
        seating, faces = self._seating, {}
        for seat in seating.room.seats.values():
            person_id = seat.operator_says or seat.face_says
            person = people.get(person_id or "")
            if seat.sitter and person_id and not (person and person.declined):
                spoken_of = SavedSeat.of(seat).is_corrected
                faces[f"{SEAT_PREFIX}{seat.id}"] = RememberedFace(
                    person_id=person_id,
                    vectors=_as_lists(seating.vectors_of(seat.id) if spoken_of else None),
                    outline=seating.outlines.get(seat.id),
                    place=seat.layout.home,
                )
        for one in seating.rejections.all:
            face = RememberedFace(person_id=one.person_id, vectors=_as_lists(one.vectors))
            faces[one.given_at.utc.isoformat()] = face
        return RememberedFaces(fingerprint=fingerprint, faces=faces)

    def restore(self, faces: Mapping[str, RememberedFace], now: Moment) -> set[int]:
        """Returns the ids of the saved seats, also of those that are no longer configured."""

        def remembered(key: str, person_id: str | None) -> RememberedFace:
            face = faces.get(key)
            return face if face and face.person_id == person_id else RememberedFace(person_id="")

        seating, entries = self._seating, [e for one in self._seats.values() if (e := one.get())]
        for entry in entries:
            saved = entry.saved_seat()
            if entry.seat not in seating.room.seats:
                seating.room.add_seat(entry.seat, entry.label, now)
            face = remembered(f"{SEAT_PREFIX}{entry.seat}", saved.operator_says or saved.face_says)
            seating.restore(entry.record(), saved, _as_array(face.vectors), now)
            if face.outline and saved.occupied:
                seating.outlines[entry.seat] = face.outline
            if face.place and saved.occupied:
                seating.room.seats[entry.seat].layout.note_sitter(face.place, {}, now.steady_s)
            seating.rejections.all += [
                Rejection(one, entry.seat, now, None) for one in entry.barred
            ]

        for one in self._rejections.get():
            age_s = max((now.utc - one.given_at).total_seconds(), 0)
            vectors = _as_array(remembered(one.given_at.isoformat(), one.person).vectors)
            given_at = Moment(now.steady_s - age_s, one.given_at)
            seating.rejections.all.append(Rejection(one.person, one.seat, given_at, vectors))
        return {entry.seat for entry in entries}


def _as_lists(vectors: Vectors | None) -> list[list[float]] | None:
    return None if vectors is None else vectors.tolist()


def _as_array(vectors: list[list[float]] | None) -> Vectors | None:
    return None if vectors is None else np.array(vectors, np.float32)
