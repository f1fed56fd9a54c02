"""Works out whose face each of a camera's tracks shows, look after look.

Unless a threshold says otherwise, it was tuned on the composed scenes of `benchmarks.scenes`, with
seeds under its `TUNING_SEEDS`.
"""

import itertools
import math
from collections import deque
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from seatwise.domain.evidence import FaceEvidence, Life, Match
from seatwise.domain.looks import FaceObservation
from seatwise.domain.people import Vector, Vectors
from seatwise.recognition.face_history import (
    HOPELESS,
    MIN_QUALITY,
    PROMISING,
    FaceHistory,
    NamingRules,
    Resemblance,
    ScoredLook,
)
from seatwise.recognition.life import LifeCheck
from seatwise.recognition.scores import Scores

STRANGER_S = 1.0
"""How long an unnamed other face must stay to count as someone new. A named one takes two looks."""
UNCLEAR_S = 4.0
"""After this long, a face that is neither the same nor clearly another starts its own history."""
FORGET_S = 60.0
"""A face that has left the picture is forgotten after this long, unless it is a sitter's."""
MAX_LOST_FACES = 8
RESTORED_QUALITY = 0.8
MATCHES = {
    Resemblance.SAME: Match.SAME,
    Resemblance.LIKELY: Match.UNCLEAR,
    Resemblance.UNCLEAR: Match.UNCLEAR,
    Resemblance.OTHER: Match.DIFFERENT,
}

_face_ids: Iterator[int] = itertools.count(1)


@dataclass(slots=True)
class _TrackState:
    """What recognition knows of one track."""

    face: FaceHistory
    life: LifeCheck
    seen: FaceObservation
    seen_at: float
    match: Match = Match.UNJUDGED
    verified_at: float = -math.inf
    wants_looks: bool = True
    last_look: ScoredLook | None = None
    rivals: deque[ScoredLook] = field(default_factory=lambda: deque(maxlen=12))
    """The last looks that may be of someone else."""
    rivals_since: float = 0.0
    rival_life: LifeCheck | None = None


