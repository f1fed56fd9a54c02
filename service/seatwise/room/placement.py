"""Where a head belongs in a seat, and what a seat has learnt about that. All of it fades.

Unless a threshold says otherwise, it was tuned on the composed scenes of `benchmarks.scenes`, with
seeds under its `TUNING_SEEDS`.
"""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from seatwise.domain.looks import Place

SIDE_MARGIN = 0.18
"""A face this near either side of the region is a neighbour's. It is a little under a fifth,
because one of twenty people filmed at a microphone sat just outside the middle three fifths."""
TOP_MARGIN, FAR_FACE_DROP = 0.2, 0.7
"""A face above the first is of someone standing. A face smaller than it must be lower still, by
this share of the difference. The real sitter who was filmed from furthest away is at 0.97."""
SITTER_MARGIN = 0.07
"""Someone who already has the seat may sit this much further out."""
STANDING_Y, STANDING_SIZE = 0.32, 0.7
"""A face above this, and under this share of the last sitter's size, stands behind the seat."""
PLAIN_FIT = 0.75
"""A face that fits this well may take the seat, even if it was a bystander's before."""
SAME_SPOT, OVERLAPPING = 0.65, 1.0
"""In face sizes. Within the second, two heads cannot both be in view."""
RESTING_WITHIN, RESTING_S = 0.4, 0.35
"""A face that stays within so many face sizes for so long is not walking past."""
REMEMBER_S = 300.0
BYSTANDER_GONE_S = 5.0
"""A bystander who comes back after this long is judged afresh."""


def in_seat(place: Place, slack: float = 0.0) -> bool:
    """Whether a face here, with no other in view, could be a sitter's."""
    highest = TOP_MARGIN + FAR_FACE_DROP * max(TOP_MARGIN - place.size, 0)
    return min(place.x, 1 - place.x) >= SIDE_MARGIN - slack and place.y >= highest - slack


def fit(place: Place, others: Collection[Place] = ()) -> float:
    """From 0 to 1: central, not high up, and not much smaller than the other faces."""
    central = 0.3 + 0.7 * math.exp(-(((place.x - 0.5) / 0.17) ** 2))
    largest = max(one.size for one in (place, *others))
    return central * _ramp(place.y, 0.1, 0.33) * _ramp(place.size / largest, 0.45, 0.85)


def same_spot(place: Place, other: Place) -> bool:
    return place.faces_from(other) < SAME_SPOT


def _ramp(value: float, zero: float, one: float) -> float:
    return min(max((value - zero) / (one - zero), 0.02), 1.0)


@dataclass(slots=True)
class SeatLayout:
    """Where one seat's sitter and the faces around them have lately been."""

    home: Place | None = None
    """Where the face of the present or the last sitter was."""
    _sitter_at: float = -math.inf
    _bystanders: dict[int, tuple[Place, float]] = field(default_factory=dict)
    """By face: where it was while the seat had another sitter, and when it was last seen."""
    _resting: dict[int, tuple[Place, float]] = field(default_factory=dict)
    """By track: where it has stayed, and since when."""

    def note_faces(self, faces: Mapping[int, tuple[int, Place]], now: float) -> None:
        """Each face in the region, by its id, with its track and its place."""
        before, self._resting = self._resting, {}
        for track, place in faces.values():
            stayed = track in before and place.faces_from(before[track][0]) < RESTING_WITHIN
            self._resting[track] = before[track] if stayed else (place, now)
        self._bystanders = {
            face_id: (place, now if face_id in faces else seen_at)
            for face_id, (place, seen_at) in self._bystanders.items()
            if face_id in faces or now - seen_at < BYSTANDER_GONE_S
        }

    def note_sitter(self, place: Place, others: Mapping[int, Place], now: float) -> None:
        """The sitter's face is at rest at this place, among these others."""
        self.home, self._sitter_at = place, now
        self._bystanders |= {face_id: (other, now) for face_id, other in others.items()}

    def note_beside_unseen_sitter(self, others: Mapping[int, Place], now: float) -> None:
        """Someone whose face has not shown is in the chair. Faces high above it are bystanders."""
        for face_id, place in others.items():
            if place.y < STANDING_Y:
                self._bystanders[face_id], self._sitter_at = (place, now), now

    def fade(self, now: float) -> None:
        """Call it while the seat is free."""
        if now - self._sitter_at > REMEMBER_S:
            self.home, self._bystanders = None, {}

    def is_resting(self, track: int | None, now: float) -> bool:
        return track in self._resting and now - self._resting[track][1] >= RESTING_S

    def is_sitters_place(self, place: Place) -> bool:
        """If it is not known where the sitter was, any plain place may be theirs."""
        if self.home is None:
            return fit(place) >= PLAIN_FIT
        further_in = place.faces_from(self.home) < OVERLAPPING and fit(place) > fit(self.home)
        return further_in or same_spot(place, self.home)

    def is_bystander(self, face_id: int, place: Place) -> bool:
        """It stands behind the seat, or is still where it was beside the sitter."""
        home, earlier = self.home, self._bystanders.get(face_id)
        if home is None:
            poorly_placed = fit(place) < PLAIN_FIT
        elif place.y < min(STANDING_Y, home.y - 0.05) and place.size < STANDING_SIZE * home.size:
            return True
        else:
            poorly_placed = fit(place, [home]) < min(PLAIN_FIT, fit(home, [place]))
        return earlier is not None and same_spot(place, earlier[0]) and poorly_placed
