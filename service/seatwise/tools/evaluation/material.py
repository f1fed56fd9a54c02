"""Reads one person's files: some to enrol them from, and the others to try."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, takewhile
from pathlib import Path

from seatwise.capture.clip import length_of, read_clip
from seatwise.config.seats import SeatConfig
from seatwise.domain.errors import Refused
from seatwise.domain.people import Vector
from seatwise.domain.picture import Picture, Region, RotatedPicture
from seatwise.enrolment.files import examine_file, read_file
from seatwise.enrolment.photos import portrait_of, read_photo
from seatwise.enrolment.samples import SAMPLES_PER_CLIP, is_clip, varied
from seatwise.live.replay import SEAT
from seatwise.vision.engine import Engine
from seatwise.vision.portrait import Portrait, find_portrait

LOOKS_A_CLIP = 20
"""The looks are a second apart. With more, one long clip would outweigh everybody else."""
ENROLLING_SHARE = 1 / 3
MAX_ENROLLING_S = 15


@dataclass(frozen=True, slots=True)
class Clip:
    """A video file, or the part of it after some time."""

    path: Path
    start_s: float = 0.0
    seat: SeatConfig = SEAT
    """Whose camera it is from."""

    def pictures(self, every_s: float = 0.0) -> Iterator[tuple[float, Picture]]:
        """Upright, and whole."""
        for time_s, picture in read_clip(self.path, every_s):
            if time_s >= self.start_s:
                yield time_s, RotatedPicture(picture, self.seat.rotation)


@dataclass(frozen=True, slots=True)
class Look:
    """One picture of a person that is tried."""

    source: str
    """The file, and for a clip the time in it."""
    vector: Vector | None
    refusal: str | None = None
    """Why there is no vector."""


@dataclass(slots=True)
class Material:
    """One person's faces, split into those that enrol them and those that are tried."""

    person: str
    samples: list[Vector] = field(default_factory=list)
    """Empty if `enroll` would refuse their first files."""
    looks: list[Look] = field(default_factory=list)
    clips: list[Clip] = field(default_factory=list)
    refusals: dict[str, str] = field(default_factory=dict)
    """The reason, by file."""
    is_stranger: bool = False
    """They are not meant to be enrolled."""


def read_material(
    engine: Engine, person: str, files: Sequence[Path], enrolling: int, seat: SeatConfig = SEAT
) -> Material:
    """Their first `enrolling` files enrol them, but one is left to try. A lone clip is split.

    What is tried is seen as `seat` would see it.
    """
    material = Material(person)
    enrolling = min(enrolling, max(len(files) - 1, 1))
    for index, path in enumerate(files):
        try:
            if is_clip(path.name) and len(files) == enrolling:
                _try_clip(
                    engine, material, _enrol_from_start(engine, material, Clip(path, 0, seat))
                )
            elif index < enrolling:
                source = examine_file(engine, path.name, path, "")
                if source.refusal:
                    raise Refused(source.refusal)
                material.samples += [sample.vector for sample in source.samples]
            elif is_clip(path.name):
                _try_clip(engine, material, Clip(path, 0, seat))
            else:
                material.looks.append(Look(str(path), _of_photo(engine, path, seat).vector(engine)))
        except Refused as refusal:
            material.refusals[str(path)] = str(refusal)
            if index >= enrolling:
                material.looks.append(Look(str(path), None, str(refusal)))
    return material


def _of_photo(engine: Engine, path: Path, seat: SeatConfig) -> Portrait:
    if seat is SEAT:
        return portrait_of(engine, read_file(path))
    picture = RotatedPicture(read_photo(read_file(path))[0], seat.rotation)
    return find_portrait(engine, Region(picture, seat.region))


def _enrol_from_start(engine: Engine, material: Material, clip: Clip) -> Clip:
    """Returns the rest."""
    start_s = min((length_of(clip.path) or 0) * ENROLLING_SHARE, MAX_ENROLLING_S)
    start = takewhile(lambda timed: timed[0] < start_s, _portraits(engine, clip, 0.4))
    if samples := [one.sample(engine, "") for _, one in start if isinstance(one, Portrait)]:
        material.samples += [sample.vector for sample in varied(samples, SAMPLES_PER_CLIP)]
    else:
        material.refusals[str(clip.path)] = "its start has no usable face; add a photo"
    return replace(clip, start_s=start_s)


def _try_clip(engine: Engine, material: Material, clip: Clip) -> None:
    """Pictures without a usable face count only if there is no other."""
    looks, refusal = [], "it has no pictures; use another clip"
    for time_s, found in islice(_portraits(engine, clip, 1.0), LOOKS_A_CLIP):
        if isinstance(found, Portrait):
            looks.append(Look(f"{clip.path} at {time_s:.0f} s", found.vector(engine)))
        else:
            refusal = found
    material.looks += looks or [Look(str(clip.path), None, refusal)]
    material.clips.append(clip)


def _portraits(
    engine: Engine, clip: Clip, every_s: float
) -> Iterator[tuple[float, Portrait | str]]:
    """Each picture's time, with its portrait or with why it has none."""
    for time_s, picture in clip.pictures(every_s):
        try:
            yield time_s, find_portrait(engine, Region(picture, clip.seat.region))
        except Refused as refusal:
            yield time_s, str(refusal)