class CameraTracks:
    """The tracks of one camera, and whose face each shows.

    A track ends when its face becomes another's. A face that comes back keeps its history.
    """

    def __init__(self, rules: NamingRules, picture_check: bool) -> None:
        self._rules, self._picture_check = rules, picture_check
        self._tracks: dict[int, _TrackState] = {}
        self._visible: list[int] = []
        self._looked_at = -math.inf
        self._faces: dict[int, FaceHistory] = {}
        self._seen_at: dict[int, float] = {}
        """By face."""

    def update(
        self,
        faces: Sequence[FaceObservation],
        scores: Mapping[int, Scores],
        now: float,
        sitters: Collection[int],
    ) -> list[FaceEvidence]:
        """`scores` are by track, and `sitters` are the ids of faces that must not be forgotten."""
        # Tracks that were never out of view keep their faces, before any other can take them.
        unbroken = [
            one.track for one in faces if one.track in self._visible and not one.interrupted
        ]
        self._visible = list(unbroken)
        for seen in sorted(faces, key=lambda one: one.track not in unbroken):
            if seen.track not in unbroken:
                self._take_up(seen, now, sitters)
            track = self._tracks[seen.track]
            track.seen, track.seen_at = seen, now
            for life_check in filter(None, (track.life, track.rival_life)):
                life_check.add(seen, now)
            if seen.vector is not None and seen.quality >= MIN_QUALITY:
                self._judge(track, ScoredLook(scores[seen.track], seen.vector, seen.quality, now))
            elif not seen.unchanged:
                track.match, track.wants_looks = Match.UNJUDGED, True
            self._seen_at[track.face.id] = now
        self._looked_at = now
        self._forget(now, sitters)
        return self.evidence(now)

    def evidence(self, now: float) -> list[FaceEvidence]:
        """Of the faces at the last look."""
        return [self._evidence(self._tracks[track], now) for track in self._visible]

    def remember(self, person_id: str | None, vectors: Vectors | None) -> int:
        """Take up a face from before a restart, and give its id."""
        face = self._new_face(person_id)
        if vectors is not None:
            face.know_by(vectors, RESTORED_QUALITY)
        return face.id

    def take_over(self, other: CameraTracks, face_id: int) -> None:
        """A sitter's seat has been given this camera in place of the other."""
        if face := other._faces.get(face_id):
            self._faces[face_id] = face

    def vectors_of(self, face_id: int) -> Vectors | None:
        face = self._faces.get(face_id)
        return face.vectors if face and face.has_vectors else None

    def vouch_for(self, face_id: int, now: float) -> None:
        """An operator has named what the camera shows now, however it differs from before."""
        for track in (self._tracks[track] for track in self._visible):
            look = track.last_look
            if (
                track.face.id == face_id
                and track.match in (Match.UNCLEAR, Match.DIFFERENT)
                and look
            ):
                track.face.know_by(look.vector[None], look.quality)
                track.face.forget_name()
                track.rivals.clear()
                track.match, track.verified_at, track.rival_life = Match.SAME, now, None

    def drop_names(self, known: Collection[str]) -> None:
        """Only these people have faces in the gallery now."""
        for face in self._faces.values():
            if face.person_id and face.person_id not in known:
                face.forget_name()

    def unnamed(self) -> dict[int, Vector]:
        """The last vector of each face in view that has no name, by its id."""
        tracks = (self._tracks[track] for track in self._visible)
        return {
            track.face.id: track.last_look.vector
            for track in tracks
            if track.last_look and track.face.person_id is None
        }

    def reconsider(self, scores: Mapping[int, Scores]) -> bool:
        """Given `unnamed` scored against a changed gallery, say whether a name may come."""
        known = scores.keys() & self._faces.keys()
        return sum(self._faces[face_id].reconsider(scores[face_id]) for face_id in known) > 0

    def _take_up(self, seen: FaceObservation, now: float, sitters: Collection[int]) -> None:
        """A face that appears in an old place keeps its history only for a sitter or a picture."""
        track = self._tracks.get(seen.track)
        presumed = track is not None and (
            track.seen_at == self._looked_at
            or track.face.id in sitters
            or track.life.life is Life.PICTURE
        )
        if track is None or not presumed or track.face in self._in_view():
            life = LifeCheck(self._picture_check, now)
            self._tracks[seen.track] = _TrackState(self._new_face(), life, seen, now)
        self._visible.append(seen.track)

    def _judge(self, track: _TrackState, look: ScoredLook) -> None:
        face, track.last_look = track.face, look
        fresh = face.person_id is None and not face.has_vectors
        resemblance = Resemblance.SAME if fresh else face.compare(look)
        telling = self._rules.is_telling(look)
        in_doubt = resemblance is Resemblance.OTHER or (
            resemblance is not Resemblance.SAME and face.person_id is None
        )
        gains_name = face.person_id is None and look.scores.decide(self._rules.threshold)
        undecided = fresh or (face.may_be and not face.settled)
        if (undecided or in_doubt or gains_name) and (earlier := self._earlier(track, look)):
            self._change_face(track, earlier, look.at)
            resemblance = Resemblance.SAME
        elif in_doubt and telling and self._outvoted(track, look, resemblance):
            resemblance = Resemblance.SAME

        same = resemblance is Resemblance.SAME
        if same or (track.rivals and look.at - track.rivals[-1].at > 2 * STRANGER_S + 1):
            track.rivals.clear()
            track.rival_life = None
        if resemblance is not Resemblance.OTHER:
            track.face.add(look, resemblance)
        track.match = MATCHES[resemblance] if same or telling else Match.UNJUDGED
        track.verified_at = look.at if same else track.verified_at
        track.wants_looks = not same or track.face.might_be_named(look.scores)

    def _outvoted(self, track: _TrackState, look: ScoredLook, resemblance: Resemblance) -> bool:
        """Note a look that may be of someone else. After enough, the track is that face's."""
        rivals, clear = track.rivals, resemblance is Resemblance.OTHER
        if not rivals:
            track.rivals_since = look.at
            track.rival_life = LifeCheck(self._picture_check, look.at, skip_looks=1)
        rivals.append(look)
        names = {one.scores.decide(self._rules.threshold) for one in list(rivals)[-2:]}
        named = len(names) == 1 and None not in names
        lasted = look.at - track.rivals_since >= (STRANGER_S if clear else UNCLEAR_S)
        if len(rivals) < 2 or not (named or lasted):
            return False
        face = self._new_face()
        # Earlier rivals may be the old sitter, half out of the seat.
        for rival in list(rivals)[-2:-1] if named else list(rivals)[:-1]:
            face.add(rival)
        if not clear or not track.face.has_vectors:
            face.may_be = frozenset([track.face.id, *(track.face.may_be & self._faces.keys())])
        self._change_face(track, face, look.at)
        return True

    def _change_face(self, track: _TrackState, face: FaceHistory, now: float) -> None:
        """Signs of life stay with the track only if they were not another face's."""
        if face.id not in track.face.may_be and (track.face.has_vectors or track.face.person_id):
            track.life = track.rival_life or LifeCheck(self._picture_check, now, skip_looks=1)
        else:
            del self._faces[track.face.id]
            face.may_be = frozenset([track.face.id])  # an operator may have named it meanwhile
        track.face = face

    def _earlier(self, track: _TrackState, look: ScoredLook) -> FaceHistory | None:
        """The face, out of view now, that this look is clearly of."""
        in_view, unclear = self._in_view(), set()
        # One look's likeness to an earlier face counts for less than a new face's own first match.
        first_looks = track.face.window.average()
        known_as = None if track.face.person_id else first_looks.decide(PROMISING)
        for face in sorted(self._faces.values(), key=lambda one: -self._seen_at.get(one.id, 0)):
            if face not in in_view and not _are_two_names(known_as, face.person_id):
                resemblance = face.compare(look)
                if resemblance is Resemblance.SAME:
                    return face
                if resemblance is not Resemblance.OTHER or not face.has_vectors:
                    unclear.add(face.id)
        if not track.face.has_vectors:
            track.face.may_be = frozenset(unclear)
        return None

    def _in_view(self) -> list[FaceHistory]:
        return [self._tracks[track].face for track in self._visible]

    def _new_face(self, person_id: str | None = None) -> FaceHistory:
        face = FaceHistory(next(_face_ids), self._rules, person_id)
        self._faces[face.id] = face
        return face

    def _forget(self, now: float, sitters: Collection[int]) -> None:
        seen_at = self._seen_at
        others = sorted(self._faces.keys() - set(sitters), key=lambda one: -seen_at.get(one, 0))
        recent = others[: len(self._visible) + MAX_LOST_FACES]
        kept = {*sitters, *(one for one in recent if now - seen_at.get(one, -math.inf) < FORGET_S)}
        self._faces = {key: face for key, face in self._faces.items() if key in kept}
        self._seen_at = {key: at for key, at in seen_at.items() if key in kept}
        # Of the lost tracks of one face, only the last can be taken up again.
        self._tracks = {
            key: track
            for key, track in self._tracks.items()
            if track.seen_at == self._seen_at.get(track.face.id)
        }

    @staticmethod
    def _is_undecided(track: _TrackState) -> bool:
        """A picture's name does not matter, but someone may have sat down in front of it."""
        return bool(track.rivals) if track.life.life is Life.PICTURE else track.wants_looks

    def _evidence(self, track: _TrackState, now: float) -> FaceEvidence:
        face, average = track.face, track.face.window.average()
        since = face.telling_since
        return FaceEvidence(
            id=face.id,
            track=track.seen.track,
            places=track.seen.places,
            person_id=face.person_id,
            resembles_id=average.leader if average.of(average.leader) >= HOPELESS else None,
            probability=average.of(face.person_id),
            strength=average.strength,
            closeness=average.camera.closeness,
            holds_in_one_camera=face.holds_in_one_camera,
            settled=face.settled,
            distinct=bool(face.person_id) or (since is not None and now - since >= STRANGER_S),
            may_be=face.may_be,
            match=track.match,
            verified_at=track.verified_at,
            wants_looks=track.life.wants_looks(now) or self._is_undecided(track),
            life=track.life.life,
            motionless=track.life.motionless,
            wants_life_check=track.life.wants_check(now) or track.rival_life is not None,
        )


def _are_two_names(one: str | None, other: str | None) -> bool:
    return None not in (one, other) and one != other
