"""One camera's looks: from a picture to an `Observation`, with as little work as will do."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_

from seatwise.config.recognition import EngineName, RecognitionConfig
from seatwise.config.seats import CameraConfig
from seatwise.domain.looks import (
    Attention,
    CameraHealth,
    FaceObservation,
    Observation,
    SeatObservation,
)
from seatwise.domain.picture import Box, Picture
from seatwise.vision import portrait
from seatwise.vision.appearance import Floats, Scene, glance
from seatwise.vision.engine import Engine
from seatwise.vision.faces import judge
from seatwise.vision.flat_picture import INNER_FACE
from seatwise.vision.freezing import FreezeWatch
from seatwise.vision.print_model import PrintModel, print_model_if_at_hand
from seatwise.vision.seat_view import SeatView
from seatwise.vision.tracker import SAME_BOX, FaceTracker, Glance, Track
from seatwise.vision.upright import turn_needed

PRINT_MODEL_LOOKS = 2
OVERLAP_S = 3.0
"""A head whose face the detector has lost is taken to stay where it was for this long.
It is longer than the time between looks at a seat with two faces, so one miss changes nothing."""


@dataclass(frozen=True, slots=True)
class LookTools:
    """The models and settings that all cameras' looks share."""

    engine: Engine
    spacing: int = 1
    """Only one detection in so many gets a vector."""
    picture_check: bool = True
    print_model: PrintModel | None = None

    @classmethod
    def load(
        cls, engine: Engine, name: EngineName, settings: RecognitionConfig, spacing: int
    ) -> LookTools:
        model = print_model_if_at_hand(name) if settings.picture_check else None
        return cls(engine, spacing, settings.picture_check, model)

    @property
    def lacks_print_model(self) -> bool:
        return self.picture_check and self.print_model is None


