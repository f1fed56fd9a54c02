"""Clips replayed through a seat: sitters, disturbed sitters, strangers and swaps."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

from models.faces import engine_for
from models.split import People
from seatwise.config.file import Config
from seatwise.domain.looks import BodyMatch
from seatwise.domain.people import Vector, Vectors
from seatwise.domain.picture import ArrayPicture, Box, Image, Picture
from seatwise.domain.seats import Moment
from seatwise.live.replay import SEAT, START, replay
from seatwise.live.seating import Seating
from seatwise.tools.evaluation.material import Clip, read_material
from seatwise.tools.evaluation.trials import NO_FACE, Played, classifier_of, play
from seatwise.vision.engine import Engine
from seatwise.vision.faces import choose
from seatwise.vision.observer import LookTools
from tests.looks import observation, seen_face

Disturbance = Callable[[Image, Box], Image]
Timed = tuple[float, Picture]

CALM_S, DISTURBED_S = 3, 7
"""A disturbed clip has these in turn."""
SWAP_S = 4


@dataclass(frozen=True)
class Room:
    engine: Engine
    config: Config
    others: Mapping[str, Sequence[Vector]]
    """Enrolled, and in no clip."""

    @cached_property
    def tools(self) -> LookTools:
        config = self.config
        return LookTools.load(self.engine, config.engine, config.recognition, config.window.spacing)

    @property
    def step_s(self) -> float:
        """No look comes sooner, so the pictures between need no converting."""
        return self.config.attention.busy_s

    def classifier(self, samples: Mapping[str, Sequence[Vector]]):
        everyone = {**self.others, **samples}
        return classifier_of(self.engine.fingerprint, self.config.recognition, everyone)


def enrol_sitters(room: Room, people: People) -> tuple[dict[str, list], dict[str, list[Clip]]]:
    """Three pictures from the first third of each person's first clip, and the rest to play."""
    samples, clips = {}, {}
    for label, files in people.items():
        material = read_material(room.engine, label, files[:1], 1)
        samples[label] = material.samples[:3]
        clips[label] = [*material.clips, *map(Clip, files[1:])]
    return samples, clips


def play_sitters(
    room: Room, people: People, disturbances: Sequence[Disturbance] = ()
) -> dict[str, list[Played]]:
    """By disturbance, with `as filmed` first."""
    samples, clips = enrol_sitters(room, people)
    classifier, played = room.classifier(samples), defaultdict(list)
    for label, clip in [(one, clip) for one in people for clip in clips[one]]:
        pictures = list(clip.pictures(room.step_s))
        versions = {"as filmed": pictures} | {
            disturb.__name__.replace("_", " "): _disturbed(pictures, disturb)
            for disturb in disturbances
        }
        for name, version in versions.items():
            played[name].append(
                play(version, room.tools, classifier, room.config, person=label, enrolled=True)
            )
    return played


def play_strangers(room: Room, people: People) -> list[Played]:
    classifier = room.classifier({})
    return [
        play(pictures, room.tools, classifier, room.config, person=label, enrolled=False)
        for label, files in people.items()
        for pictures in (Clip(file).pictures(room.step_s) for file in files)
    ]


def play_swaps(room: Room, people: People) -> list[float | None]:
    """A stranger replaces a named sitter, at the same size and place, with no picture between.

    Gives the seconds until each name went; None if it stayed to the end of the stranger's clip.
    """
    samples, clips = enrol_sitters(room, people)
    framed = {label: _framed(clips[label][0], room.step_s) for label in people}
    labels, delays = list(people), []
    for sitter, stranger in zip(labels, labels[1:] + labels[:1], strict=True):
        first = [timed for timed in framed[sitter] if timed[0] < SWAP_S]
        then = [(SWAP_S + at, picture) for at, picture in framed[stranger]]
        classifier = room.classifier({sitter: samples[sitter]})
        records = list(replay(first + then, room.tools, classifier, room.config))
        if records[len(first) - 1][1].person_id == sitter:
            gone = (at - SWAP_S for at, record in records[len(first) :] if not record.person_id)
            delays.append(next(gone, None))
    return delays


def unnamed_swaps_noticed(features: str, people: Sequence[Vectors]) -> list[bool]:
    """For each pair, one whom only an operator could name is replaced by the other, on photos.

    Both wear the same clothes. Gives whether the name had gone 3 s later.
    """
    config = Config(recognition={"picture_check": False}).model_copy(update={"seats": (SEAT,)})
    noticed = []
    for first, second in permutations(people, 2):
        seating = Seating(config, engine_for(features).fingerprint, Moment(0, START))
        for step, vector in enumerate([first[0]] * 6 + [*second[:3]] * 4):
            now = Moment(step / 4, START)
            if step == 6:
                seating.assign(SEAT.id, "guest", "operator", now)
            seen = observation(SEAT.id, faces=[seen_face(SEAT.id, vector)], body=BodyMatch.PRESENT)
            seating.observe(seen, {SEAT.id: NO_FACE}, now)
        seating.room.settle(now)
        noticed.append(seating.room.seats[SEAT.id].record.person_id is None)
    return noticed


def face_in(picture: Picture) -> Box | None:
    faces = engine_for("sface").detector.scan(picture, picture.bounds.size / 12)
    return (face := choose(faces, picture.bounds)) and face.box


def _framed(clip: Clip, step_s: float) -> list[Timed]:
    framed, box = [], None
    for at, picture in clip.pictures(step_s):
        if at - clip.start_s > 10:
            break
        if box := box or face_in(picture):
            framed.append(
                (at - clip.start_s, ArrayPicture(picture.patch(box.square(3), (360, 360))))
            )
    return framed


def _disturbed(pictures: Sequence[Timed], disturb: Disturbance) -> Iterator[Timed]:
    for at, picture in pictures:
        calm = (at - pictures[0][0]) % (CALM_S + DISTURBED_S) < CALM_S
        yield at, picture if calm else _Disturbed(picture, disturb)


class _Disturbed(Picture):
    """Drawn only if the seat looks at it."""

    def __init__(self, picture: Picture, disturb: Disturbance) -> None:
        self._picture, self._disturb = picture, disturb
        self.width, self.height = picture.width, picture.height

    @cached_property
    def _drawn(self) -> Picture:
        box = face_in(self._picture)
        return (
            ArrayPicture(self._disturb(self._picture.view().image, box)) if box else self._picture
        )

    def cut(self, left: int, top: int, right: int, bottom: int, size: tuple[int, int]) -> Image:
        return self._drawn.cut(left, top, right, bottom, size)
