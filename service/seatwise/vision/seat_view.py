"""One seat's part of a camera's picture: what has changed there, and whether a body is in it.

Unless a threshold says otherwise, it was tuned on the composed scenes of `benchmarks.scenes`, with
seeds under its `TUNING_SEEDS`.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from seatwise.config.seats import SeatConfig
from seatwise.domain.looks import Attention, BodyMatch, Place, SeatObservation
from seatwise.domain.picture import Box, Picture, Region, to_jpeg
from seatwise.vision.appearance import Scene
from seatwise.vision.chair_movement import ChairMovement
from seatwise.vision.outline import pack, unpack
from seatwise.vision.tracker import SearchArea
from seatwise.vision.upper_body import UpperBodyTemplate, body_region, with_arms

SEARCH_ON_CHANGE, SEARCH_EVERY_S = 0.003, 7
"""A region is searched for new faces when this share of it has changed, and else this often."""
SEARCH_BESIDE_SITTER = 0.1
"""With the sitter in view it takes more than their hands: about another head and shoulders."""
MOVEMENT = 0.01
"""With this share of a region changed since the last look, something is moving in it."""
CUT = 0.4
"""With this share of the surroundings changed, it is the camera that has moved."""
LOOKS_EMPTY = 0.12
"""With less of the sitter's place differing from the empty seat than this, they have gone."""
FOREGROUND_LEVELS = 6
"""More than a camera's noise changes a cell."""
SAME_WALL = 0.3
"""A sitter leaves at least this share of the wall behind them in view."""
EARLIER_BODY_S = 1.5
"""Longer than it takes to raise a brochure in the composed scenes, which is about a second."""
OUTLINE_EVERY_S = 5.0
PREVIEW_PX = 480