class CameraObserver:
    """Finds and describes the faces of one camera. One thread at a time may use it."""

    def __init__(self, tools: LookTools) -> None:
        self._tools = tools
        self._tracker = FaceTracker(tools.engine.detector)
        self._freeze_watch = FreezeWatch()
        self._views: dict[int, SeatView] = {}
        self._distrusted = True

    def set_seats(self, camera: CameraConfig, outlines: Mapping[int, bytes]) -> None:
        """A seat that is new here goes on from its outline, if another process left one."""
        before, self._views = self._views, {}
        for seat in camera.seats:
            view = before.get(seat.id)
            if view is None or view.seat.region != seat.region:
                view = SeatView(seat, None if view else outlines.get(seat.id))
            view.seat, self._views[seat.id] = seat, view

    def distrust(self) -> None:
        """The picture may have jumped: search again, and verify every face however it looks."""
        self._distrusted = True

    def look(
        self, picture: Picture, now: float, attention: Mapping[int, Attention], next_in_s: float = 0
    ) -> Observation:
        """`attention` is by seat. `next_in_s` is how long the next look may take to come."""
        scene = Scene(picture)
        for seat_id, view in self._views.items():
            view.show(picture, scene, attention[seat_id], now)
        health = self._health(scene, now, attention)
        running = [view for view in self._views.values() if not attention[view.seat.id].paused]
        if health is CameraHealth.COVERED or not running:
            self._lose_faces()
        if health is not CameraHealth.OK:
            running = []

        tracks = self._find_faces(picture, running, now, attention) if running else []
        faces = [
            self._describe(picture, scene, track, running, attention, now, next_in_s)
            for track in tracks
        ]
        boxes = {track.id: self._head(track) for track in tracks}
        seats = [
            view.observe(boxes, attention[seat_id], now)
            if view in running
            else view.observe_nothing(attention[seat_id])
            for seat_id, view in self._views.items()
        ]
        for view in self._views.values():
            view.release_picture()
        return self._observation(health, seats, faces)

    def without_picture(self, problem: str | None = None) -> Observation:
        """The camera is lost for this reason or, with none, all its seats are paused."""
        self._lose_faces()
        seats = [SeatObservation(seat_id) for seat_id in self._views]
        health = CameraHealth.LOST if problem else CameraHealth.OK
        return replace(self._observation(health, seats, ()), problem=problem)

    def _lose_faces(self) -> None:
        self._tracker.lose_all()
        self.distrust()

    def _observation(
        self,
        health: CameraHealth,
        seats: Sequence[SeatObservation],
        faces: Sequence[FaceObservation],
    ) -> Observation:
        fingerprint, lacking = self._tools.engine.fingerprint, self._tools.lacks_print_model
        return Observation(
            fingerprint, health, tuple(seats), tuple(faces), lacks_print_model=lacking
        )

    def _health(self, scene: Scene, now: float, attention: Mapping[int, Attention]) -> CameraHealth:
        wanted = reduce(or_, attention.values())
        faces = [one.face.box for one in self._tracker.visible if one.id in wanted.candidates]
        alive = wanted.occupied and self._tools.picture_check
        health = self._freeze_watch.health(scene, now, faces, alive)
        if scene.blank and not any(view.shows_bare_wall() for view in self._views.values()):
            return CameraHealth.COVERED
        return health

    def _find_faces(
        self,
        picture: Picture,
        views: Sequence[SeatView],
        now: float,
        attention: Mapping[int, Attention],
    ) -> list[Track]:
        faces = dict(pair for one in attention.values() for pair in one.faces)
        for track in self._tracker.visible:
            track.note_verdict(faces.get(track.id))
        keep = {track for one in attention.values() for track in one.candidates}
        all_found = self._tracker.follow(picture, now, keep) and not self._distrusted
        for track in self._tracker.visible if self._distrusted else ():
            _verify_again(picture, track, any(track.id == one.sitter for one in attention.values()))
        boxes = [track.face.box for track in self._tracker.visible]
        if changed := [
            one
            for one in views
            if not all_found or one.needs_search(boxes, attention[one.seat.id], now)
        ]:
            self._tracker.search(picture, [view.search_area for view in changed], now)
            for view in changed:
                view.note_search(now)
        self._distrusted = False
        paused = [view for view in self._views.values() if view not in views]
        self._tracker.drop(
            lambda box: (
                any(view.place_of(box) for view in paused)
                and not any(view.place_of(box) for view in views)
            )
        )
        return self._tracker.visible

    def _describe(
        self,
        picture: Picture,
        scene: Scene,
        track: Track,
        views: Sequence[SeatView],
        attention: Mapping[int, Attention],
        now: float,
        next_in_s: float,
    ) -> FaceObservation:
        tools, face = self._tools, track.face
        places = {view.seat.id: place for view in views if (place := view.place_of(face.box))}
        seen = FaceObservation(track.id, places, track.interrupted)
        wanting = [one for one in attention.values() if track.id in one.candidates]
        if track.new or track.interrupted:
            wanting += [attention[seat_id] for seat_id in places]
        if not (wanting := [one for one in wanting if not one.paused]):
            return seen

        wanted = reduce(or_, wanting)
        check_life = track.new or track.interrupted or track.id in wanted.unproven
        if check_life and not track.checked_life and track.id != wanted.sitter:
            track.flat_check.restart()  # its poses may be of an earlier face
        track.checked_life = check_life
        if check_life and tools.picture_check and not self._is_overlapped(track, now):
            seen = replace(seen, moved=track.flat_check.moved(picture, self._head(track)))
        head = glance(picture, face.box)
        if not self._needs_vector(track, head, wanted.verify_every_s, now + next_in_s):
            return replace(seen, unchanged=True)

        track.is_upright = track.is_upright or not turn_needed(tools.engine.detector, picture, face)
        if not track.is_upright:
            return seen
        track.described_at = now
        track.glances.append(Glance(head))
        vector, quality = tools.engine.features.describe(picture, face), judge(picture, face)
        seen = replace(seen, vector=vector, quality=quality.weight)
        # A sitter who has passed the model needs it again only after their track was interrupted.
        passed = track.id == wanted.sitter and len(track.glances) > PRINT_MODEL_LOOKS
        if check_life and tools.print_model and not passed:
            realness = tools.print_model.realness(picture, face.box, scene.without_bars)
            seen = replace(seen, realness=realness)
        if any(one.crop and one.sitter == track.id for one in wanting):
            crop = portrait.crop(picture, face.box)
            seen = replace(seen, crop=crop, fault=portrait.fault_of(quality))
        return seen

    def _is_overlapped(self, track: Track, now: float) -> bool:
        """A nearer head that passes over a picture would make it seem to move."""
        head = self._head(track)
        inner = head.square(INNER_FACE)
        lately = self._tracker.seen_since(max(now - OVERLAP_S, track.began_at))
        others = (self._head(other) for other in lately if other is not track)
        return any(
            one.size > head.size
            and inner.intersection(one.square(1.4))
            and one.similarity(head) < SAME_BOX
            for one in others
        )

    def _head(self, track: Track) -> Box:
        return track.face.box.square(self._tools.engine.detector.face_share)

    def _needs_vector(self, track: Track, head: Floats, every_s: float, by: float) -> bool:
        track.detections += 1
        if (track.detections - 1) % self._tools.spacing and track.described_at > -math.inf:
            return False
        overdue = by - track.described_at >= every_s
        return overdue or not track.has_looked_like(head)


def _verify_again(picture: Picture, track: Track, is_sitter: bool) -> None:
    """After a jump in the picture. Most jumps are the encoder's, and leave the head as it was."""
    track.described_at = -math.inf
    if not track.has_looked_like(glance(picture, track.face.box)):
        track.glances.clear()
        # A new face keeps its check for life: the encoder is often still catching up with it.
        if is_sitter:
            track.interrupt()
