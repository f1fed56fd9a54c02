"""Chooses a seat's sitter from the faces of one look. It reads the seat and changes nothing.

Unless a threshold says otherwise, it was tuned on the composed scenes of `benchmarks.scenes`, with
seeds under its `TUNING_SEEDS`.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

from seatwise.domain.evidence import FaceEvidence, Life, Match
from seatwise.domain.looks import BodyMatch, Place, SeatObservation
from seatwise.domain.seats import Reason
from seatwise.room.placement import SITTER_MARGIN, fit, in_seat
from seatwise.room.presence import Finding, Presence
from seatwise.room.seat import LONG_AGO, Decision, RoomSeat, Sitter

CLEARLY_BETTER = 1.5
"""Of several faces in a free seat, one must fit this many times better than the next."""
RIVAL_FIT, TAKEOVER_FIT = 1.7, 2.3
"""A face that fits so many times better than the sitter's puts them in doubt, or takes the seat.
The second is a face in the middle against one that is half way to the edge."""
TAKEOVER_S = 1.0
RECENT_MOVEMENT_S = 1.2
"""How long a movement in the sitter's place counts, since quick looks see little of it each."""
BODY_MEMORY_S = 3.5
"""How long a match of the sitter's body keeps a neighbour out: about as long as `vacant_s`."""


def choose(
    seat: RoomSeat,
    view: SeatObservation,
    faces: Sequence[FaceEvidence],
    held_elsewhere: Collection[int],
    now: float,
) -> Decision:
    """`faces` are all of the camera's. `held_elsewhere` are the ids of other seats' sitters."""
    if not view.usable or seat.paused:
        return Decision(Finding.NO_PICTURE)
    sitter = seat.sitter
    if sitter and sitter.face.id in held_elsewhere:
        return Decision(Finding.GONE)
    faces = [face for face in faces if face.id not in held_elsewhere]
    own = next((face for face in faces if sitter and _is_sitters(face, sitter)), None)
    near = [face for face in faces if face is not own and _could_sit(face, seat.id)]
    candidates = [one for one in near if not seat.layout.is_bystander(one.id, one.places[seat.id])]

    if sitter is None:
        decision = _for_free_seat(seat, view, candidates, near, now)
    elif own and own.match is Match.SAME and own.verified_at >= seat.picture_since:
        decision = _with_sitter_in_view(seat, view, own, candidates, now)
    else:
        decision = _without_sitter_in_view(seat, view, own, candidates, now)
    # The sitter's own face must still be checked for life after it was taken for a picture.
    refused = [face for face in faces if sitter and not own and face.id == sitter.face.id]
    others = tuple(
        face for face in faces if face in (*candidates, *refused) and face is not decision.face
    )
    return replace(decision, candidates=others)


def best_placed(faces: Sequence[FaceEvidence], seat_id: int) -> tuple[FaceEvidence | None, bool]:
    """The face that fits the seat best, pictures aside, and whether it does so clearly."""
    people = [face for face in faces if face.life is not Life.PICTURE]
    places = [face.places[seat_id] for face in people]
    fits = sorted(((fit(place, places), at) for at, place in enumerate(places)), reverse=True)
    clear = len(fits) < 2 or fits[0][0] >= CLEARLY_BETTER * fits[1][0]
    return (people[fits[0][1]] if fits else None), clear


def _for_free_seat(
    seat: RoomSeat,
    view: SeatObservation,
    candidates: Sequence[FaceEvidence],
    near: Sequence[FaceEvidence],
    now: float,
) -> Decision:
    best, clear = best_placed(candidates, seat.id)
    if best is None:
        person_near = any(face.life is not Life.PICTURE for face in near)
        reason = Reason.PICTURE if candidates else Reason.BYSTANDER if person_near else None
        return Decision(Finding.NOTHING, reason=reason)
    if not clear or best.track in view.beside_unseen_sitter:
        return Decision(Finding.FACE, best, Reason.SEVERAL_FACES)
    if _has_sat_down(seat, best, now):
        return Decision(Finding.NEWCOMER, best)
    return Decision(Finding.FACE, best, Reason.UNCLEAR_FACE)


def _with_sitter_in_view(
    seat: RoomSeat,
    view: SeatObservation,
    own: FaceEvidence,
    candidates: Sequence[FaceEvidence],
    now: float,
) -> Decision:
    place = own.places.get(seat.id)
    rival, clear = best_placed(candidates, seat.id)
    rival = rival if rival and _has_sat_down(seat, rival, now) else None
    if place is None or not in_seat(place, SITTER_MARGIN):
        if view.body is BodyMatch.PRESENT:
            return Decision(Finding.BODY, own)
        if rival and clear and seat.presence is Presence.ASIDE:
            return Decision(Finding.NEWCOMER, rival)
        return Decision(Finding.SITTER_ASIDE, own)

    advantage = _advantage(rival.places[seat.id], place) if rival else 0
    if advantage < (TAKEOVER_FIT if seat.word else RIVAL_FIT):
        return Decision(Finding.SITTER, own)
    lasting = seat.decision.reason is Reason.SEVERAL_FACES and (
        seat.presence is Presence.WITHHELD or now - seat.presence_since >= TAKEOVER_S
    )
    if advantage >= TAKEOVER_FIT and clear and lasting and not seat.word:
        return Decision(Finding.NEWCOMER, rival)
    return Decision(Finding.RIVAL, own, Reason.SEVERAL_FACES)


