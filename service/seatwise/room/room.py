"""All seats together. Change them, then call `settle` for the events that follow."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from seatwise.config.recognition import AttentionConfig, RoomConfig
from seatwise.domain.evidence import FaceEvidence, Life
from seatwise.domain.looks import Attention, CameraHealth, Observation
from seatwise.domain.seats import By, Moment, Reason, SeatChange, SeatRecord, SeatState
from seatwise.room import claims
from seatwise.room.attention import attention_for
from seatwise.room.choice import best_placed
from seatwise.room.presence import Finding, Presence
from seatwise.room.records import events_for, record_of
from seatwise.room.saved import SavedSeat
from seatwise.room.seat import Decision, OperatorWord, RoomSeat
from seatwise.room.step import note_face, seat_newcomer, step


class Room:
    """The seats of the room, and which of them holds each person. It does no I/O."""

    def __init__(self, rules: RoomConfig, pace: AttentionConfig) -> None:
        self.seats: dict[int, RoomSeat] = {}
        """For reading. Changes go through the methods."""
        self._rules, self._pace = rules, pace
        self._touched: set[int] = set()
        self._claimed: dict[int, str] = {}
        self._claimants: dict[str, set[int]] = {}
        self._holders: dict[str, RoomSeat] = {}

    def add_seat(self, seat_id: int, label: str, now: Moment) -> None:
        """A seat that is there already only takes the label."""
        record = SeatRecord(
            seat_id, label, SeatState.OFFLINE, CameraHealth.LOST, now.utc, reason=Reason.CAMERA
        )
        seat = self.seats.setdefault(seat_id, RoomSeat(record))
        seat.record = replace(seat.record, label=label)

    def restore(
        self, record: SeatRecord, saved: SavedSeat, face_id: int, face_is_known: bool, now: Moment
    ) -> None:
        """Take up a seat as it was before a restart. Its sitter is checked at the first picture."""
        seat = self._touch(record.seat)
        seat.record = replace(record, label=seat.record.label)
        saved.restore(seat, face_id, face_is_known, record.verified_at, now.steady_s)
        if seat.claim and record.reason is not Reason.SEEN_ELSEWHERE:
            self._holders.setdefault(seat.claim[0], seat)
        if seat.sitter and record.withheld_id:
            seat.enter(Presence.WITHHELD, now.steady_s)

    def reset(self, seat_id: int) -> None:
        """Forget everything about a seat but a pause and its microphone."""
        old = self._touch(seat_id)
        self.seats[seat_id] = RoomSeat(
            old.record, paused=old.paused, microphone_since=old.microphone_since
        )

    def observe(self, observation: Observation, faces: Sequence[FaceEvidence], now: Moment) -> None:
        """One look at one camera. `faces` are what recognition made of its faces."""
        seats = [(self._touch(view.seat), view) for view in observation.seats]
        for seat, _ in seats:
            seat.camera, seat.problem = observation.camera, observation.problem
        step(seats, faces, self._rules, now)

    def revise(self, seat_id: int, faces: Sequence[FaceEvidence], now: Moment) -> None:
        """What is known of these faces has changed without a new look."""
        seat, revised = self._touch(seat_id), {face.id: face for face in faces}
        seat.faces = tuple(revised.get(face.id, face) for face in seat.faces)
        if seat.sitter and seat.sitter.face.id in revised:
            note_face(seat.sitter, revised[seat.sitter.face.id], now)

    def face_meant(self, seat_id: int, person_id: str) -> FaceEvidence | None:
        """The face in view that an operator means by naming this person at this seat."""
        seat = self.seats[seat_id]
        decision = seat.decision
        # A picture of the person is meant only if nobody else is in the seat.
        alone = seat.sitter is None and decision.face is None
        faces = [face for face in seat.faces if alone or face.life is not Life.PICTURE]
        for face in (decision.face, *faces):
            if face and person_id in (face.person_id, face.rejected_id):
                return face
        if decision.finding in (Finding.BODY, Finding.NOTHING):
            return None
        return decision.face or best_placed(decision.candidates, seat_id)[0]

    def seat_face(self, seat_id: int, face: FaceEvidence, now: Moment) -> None:
        """An operator says that this face, a living one, is the sitter's."""
        seat, at = self._touch(seat_id), now.steady_s
        if seat.sitter is None or seat.sitter.face.id != face.id:
            seat_newcomer(seat, face, at)
        assert seat.sitter
        note_face(seat.sitter, face, now)
        seat.sitter.declared_real |= face.life is not Life.ALIVE
        seat.sitter.shown_at = at
        seat.decision, seat.vacant_since = Decision(Finding.SITTER, face), None
        seat.enter(Presence.SEATED, at)

    def assign(self, seat_id: int, person_id: str, operator: str | None, now: Moment) -> None:
        """An operator says who the sitter is. A face's own match may need a second operator.

        Without `operator`, this counts as no confirmation.
        """
        seat = self._touch(seat_id)
        sitter, needed = seat.sitter, self._rules.confirmations
        if sitter and person_id == seat.face_says and person_id != seat.operator_says:
            sitter.confirmers |= {operator} if operator else set()
            if len(sitter.confirmers) < needed:
                seat.word = None
                return
        self._withdraw_word(person_id)
        in_sight = seat.presence in (Presence.SEATED, Presence.HIDDEN, Presence.ASIDE)
        is_empty = seat.presence is Presence.EMPTY
        about = sitter.face.id if in_sight and sitter and sitter.face.track is not None else None
        seat.word = OperatorWord(
            person_id, now.steady_s, about, seat.face_says, is_empty, saw_face=about is not None
        )
        if seat.presence in (Presence.WITHHELD, Presence.DOUBTED, Presence.MISSING):
            seat.enter(Presence.HIDDEN, now.steady_s)

    def follow_merges(self, merges: Mapping[str, str]) -> None:
        """What operators and badges said of a merged id now holds for the person who has it."""
        for seat_id, seat in self.seats.items():
            if (word := seat.word) and word.person_id in merges:
                self._withdraw_word(merges[word.person_id])
                self._touch(seat_id).word = replace(word, person_id=merges[word.person_id])
            if seat.word and seat.word.face_match and seat.word.face_match in merges:
                self._touch(seat_id)
                seat.word.face_match = merges[seat.word.face_match]
            if seat.badge_says and seat.badge_says in merges:
                self.set_badge(seat_id, merges[seat.badge_says])

    def clear(self, seat_id: int) -> None:
        """Take back the name that operators gave this seat, and what they confirmed."""
        seat = self._touch(seat_id)
        seat.word = None
        if seat.sitter:
            seat.sitter.confirmers.clear()
            seat.sitter.declared_real = False

    def reject(self, seat_id: int, person_id: str, now: Moment) -> None:
        """An operator says that the sitter is not this person."""
        seat = self._touch(seat_id)
        if seat.operator_says == person_id:
            seat.word = None
        if seat.sitter and seat.face_says == person_id:
            face = seat.sitter.face.rejected_as(person_id)
            note_face(seat.sitter, face, now)

    def set_badge(self, seat_id: int, person_id: str | None) -> None:
        for other_id, other in self.seats.items():
            if person_id and other.badge_says == person_id:
                self._touch(other_id).badge_says = None
        self._touch(seat_id).badge_says = person_id

    def set_microphones(self, open_seats: Collection[int], now: Moment) -> None:
        for seat_id, seat in self.seats.items():
            if (seat_id in open_seats) != (seat.microphone_since is not None):
                self._touch(seat_id).microphone_since = None
                if seat_id in open_seats:
                    seat.microphone_since = seat.recheck_at = now.steady_s

    def pause(self, seat_id: int, paused: bool) -> None:
        """A pause is no evidence, so the seat keeps its sitter."""
        self._touch(seat_id).paused = paused

    def recheck(self, seat_id: int, now: Moment) -> None:
        """Look at this seat's faces again soon."""
        seat = self._touch(seat_id)
        seat.recheck_at, seat.doubts = now.steady_s, {}

    def keep_people(self, people: Collection[str], with_faces: Collection[str]) -> None:
        """Only these people are in the gallery now, and only those have samples."""
        for seat_id, seat in self.seats.items():
            if seat.sitter and seat.face_says and seat.face_says not in with_faces:
                self._touch(seat_id)
                seat.sitter.face = replace(seat.sitter.face, person_id=None)
            if seat.operator_says and seat.operator_says not in people:
                self._touch(seat_id).word = None
            if seat.word and seat.word.face_match and seat.word.face_match not in people:
                self._touch(seat_id)
                seat.word.face_match = None
            if seat.badge_says and seat.badge_says not in people:
                self._touch(seat_id).badge_says = None

    def proposal(self, seat_id: int) -> str | None:
        """The face match that waits for operators, in the confirmation mode."""
        seat = self.seats[seat_id]
        waits = self._rules.confirmations and seat.claim and seat.claim[1] is By.FACE
        return seat.face_says if waits and self._holders.get(seat.face_says or "") is seat else None

    def attention(self, seat_id: int, now: Moment) -> Attention:
        return attention_for(self.seats[seat_id], now.steady_s, self._pace)

    def settle(self, now: Moment) -> tuple[list[SeatChange], set[int]]:
        """The events since the last call, and the seats whose attention may have changed."""
        touched, self._touched = self._touched, set()
        people = set()
        for seat_id in touched:
            if before := self._claimed.pop(seat_id, None):
                self._claimants[before].discard(seat_id)
                people.add(before)
            if wanted := self.seats[seat_id].contends_for:
                self._claimed[seat_id] = wanted
                self._claimants.setdefault(wanted, set()).add(seat_id)
                people.add(wanted)
            if held := self.seats[seat_id].record.seated_id:
                people.add(held)

        for person_id in people:
            seat_ids = self._claimants.get(person_id) or self._claimants.pop(person_id, set())
            touched |= seat_ids
            claimants = [self.seats[seat_id] for seat_id in sorted(seat_ids)]
            holder = self._holders.pop(person_id, None)
            if winner := claims.settle(claimants, holder, now.steady_s):
                self._holders[person_id] = winner

        changes = []
        for seat in (self.seats[seat_id] for seat_id in sorted(touched)):
            wins = seat.claim is not None and self._holders.get(seat.claim[0]) is seat
            record = record_of(seat, wins, self._rules.confirmations > 0, now)
            changes.append((seat.record, record))
            seat.record = record
        return events_for(changes), touched

    def _withdraw_word(self, person_id: str) -> None:
        for seat in self.seats.values():
            if seat.operator_says == person_id:
                self._touch(seat.id).word = None

    def _touch(self, seat_id: int) -> RoomSeat:
        seat = self.seats[seat_id]
        self._touched.add(seat_id)
        return seat
