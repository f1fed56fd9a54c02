"""How often each seat is looked at, and which faces need a vector or a check for life."""

from collections.abc import Sequence

from seatwise.config.recognition import AttentionConfig
from seatwise.domain.evidence import FaceEvidence, Life, Match
from seatwise.domain.looks import Attention
from seatwise.room.presence import Presence
from seatwise.room.seat import RoomSeat

QUICK_LOOKS_S = 5.0
"""A doubt that outlasts this many seconds of quick looks is not going to be cleared by more."""
FIRST_LOOKS_S = 0.7
"""A new face is looked at twice as often for this long, which halves the wait for signs of life."""
WATCHFUL_S = 1.0
"""The longest time between looks at a seat that is being freed, or whose microphone is open."""
UNSETTLED_S = 2.0
"""The same for any seat without a settled sitter, so that a newcomer is named within 3 s."""


def attention_for(seat: RoomSeat, now: float, pace: AttentionConfig) -> Attention:
    sitter, decision = seat.sitter, seat.decision
    if seat.paused:
        return Attention(pace.calm_s, pace.verify_s, paused=True, occupied=sitter is not None)

    faces = [face for face in (decision.face, *decision.candidates) if face]
    tracks = {face.track for face in faces} | {sitter.face.track if sitter else None}
    wants_vectors = any(face.wants_looks for face in faces if face.id in seat.doubts)
    undoubted = (face for face in faces if face.match in (Match.SAME, Match.UNJUDGED))
    return Attention(
        _look_every_s(seat, faces, now, pace),
        verify_every_s=0 if wants_vectors or _needs_recheck(seat) else pace.verify_s,
        urgent=seat.microphone_since is not None,
        occupied=sitter is not None,
        sitter=sitter.face.track if sitter and sitter.at_home else None,
        faces=frozenset((one.track, one.id) for one in undoubted if one.track is not None),
        candidates=frozenset(track for track in tracks if track is not None),
        unproven=frozenset(one.track for one in faces if one.track and one.wants_life_check),
    )


def _look_every_s(
    seat: RoomSeat, faces: Sequence[FaceEvidence], now: float, pace: AttentionConfig
) -> float:
    unproven = [face for face in faces if face.life is Life.UNPROVEN and face.id in seat.doubts]
    is_new = any(now - seat.doubts[face.id] < FIRST_LOOKS_S for face in unproven)
    if is_new and seat.presence is not Presence.SEATED:
        return pace.busy_s / 2

    doubts = list(seat.doubts.values())
    if seat.presence in (Presence.DOUBTED, Presence.CHECKING, Presence.ASIDE):
        doubts.append(seat.presence_since)
    if _needs_recheck(seat) and seat.vacant_since is None:
        doubts.append(seat.recheck_at)
    if doubts and now - max(doubts) < QUICK_LOOKS_S:
        return pace.busy_s
    emptying = seat.vacant_since is not None and seat.presence is not Presence.EMPTY
    if emptying or seat.microphone_since is not None:
        return min(pace.calm_s, WATCHFUL_S)
    return pace.calm_s if _is_settled(seat) else min(pace.calm_s, UNSETTLED_S)


def _is_settled(seat: RoomSeat) -> bool:
    """The sitter's face is at rest and alone, and bears out any name that an operator gave."""
    alone = seat.sitter is not None and seat.sitter.at_home and len(seat.faces) == 1
    return alone and seat.operator_says in (None, seat.face_says)


def _needs_recheck(seat: RoomSeat) -> bool:
    return seat.sitter is not None and seat.sitter.face.verified_at < seat.recheck_at
