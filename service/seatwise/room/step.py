"""Takes one look at one camera's seats, and moves each to its next state.

Unless a threshold says otherwise, it was tuned on the composed scenes of `benchmarks.scenes`, with
seeds under its `TUNING_SEEDS`.
"""

import math
from collections.abc import Sequence

from seatwise.config.recognition import RoomConfig
from seatwise.domain.evidence import FaceEvidence, Life, Match
from seatwise.domain.looks import BodyMatch, CameraHealth, SeatObservation
from seatwise.domain.seats import Moment
from seatwise.room.choice import choose
from seatwise.room.claims import still_holds
from seatwise.room.presence import TRANSITIONS, Finding, Presence
from seatwise.room.seat import LONG_AGO, Decision, RoomSeat, Sitter

REPLACED_S = 3.45
"""A doubted name goes this long after the last look without doubt. A picture can be half a second
old when its look ends, so a replaced name is gone in 4 s."""
MIN_DOUBT_S, DOUBT_S = 0.45, 1.4
"""Even so, a doubt lasts for at least three quick looks, and for at most seven."""
COAT_S = 40.0
"""A body that has not moved for this long is a coat. A frozen camera is noticed sooner."""
ASIDE_S = 30.0
"""A sitter who has been out of the seat for this long, with its microphone off, has left it."""
NO_SITTER_VACANT_S = 0.7
"""One look may miss a face, so even a seat without a sitter is empty only after this long."""


def step(
    seats: Sequence[tuple[RoomSeat, SeatObservation]],
    faces: Sequence[FaceEvidence],
    rules: RoomConfig,
    now: Moment,
) -> None:
    """One face has one seat: a sitter whose own seat still holds them can take no other."""
    at = now.steady_s
    holders = {
        seat.sitter.face.id: seat
        for seat, _ in sorted(seats, key=lambda one: one[0].presence is Presence.SEATED)
        if seat.sitter and still_holds(seat, at)
    }
    for seat, view in seats:
        _note_picture(seat, view, faces, at)
        held_elsewhere = {face_id for face_id, holder in holders.items() if holder is not seat}
        decision = choose(seat, view, faces, held_elsewhere, at)
        if decision.finding is Finding.NEWCOMER:
            assert decision.face
            seat_newcomer(seat, decision.face, at)
            holders[decision.face.id] = seat
        _note_decision(seat, decision, view, now)
        _advance(seat, decision.finding, at)
        if late := _time_out(seat, rules, at):
            _advance(seat, late, at)
        _review_word(seat, rules, at)


def seat_newcomer(seat: RoomSeat, face: FaceEvidence, now: float) -> None:
    """An operator's name ends with its sitter. If this may be them, it is withheld till checked."""
    seat.sitter, word = Sitter(face, now, now, now, named_at=now), seat.word
    if word and word.face_id is not None:
        maybe = word.face_id in {face.id, *face.may_be} or face.person_id == word.person_id
        seat.word = word if maybe else None


def note_face(sitter: Sitter, face: FaceEvidence, now: Moment) -> None:
    before, sitter.face = sitter.face, face
    if face.person_id != before.person_id:
        sitter.named_at, sitter.double_of, sitter.verified_at = now.steady_s, None, None
        sitter.best_strength = 0.0
        sitter.confirmers.clear()
    sitter.best_strength = max(sitter.best_strength, face.strength)
    if face.verified_at > before.verified_at or (face.person_id and sitter.verified_at is None):
        sitter.verified_at = now.utc


def _note_picture(
    seat: RoomSeat, view: SeatObservation, faces: Sequence[FaceEvidence], now: float
) -> None:
    usable = view.usable and not seat.paused
    if usable and seat.decision.finding is Finding.NO_PICTURE:
        seat.picture_since = seat.recheck_at = now
        if seat.sitter:  # time without a picture is not time without a face
            seat.sitter.face_at = seat.sitter.moved_at = now
    seat.looked_at = now
    if view.moving and view.body is not None:
        seat.stirred_at = now
    if view.body is BodyMatch.PRESENT:
        seat.body_at = now
    seat.faces = tuple(face for face in faces if usable and seat.id in face.places)
    places = {one.id: (one.track, one.places[seat.id]) for one in seat.faces if one.track}
    seat.layout.note_faces(places, now)
    if seat.sitter is None:
        seat.layout.fade(now)
        beside = view.beside_unseen_sitter
        seat.layout.note_beside_unseen_sitter(
            {face_id: place for face_id, (track, place) in places.items() if track in beside}, now
        )