def _without_sitter_in_view(
    seat: RoomSeat,
    view: SeatObservation,
    own: FaceEvidence | None,
    candidates: Sequence[FaceEvidence],
    now: float,
) -> Decision:
    """`own` is a face that the sitter's track shows, but that is not clearly theirs."""
    faint = view.body is BodyMatch.FAINT and _moved_recently(seat, view, now)
    # A neighbour may hide most of the sitter's body, so a faint match carries on from a clear one.
    # By itself it may be chance.
    holds = now - seat.body_at < BODY_MEMORY_S or (faint and seat.body_at > LONG_AGO)
    in_place = [one for one in candidates if seat.layout.is_sitters_place(one.places[seat.id])]
    rival, clear = best_placed(in_place if holds else candidates, seat.id)
    if rival and clear and rival.distinct and _has_sat_down(seat, rival, now):
        known = rival not in in_place and view.body is not None
        if not (known and _may_only_lean_in(seat, rival.places[seat.id], faint, now)):
            return Decision(Finding.NEWCOMER, rival)

    present = view.body is BodyMatch.PRESENT
    if seat.presence in (Presence.UNWATCHED, Presence.CHECKING):
        there = present and not (own or best_placed(candidates, seat.id)[0])
    elif own and own.match is not Match.UNJUDGED:
        # It may be a hand on the face. A name that only an operator gave is still withheld.
        there = present and own.match is Match.UNCLEAR and not seat.word
    elif rival and (rival not in in_place or rival.life is Life.ALIVE):
        there = False
    elif in_place:
        there = present or _is_behind_brochure(seat, view, in_place, now)
    else:
        there = present or (holds and (faint or bool(candidates)))
    if there:
        return Decision(Finding.BODY, own)
    if own or rival or (faint and not seat.faces):
        return Decision(Finding.UNCLEAR_FACE, own, None if clear else Reason.SEVERAL_FACES)
    if view.body is None and view.moving:
        return Decision(Finding.MOVEMENT)
    return Decision(Finding.NOTHING, reason=Reason.PICTURE if candidates else None)


def _moved_recently(seat: RoomSeat, view: SeatObservation, now: float) -> bool:
    return view.body is not None and now - seat.stirred_at < RECENT_MOVEMENT_S


def _is_behind_brochure(
    seat: RoomSeat, view: SeatObservation, faces: Sequence[FaceEvidence], now: float
) -> bool:
    """`faces` are in the sitter's place. A brochure may go on to hide all of the sitter."""
    likely = view.body is BodyMatch.FAINT and all(face.motionless for face in faces)
    return _moved_recently(seat, view, now) and (likely or seat.presence is Presence.HIDDEN)


def _may_only_lean_in(seat: RoomSeat, place: Place, faint_body: bool, now: float) -> bool:
    """Whether to wait, since it takes a moment to see if the sitter still moves in their place.

    A face that fits the seat much worse than theirs did waits longer, and while anything moves.
    With a faint match of their body, so does a face that fits it worse at all.
    """
    home = seat.layout.home
    worse = home is not None and _advantage(home, place) >= (1 if faint_body else RIVAL_FIT)
    if worse and now - seat.stirred_at < BODY_MEMORY_S:
        return True
    return now - min(seat.missed_at, now) < RECENT_MOVEMENT_S * (2 if worse else 1)


def _advantage(place: Place, other: Place) -> float:
    return fit(place, [other]) / fit(other, [place])


def _is_sitters(face: FaceEvidence, sitter: Sitter) -> bool:
    return face.id == sitter.face.id and (face.life is not Life.PICTURE or sitter.declared_real)


def _could_sit(face: FaceEvidence, seat_id: int) -> bool:
    """Where regions overlap, a face can take only the seat that it fits best."""
    fits = {other: fit(place) for other, place in face.places.items() if in_seat(place)}
    return max(fits, key=fits.__getitem__, default=None) == seat_id


def _has_sat_down(seat: RoomSeat, face: FaceEvidence, now: float) -> bool:
    name_is_borne_out = face.person_id is None or face.match is Match.SAME
    return face.life is Life.ALIVE and seat.layout.is_resting(face.track, now) and name_is_borne_out
