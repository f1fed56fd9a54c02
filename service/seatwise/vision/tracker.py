"""Follows every face of one camera from look to look. It knows nothing of seats or names.

Unless a threshold says otherwise, it was tuned on the composed scenes of `benchmarks.scenes`, with
seeds under its `TUNING_SEEDS`.
"""

import itertools
import math
import secrets
from collections import deque
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import reduce

from seatwise.domain.picture import Box, Picture
from seatwise.vision.appearance import SAME_FACE, Floats
from seatwise.vision.engine import Detector
from seatwise.vision.faces import Face
from seatwise.vision.flat_picture import FlatPictureCheck

SAME_BOX = 0.45
"""Two boxes that overlap more than this are of one face."""
STEADY_BOX = 0.55
"""A face that overlaps its last box less than this has jumped, and may be another."""
MAX_STEP, MAX_GROWTH = 1.0, 1.5
"""A face continues a lost track if it is this near, in face sizes, and this similar in size."""
FORGET_S = 10.0
"""How long a lost track waits for its face, unless the room wants it kept."""
MAX_TRACKS = 200


@dataclass(slots=True, eq=False)
class Glance:
    """The edges of a head at a look that got a vector, and whose face that look showed."""

    edges: Floats
    face_id: int | None = None


@dataclass(slots=True, eq=False)
class Track:
    """The faces found in about one place, look after look."""

    id: int
    face: Face
    began_at: float
    seen_at: float
    visible: bool = True
    new: bool = True
    interrupted: bool = False
    checked_life: bool = False
    """The last look checked it for signs of life."""
    is_upright: bool = False
    """One look has shown that. A camera that hangs the wrong way does so for all."""
    detections: int = 0
    described_at: float = -math.inf
    glances: deque[Glance] = field(default_factory=lambda: deque(maxlen=6))
    """Of the last looks that got a vector."""
    face_id: int | None = None
    """Whose face the room saw here at the last look. None if it was in doubt."""
    flat_check: FlatPictureCheck = field(default_factory=FlatPictureCheck)

    def note_verdict(self, face_id: int | None) -> None:
        """Take in whom the room saw on this track at the last look."""
        self.face_id = face_id
        if self.glances and self.described_at == self.seen_at:
            self.glances[-1].face_id = face_id

    def has_looked_like(self, edges: Floats) -> bool:
        """One track can show several people in turn, so a face is compared only with itself."""
        own = (one for one in self.glances if self.face_id in (None, one.face_id))
        return any(float(edges @ one.edges) >= SAME_FACE for one in own)

    def interrupt(self) -> None:
        """What was seen before says nothing of the face that is here now."""
        self.interrupted, self.described_at = True, -math.inf
        self.is_upright = False
        self.flat_check.restart()
        self.glances.clear()


@dataclass(frozen=True, slots=True)
class SearchArea:
    """A part of a picture in which to look for new faces."""

    box: Box
    smallest_face_px: float


class FaceTracker:
    """The tracks of one camera."""

    def __init__(self, detector: Detector) -> None:
        self._detector = detector
        self._tracks: list[Track] = []
        # A random start, so that no earlier process has used the same ids for this camera.
        self._ids = itertools.count(secrets.randbits(48))

    @property
    def visible(self) -> list[Track]:
        return [track for track in self._tracks if track.visible]

    def seen_since(self, moment: float) -> list[Track]:
        return [track for track in self._tracks if track.seen_at >= moment]

    def lose_all(self) -> None:
        """There was no picture."""
        for track in self._tracks:
            track.visible = False

    def drop(self, unwanted: Callable[[Box], bool]) -> None:
        self._tracks = [track for track in self._tracks if not unwanted(track.face.box)]

    def follow(self, picture: Picture, now: float, keep: Collection[int]) -> bool:
        """Find each face again near where it was: the cheap step. False if one is missing."""
        followed, found = self.visible, list[Track]()
        recent = [one for one in self._tracks if one.id in keep or now - one.seen_at < FORGET_S]
        self._tracks = [*followed, *(track for track in recent if not track.visible)][:MAX_TRACKS]
        near = [(track, self._detector.near(picture, track.face.box)) for track in followed]
        overlaps = {track: face.box.similarity(track.face.box) for track, face in near if face}
        # Where two tracks arrive at one face, it belongs to the one that moved least.
        for track, face in sorted(near, key=lambda pair: -overlaps.get(pair[0], 0)):
            track.visible = face is not None and not _taken(face.box, found)
            if face and track.visible:
                _advance(track, face, now, interrupted=overlaps[track] < STEADY_BOX)
                found.append(track)
        return len(found) == len(followed)

    def search(self, picture: Picture, areas: Sequence[SearchArea], now: float) -> None:
        """Start or resume a track for each face in these areas that has none."""
        for face in self._new_faces(picture, areas):
            if _taken(face.box, self.visible):
                continue
            lost = [one for one in self._tracks if not one.visible and _continues(face, one.face)]
            if track := min(lost, key=lambda one: face.box.distance(one.face.box), default=None):
                _advance(track, face, now, interrupted=True)
            else:
                self._tracks.append(Track(next(self._ids), face, now, now))

    def _new_faces(self, picture: Picture, areas: Sequence[SearchArea]) -> list[Face]:
        around_all = reduce(Box.union, (area.box for area in areas))
        smallest_px = min(area.smallest_face_px for area in areas)
        scanned = [face.box for face in self._detector.scan(picture, smallest_px, around_all)]
        boxes = [box for box in scanned if any(_belongs(box, area) for area in areas)]
        if not scanned and not self.visible and around_all.width < 1.2 * around_all.height:
            boxes = [around_all.square(0.9)]  # a scan misses a face that fills the picture
        unknown = [box for box in boxes if not _taken(box, self.visible)]
        return [face for box in unknown if (face := self._detector.near(picture, box))]


def _advance(track: Track, face: Face, now: float, *, interrupted: bool) -> None:
    track.face, track.seen_at = face, now
    track.visible, track.new, track.interrupted = True, False, False
    if interrupted:
        track.interrupt()


def _belongs(box: Box, area: SearchArea) -> bool:
    return area.box.contains(box.centre) and box.size >= 0.8 * area.smallest_face_px


def _taken(box: Box, tracks: Collection[Track]) -> bool:
    return any(box.similarity(track.face.box) > SAME_BOX for track in tracks)


def _continues(face: Face, lost: Face) -> bool:
    growth = face.box.size / lost.box.size
    near = face.box.distance(lost.box) < MAX_STEP * lost.box.size
    return near and 1 / MAX_GROWTH < growth < MAX_GROWTH