class SeatView:
    """One seat's part of a camera's picture.

    Call `show` with each picture, then the other methods, and `release_picture` last.
    """

    def __init__(self, seat: SeatConfig, outline: bytes | None = None) -> None:
        self.seat = seat
        self.region: Region
        self.scene: Scene
        self._previous: Scene | None = None
        self._searched: Scene | None = None
        self._searched_at = self._outlined_at = -math.inf
        self._empty: Scene | None = None
        """How the region looked when the seat was last free."""
        self._foreground: NDArray[np.bool_] | None = None
        """The cells that have changed since then."""
        self._wall: Scene | None = None
        self._chair: ChairMovement | None = None
        self._sitter = unpack(outline) if outline else None
        self._earlier: UpperBodyTemplate | None = None
        """The sitter a moment before, in case something was already rising in front of them."""
        self._earlier_at = -math.inf
        self._last_bodies: dict[int, UpperBodyTemplate] = {}
        """By track. The room says at the next look which of them, if any, was the sitter."""

    def show(self, picture: Picture, whole: Scene, attention: Attention, now: float) -> None:
        self.region = Region(picture, self.seat.region)
        self.scene = whole if self.region.box == picture.bounds else Scene(self.region)
        if not attention.occupied:
            self._sitter, self._earlier, self._outlined_at = None, None, -math.inf
        elif attention.sitter in self._last_bodies:
            if now - self._earlier_at >= EARLIER_BODY_S:
                self._earlier, self._earlier_at = self._sitter, now
            self._sitter = self._last_bodies[attention.sitter]
            if self._looks_empty(self._sitter.scene, self._sitter.region, 2 * LOOKS_EMPTY):
                self._empty = None  # the sitter was already in it, facing away
        self._last_bodies = {}

    def release_picture(self) -> None:
        """A decoded picture takes megabytes, which no seat may hold between looks."""
        del self.region

    @property
    def search_area(self) -> SearchArea:
        shorter_px = min(self.region.width, self.region.height)
        return SearchArea(self.region.box, self.seat.min_face * shorter_px)

    def place_of(self, face: Box) -> Place | None:
        area, (x, y) = self.search_area, self.region.local(face).centre
        if not area.box.contains(face.centre) or face.size < area.smallest_face_px:
            return None
        width, height = area.box.width, area.box.height
        return Place(x / width, y / height, face.size / width, face.size / height)

    def needs_search(self, faces: Sequence[Box], attention: Attention, now: float) -> bool:
        """Whether anything has changed that the faces being followed do not account for."""
        if self._searched is None or now - self._searched_at >= SEARCH_EVERY_S:
            return True
        bodies = [body_region(self.region.local(face)) for face in faces]
        least = SEARCH_ON_CHANGE if attention.sitter is None else SEARCH_BESIDE_SITTER
        return self.scene.changed(self._searched, outside=bodies) > least

    def note_search(self, now: float) -> None:
        self._searched, self._searched_at = self.scene, now

    def shows_bare_wall(self) -> bool:
        """Whether a blank picture is the wall behind the seat, and not something over the lens.

        It is once a sitter has left it behind: all around them, or the free seat, looked the same.
        """
        scene, sitter = self.scene, self._sitter
        if not scene.could_be_wall:
            return False
        if sitter is None:
            self._empty = scene
        elif any(one and scene.equal_share(one) > SAME_WALL for one in (sitter.scene, self._empty)):
            self._wall = scene
        return self._wall is not None and scene.equal_share(self._wall) > SAME_WALL

    def observe(
        self, faces: Mapping[int, Box], attention: Attention, now: float
    ) -> SeatObservation:
        """`faces` are by track, in the whole picture."""
        boxes = {track: self.region.local(face) for track, face in faces.items()}
        inside = {key: box for key, box in boxes.items() if self.region.bounds.contains(box.centre)}
        previous, self._previous = self._previous, self.scene
        if not attention.occupied and not inside:
            self._empty, self._foreground = self.scene, None
        else:
            changed = self.scene.differing(previous or self.scene, FOREGROUND_LEVELS)
            self._foreground = changed if self._foreground is None else self._foreground | changed
        self._last_bodies = {
            track: UpperBodyTemplate(self.region, box, self.scene, self._foreground)
            for track, box in inside.items()
        }

        body, moving, sitter = None, False, self._sitter
        own = self._last_bodies.get(attention.sitter) if attention.sitter is not None else None
        if sitter and (own is None or not sitter.is_at(own.face)):
            body, moving = self._find_body(sitter, list(boxes.values()), previous or self.scene)
        if body is None and own is None:
            moving = MOVEMENT < self.scene.changed(previous or self.scene) < CUT
        outline = None
        if sitter and own and now - self._outlined_at >= OUTLINE_EVERY_S:
            outline, self._outlined_at = pack(sitter), now
        self._chair = None if attention.occupied else self._chair or ChairMovement()
        beside = self._chair.note(self.scene, boxes, now) if self._chair else frozenset()
        preview = self._preview(attention)
        return SeatObservation(self.seat.id, True, body, moving, outline, preview, beside)

    def observe_nothing(self, attention: Attention) -> SeatObservation:
        return SeatObservation(self.seat.id, preview=self._preview(attention))

    def _find_body(
        self, sitter: UpperBodyTemplate, faces: Sequence[Box], previous: Scene
    ) -> tuple[BodyMatch | None, bool]:
        """How well it matches, and whether it moves. In a new view, no match proves nothing."""
        if self._looks_empty(self.scene, sitter.region, LOOKS_EMPTY):
            return BodyMatch.ABSENT, False
        people = [with_arms(face) for face in (sitter.face, *faces)]
        just_cut, new_view = (
            self.scene.changed(earlier, outside=people) > CUT
            for earlier in (previous, sitter.scene)
        )
        moving = sitter.has_moved(self.region, faces) and not just_cut
        body = sitter.find(self.region, faces, moving=moving)
        if self._earlier and any(sitter.is_at(face) for face in faces):  # perhaps a brochure's
            body = max(body, self._earlier.find(self.region, faces, moving=moving))
        return None if new_view and body < BodyMatch.PRESENT else body, moving

    def _looks_empty(self, scene: Scene, place: Box, share: float) -> bool:
        return self._empty is not None and scene.changed(self._empty, inside=place) < share

    def _preview(self, attention: Attention) -> bytes | None:
        if not attention.preview:
            return None
        scale = min(PREVIEW_PX / max(self.region.width, self.region.height), 1)
        return to_jpeg(self.region.view(scale=scale).image, 75)
