"""Infers whether a face and an enrolled person were filmed by one kind of camera.

Within one camera, strangers match much better than across cameras, and so do true matches. So a
match must be better there. The evidence is where the person was enrolled, how alike all the people
enrolled in that way look, and whether the face and the person share that likeness.

The constants were chosen on the fitting halves of LFW and London, the AT&T photos and the seated
clips. `STEEPNESS` was chosen with the portraits of the US Congress in view.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from seatwise.domain.evidence import FaceEvidence
from seatwise.recognition.plda import Floats, Gaussians, Prior

USUAL_LIKENESS, LIKENESS_SPREAD = 0.2, 0.4
"""What is expected of a gallery that is too small to tell. Like the next, they are in units of the
spread of two strangers' resemblance."""
PERSON_SPREAD = 0.22
"""How much the people of one camera differ in their mean resemblance to all the others."""
STEEPNESS = 1.5
"""Portraits of people of one age look a little alike too, which must cost little."""
SHARING_LOG_ODDS = 2.0
"""That a face shares the gallery's likeness, before it is looked at."""
CLOSE_MATCH = 0.75
"""As a share of a perfect match. Most matches within one camera reach it, and a tenth of others."""
MIN_CLOSE_SITTERS = 2


@dataclass(frozen=True, slots=True)
class _Group:
    """The people who were enrolled in one way: at the seats, or from files."""

    size: int
    total: Floats
    """(axes,): a point's product with it is its resemblance to all of them together."""
    likeness: float
    """The mean resemblance between two of them. It is 0 for people from anywhere."""


class CameraInference:
    """Says what to take off a match, given the people of one gallery."""

    def __init__(self, prior: Prior, people: Gaussians, at_seats: Collection[str]) -> None:
        """`at_seats` are those who were enrolled from a seat's camera."""
        self._prior, self._people = prior, people
        self._at_seat = np.array([person_id in at_seats for person_id in people.ids])
        # The standard deviation of a stranger's resemblance to a person with one photo.
        trust = prior.between / (prior.between + 1)
        self._spread = prior.slope * float(np.linalg.norm(prior.between / (1 + trust)))
        self._groups = {kind: self._group(self._at_seat == kind) for kind in (False, True)}

    def is_at_seat(self, person: int) -> bool:
        return bool(self._at_seat[person])

    def penalties(self, point: Floats, person: int) -> tuple[float, float]:
        """In log-odds: as the gallery suggests, and if the room shows that it is of one camera."""
        at_seat, most = self.is_at_seat(person), self._prior.one_camera_shift
        group = self._groups[at_seat]
        shared = self._shares(point, group, person)
        if not at_seat:
            shared *= self._shares(self._people.means[person], group, person)
        share = 1 if at_seat else min(group.likeness / self._prior.one_camera_likeness, 1)
        shift = most * share**STEEPNESS
        return math.log1p(shared * math.expm1(shift)), math.log1p(shared * math.expm1(most))

    def _group(self, members: NDArray[np.bool_]) -> _Group:
        means, linear = self._people.means[members], self._people.linear[members]
        size, total = len(means), linear.sum(axis=0)
        pairs = size * (size - 1) / 2
        found = float(means.sum(axis=0) @ total - np.vdot(means, linear)) / max(2 * pairs, 1)
        trust = pairs / (pairs + LIKENESS_SPREAD**-2)
        likeness = trust * found + (1 - trust) * USUAL_LIKENESS * self._spread
        return _Group(size, total, max(likeness, 0.0))

    def _shares(self, point: Floats, group: _Group, besides: int) -> float:
        """The probability that a face has the group's likeness, and is not just anybody's."""
        log_odds, others = SHARING_LOG_ODDS, group.size - 1
        if others:
            resemblance = float(point @ (group.total - self._people.linear[besides])) / others
            variance = self._spread**2 * (PERSON_SPREAD**2 + 1 / others)
            log_odds += group.likeness * (resemblance - group.likeness / 2) / variance
        return (1 + math.tanh(log_odds / 2)) / 2


class RoomMatches:
    """How well the room's sitters match their enrolment files.

    If most match closely, the files are from the room's cameras, whatever else suggests.
    """

    def __init__(self) -> None:
        self._close: set[int] = set()
        self._others: set[int] = set()

    def note(self, seat_id: int, sitter: FaceEvidence | None) -> None:
        self._close.discard(seat_id)
        self._others.discard(seat_id)
        if sitter and sitter.person_id and sitter.closeness:
            (self._close if sitter.closeness >= CLOSE_MATCH else self._others).add(seat_id)

    def apply(self, face: FaceEvidence) -> FaceEvidence:
        """The face without its name, if its match is too poor for this room."""
        one_camera = len(self._close) >= max(len(self._others), MIN_CLOSE_SITTERS)
        return face.unnamed() if one_camera and not face.holds_in_one_camera else face