def _note_decision(seat: RoomSeat, decision: Decision, view: SeatObservation, now: Moment) -> None:
    at, sitter, face = now.steady_s, seat.sitter, decision.face
    seat.decision = decision
    if decision.finding is not Finding.NOTHING:
        seat.vacant_since = None
    elif seat.vacant_since is None:
        seat.vacant_since = at
    found = decision.finding not in (Finding.NOTHING, Finding.UNCLEAR_FACE)
    seat.missed_at = math.inf if found else min(seat.missed_at, at)
    has_left = decision.finding is Finding.NOTHING and view.body is BodyMatch.ABSENT
    if not has_left and decision.finding not in (Finding.UNCLEAR_FACE, Finding.RIVAL):
        seat.undoubted_at = at
    doubted = [one for one in (face, *decision.candidates) if one and _is_open(seat, one)]
    seat.doubts = {one.id: seat.doubts.get(one.id, at) for one in doubted}
    if sitter is None:
        return

    if face:
        note_face(sitter, face, now)
    if face and face.match is Match.SAME:
        sitter.face_at = sitter.moved_at = sitter.shown_at = at
    elif view.moving:
        sitter.moved_at = at
    if face and face.match is not Match.UNJUDGED:  # earlier matches of the body no longer count
        seat.body_at = seat.stirred_at = LONG_AGO
    in_view = decision.finding in (Finding.NEWCOMER, Finding.SITTER)
    real = sitter.face.life is Life.ALIVE or sitter.declared_real
    sitter.at_home = in_view and real and seat.layout.is_resting(sitter.face.track, at)
    if face and sitter.at_home:
        others = {one.id: one.places[seat.id] for one in seat.faces if one is not face}
        seat.layout.note_sitter(face.places[seat.id], others, at)


def _is_open(seat: RoomSeat, face: FaceEvidence) -> bool:
    """Whether more looks at this face could soon change the seat."""
    if face.life is Life.PICTURE or (seat.sitter and face.id == seat.sitter.face.id):
        return face.wants_looks
    return seat.presence is not Presence.SEATED or face.life is Life.UNPROVEN


def _advance(seat: RoomSeat, finding: Finding, now: float) -> None:
    seat.enter(TRANSITIONS[seat.presence].get(finding, seat.presence), now)
    if finding is Finding.GONE and seat.sitter:
        seat.sitter = seat.word = None
        seat.decision = Decision(finding, reason=seat.decision.reason)


def _time_out(seat: RoomSeat, rules: RoomConfig, now: float) -> Finding | None:
    sitter, presence, lasted_s = seat.sitter, seat.presence, now - seat.presence_since
    if seat.decision.finding is Finding.NO_PICTURE:
        blank = presence is Presence.OFFLINE and seat.camera is CameraHealth.COVERED
        return Finding.GONE if blank else None
    vacant_s = rules.vacant_s if sitter else min(rules.vacant_s, NO_SITTER_VACANT_S)
    if seat.vacant_since is not None and now - seat.vacant_since >= vacant_s:
        return Finding.GONE
    if sitter is None:
        return None
    is_coat = seat.decision.finding is Finding.BODY and now - sitter.moved_at > COAT_S
    is_faceless = not seat.word and now - sitter.face_at > rules.hidden_s
    stays_aside = presence is Presence.ASIDE and seat.microphone_since is None
    if is_coat or is_faceless or (stays_aside and lasted_s > ASIDE_S):
        return Finding.GONE
    if presence is Presence.CHECKING:
        return Finding.OVERDUE if lasted_s >= DOUBT_S else None
    # Movement where no part of the sitter is found may be someone else.
    doubted_at = now if presence is Presence.DOUBTED else seat.stirred_at
    since = min(seat.presence_since, seat.missed_at)
    allowed_s = min(max(seat.undoubted_at + REPLACED_S - since, MIN_DOUBT_S), DOUBT_S)
    return Finding.OVERDUE if doubted_at - since >= allowed_s else None


def _review_word(seat: RoomSeat, rules: RoomConfig, now: float) -> None:
    """If an operator named a seat that showed no face, the next face confirms or ends that."""
    word, sitter = seat.word, seat.sitter
    if word is None or seat.word_fits_sitter:
        return
    if seat.presence is Presence.EMPTY:
        word.seat_was_empty = True
        seat.word = None if now - word.given_at > rules.hidden_s else word
    elif sitter and seat.verified_since(word.given_at):
        face = sitter.face
        if face.person_id == word.person_id:
            word.face_id, word.saw_face, word.seat_was_empty = face.id, False, False
        elif face.person_id not in (None, word.face_match) or (
            face.settled and word.face_match == word.person_id
        ):
            seat.word = None
