"""How often each seat is looked at, and which faces need a vector or a check for life."""

from seatwise.config.seating import AttentionConfig
from seatwise.domain.looks import Attention
from seatwise.room.presence import Presence
from seatwise.room.seat import RoomSeat

QUICK_LOOKS_S = 5.0
"""A doubt that outlasts this many seconds of quick looks is not going to be cleared by more."""
WATCHFUL_S = 1.0


def attention_for(seat: RoomSeat, now: float, pace: AttentionConfig) -> Attention:
    sitter, decision = seat.sitter, seat.decision
    if seat.paused:
        return Attention(pace.calm_s, pace.verify_s, paused=True, occupied=sitter is not None)

    doubts = list(seat.doubts.values())
    if seat.presence in (Presence.DOUBTED, Presence.CHECKING, Presence.ASIDE):
        doubts.append(seat.presence_since)
    if sitter and sitter.face.verified_at < seat.recheck_at and seat.vacant_since is None:
        doubts.append(seat.recheck_at)
    speaking = seat.microphone_since is not None
    unsettled = seat.vacant_since is not None and seat.presence is not Presence.EMPTY
    if doubts and now - max(doubts) < QUICK_LOOKS_S:
        look_every_s = pace.busy_s
    else:
        look_every_s = min(pace.calm_s, WATCHFUL_S) if speaking or unsettled else pace.calm_s

    faces = [face for face in (decision.face, *decision.candidates) if face]
    tracks = {face.track for face in faces} | {sitter.face.track if sitter else None}
    return Attention(
        look_every_s,
        verify_every_s=0 if doubts else pace.verify_s,
        urgent=speaking,
        occupied=sitter is not None,
        sitter=sitter.face.track if sitter and sitter.at_home else None,
        candidates=frozenset(track for track in tracks if track is not None),
        unproven=frozenset(one.track for one in faces if one.track and one.wants_life_check),
    )
