"""Joins recognition to the room. Synchronous, so a recording can be replayed through it."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from seatwise.config.file import Config
from seatwise.config.seats import CameraKey, SeatConfig, cameras_of
from seatwise.domain.errors import SeatwiseError
from seatwise.domain.evidence import FaceEvidence, Life
from seatwise.domain.looks import Observation, SeatLook
from seatwise.domain.people import Vector, Vectors
from seatwise.domain.seats import Moment, SeatRecord
from seatwise.recognition.classifiers import load_likeness
from seatwise.recognition.face_history import NamingRules
from seatwise.recognition.one_camera import RoomMatches
from seatwise.recognition.rejections import Rejection, Rejections
from seatwise.recognition.scores import Classifier, Scores
from seatwise.recognition.tracks import CameraTracks
from seatwise.room.placement import fit
from seatwise.room.presence import Finding
from seatwise.room.room import Room
from seatwise.room.saved import SavedSeat

REJECTION_S = 24 * 3600

TrackScores = Mapping[int, Scores]
"""By track, for each face of an observation that has a vector."""


def score_faces(observation: Observation, classifier: Classifier) -> TrackScores:
    faces = observation.faces
    return {face.track: classifier.score(face.vector) for face in faces if face.vector is not None}


class Seating:
    """Who sits where, from observations and from what operators say."""

    def __init__(self, config: Config, fingerprint: str, now: Moment) -> None:
        likeness = load_likeness(fingerprint)
        self.room = Room(config.room, config.attention)
        self.rejections = Rejections(likeness)
        self._matches = RoomMatches()
        self.outlines: dict[int, bytes] = {}
        """By seat: what its sitter looks like, for whichever process watches it next."""
        self._rules = NamingRules(likeness, config.window, config.recognition.threshold)
        self._picture_check = config.recognition.picture_check
        self._cameras: dict[CameraKey, CameraTracks] = {}
        self._tracks: dict[int, CameraTracks] = {}
        """By seat."""
        self.set_cameras(config.seats)
        for seat in config.seats:
            self.room.add_seat(seat.id, seat.label, now)

    def set_cameras(self, seats: Iterable[SeatConfig]) -> None:
        """A camera that stays keeps its tracks. A seat that changes camera keeps its sitter."""
        cameras, by_seat, self._cameras, self._tracks = self._cameras, self._tracks, {}, {}
        for camera in cameras_of(seats):
            tracks = cameras.get(camera.key) or CameraTracks(self._rules, self._picture_check)
            self._cameras[camera.key] = tracks
            self._tracks |= dict.fromkeys(camera.seat_ids, tracks)
        for seat_id in by_seat.keys() - self._tracks.keys():
            self._matches.note(seat_id, None)
        for seat_id in by_seat.keys() & self._tracks.keys():
            if sitter := self.room.seats[seat_id].sitter:
                self._tracks[seat_id].take_over(by_seat[seat_id], sitter.face.id)

    def observe(self, observation: Observation, scores: TrackScores, now: Moment) -> list[SeatLook]:
        """Seats that have gone since the look began are passed over."""
        views = tuple(view for view in observation.seats if view.seat in self._tracks)
        if not views:
            return []
        tracks, seats = self._tracks[views[0].seat], [self.room.seats[one.seat] for one in views]
        sitters = {seat.sitter.face.id for seat in seats if seat.sitter}
        sitters |= {seat.word.face_id for seat in seats if seat.word and seat.word.face_id}
        seen = observation.faces if not all(seat.paused for seat in seats) else ()
        faces = self._checked(tracks, tracks.update(seen, scores, now.steady_s, sitters))
        self.room.observe(replace(observation, seats=views), faces, now)

        looks = []
        for seat, view in zip(seats, views, strict=True):
            sitter = seat.sitter
            self._matches.note(seat.id, sitter.face if sitter else None)
            look = SeatLook(seat.id, seat.seen, observation, preview=view.preview)
            if sitter is None or seat.paused or seat.decision.finding is Finding.NEWCOMER:
                self.outlines.pop(seat.id, None)
            elif view.outline:
                self.outlines[seat.id] = view.outline
            if sitter and sitter.at_home:
                face = next((face for face in seen if face.track == sitter.face.track), None)
                look = replace(look, face=face, face_id=sitter.face.id)
            looks.append(look)
        return looks

    def assign(self, seat_id: int, person_id: str, operator: str | None, now: Moment) -> None:
        """An operator names the sitter. That also settles which face in view is the sitter's."""
        if face := self.room.face_meant(seat_id, person_id):
            self.rejections.lift(face.id, person_id)
            self._seat_face(seat_id, face.id, now)
        self.room.assign(seat_id, person_id, operator, now)

    def declare_real(self, seat_id: int, now: Moment) -> None:
        """An operator says that the face that was refused as a picture is a person's."""
        seat = self.room.seats[seat_id]
        refused = [
            face
            for face in seat.faces
            if face in seat.decision.candidates and face.life is Life.PICTURE
        ]
        if not refused:
            raise SeatwiseError("No face is refused as a picture at this seat. Look at it again.")
        self._seat_face(seat_id, max(refused, key=lambda one: fit(one.places[seat_id])).id, now)

    def reject(self, seat_id: int, person_id: str, now: Moment) -> None:
        """An operator says that the sitter's face is not this person's, wherever it shows."""
        sitter = self.room.seats[seat_id].sitter
        face = sitter.face if sitter else self.room.face_meant(seat_id, person_id)
        if face:
            self.rejections.lift(face.id, person_id)
            vectors = self._tracks[seat_id].vectors_of(face.id)
            rejection = Rejection(person_id, seat_id, now, vectors, [face.id])
            self.rejections.all.append(rejection)
        self.room.reject(seat_id, person_id, now)

    def lift_rejections(self, seat_id: int, now: Moment) -> None:
        """Take back every "Not this person" about this seat's sitter."""
        if sitter := self.room.seats[seat_id].sitter:
            self.rejections.lift(sitter.face.id)
            self._revise(seat_id, now)

    def expire_rejections(self, now: Moment) -> None:
        """Call it while no meeting runs, whose end would take them back."""
        self.rejections.keep(lambda one: now.steady_s - one.given_at.steady_s < REJECTION_S)

    def end_corrections(self, now: Moment) -> None:
        self.rejections.all.clear()
        for seat_id in self.room.seats:
            self.room.clear(seat_id)
            self._revise(seat_id, now)

    def keep_people(
        self, people: Collection[str], with_faces: Collection[str], merges: Mapping[str, str]
    ) -> None:
        """Only these people are in the gallery now, and only those have samples."""
        self.rejections.keep_people(people, merges)
        self.room.follow_merges(merges)
        self.room.keep_people(people, with_faces)
        for tracks in self._cameras.values():
            tracks.drop_names(with_faces)

    def unnamed(self) -> dict[int, Vector]:
        """The last vector of each face in view that has no name, by its id."""
        return {
            key: one for tracks in self._cameras.values() for key, one in tracks.unnamed().items()
        }

    def reconsider(self, scores: Mapping[int, Scores], now: Moment) -> None:
        """Given `unnamed` scored against a changed gallery, look again where a name may come."""
        promising = [tracks for tracks in self._cameras.values() if tracks.reconsider(scores)]
        for seat_id, tracks in self._tracks.items():
            if tracks in promising:
                self.room.recheck(seat_id, now)

    def vectors_of(self, seat_id: int) -> Vectors | None:
        """By which the seat's sitter can be known again."""
        sitter = self.room.seats[seat_id].sitter
        return self._tracks[seat_id].vectors_of(sitter.face.id) if sitter else None

    def restore(
        self, record: SeatRecord, saved: SavedSeat, vectors: Vectors | None, now: Moment
    ) -> None:
        """Take up a seat as it was before a restart. `vectors` are what `vectors_of` gave then."""
        tracks = self._tracks.get(record.seat)
        face_id = tracks.remember(saved.face_says, vectors) if tracks and saved.occupied else 0
        self.room.restore(record, saved, face_id, vectors is not None, now)

    def _seat_face(self, seat_id: int, face_id: int, now: Moment) -> None:
        tracks = self._tracks[seat_id]
        tracks.vouch_for(face_id, now.steady_s)
        for face in self._checked(tracks, tracks.evidence(now.steady_s)):
            if face.id == face_id:
                self.room.seat_face(seat_id, face, now)

    def _revise(self, seat_id: int, now: Moment) -> None:
        tracks = self._tracks[seat_id]
        self.room.revise(seat_id, self._checked(tracks, tracks.evidence(now.steady_s)), now)

    def _checked(self, tracks: CameraTracks, faces: list[FaceEvidence]) -> list[FaceEvidence]:
        return [self.rejections.apply(self._matches.apply(one), tracks.vectors_of) for one in faces]
