"""Keeps operators' "Not this person" with the face, wherever in the room it shows next."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace

from seatwise.domain.evidence import FaceEvidence
from seatwise.domain.people import Vectors
from seatwise.domain.seats import Moment
from seatwise.recognition.scores import Likeness

MIN_RATIO = 1.0
"""The log-likelihood ratio at which a face counts as the rejected one. It is set low by judgement,
because the face may be before another camera, and no name is better than a wrong one."""


@dataclass(slots=True, eq=False)
class Rejection:
    """One "Not this person": a face, and whom it is not."""

    person_id: str
    seat: int
    """Where the face was last seen."""
    given_at: Moment
    vectors: Vectors | None
    """If the face is not known, it is the next one at `seat` that is taken for the person."""
    face_ids: list[int] = field(default_factory=list)
    """The rejected face, and then those that were found to be like it."""
    exempt: set[int] = field(default_factory=set)
    """Faces that are like it, but that an operator has cleared."""


class Rejections:
    """All the rejections that hold in the room."""

    def __init__(self, likeness: Likeness) -> None:
        self.all: list[Rejection] = []
        self._likeness = likeness

    def apply(
        self, face: FaceEvidence, vectors_of: Callable[[int], Vectors | None]
    ) -> FaceEvidence:
        """The face without its name, if that was rejected."""
        for rejection in self.all:
            if rejection.person_id == face.person_id and self._covers(rejection, face, vectors_of):
                return face.rejected_as(rejection.person_id)
            if rejection.person_id == face.resembles_id and face.id in rejection.face_ids:
                face = replace(face, resembles_id=None)
        return face

    def lift(self, face_id: int, person_id: str | None = None) -> None:
        """Take back the rejections of this face, as that person or as anyone."""
        for one in self.all:
            if face_id in one.face_ids and person_id in (None, one.person_id):
                one.exempt.add(face_id)
        self.keep(lambda one: not one.exempt.intersection(one.face_ids[:1]))

    def keep_people(self, known: Collection[str], merges: Mapping[str, str]) -> None:
        for rejection in self.all:
            rejection.person_id = merges.get(rejection.person_id, rejection.person_id)
        self.keep(lambda rejection: rejection.person_id in known)

    def keep(self, wanted: Callable[[Rejection], bool]) -> None:
        self.all = [rejection for rejection in self.all if wanted(rejection)]

    def _covers(
        self, rejection: Rejection, face: FaceEvidence, vectors_of: Callable[[int], Vectors | None]
    ) -> bool:
        if face.id in rejection.face_ids:
            return face.id not in rejection.exempt
        vectors = vectors_of(face.id)
        if rejection.vectors is None or vectors is None:
            covered = rejection.seat in face.places
            rejection.vectors = vectors if covered and vectors is not None else rejection.vectors
        else:
            covered = self._likeness.same_sitter(vectors[-1], rejection.vectors)[0] >= MIN_RATIO
        if covered:
            rejection.face_ids.append(face.id)
            rejection.seat = min(face.places, default=rejection.seat)
        return covered
