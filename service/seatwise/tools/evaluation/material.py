"""Reads one person's files: some to enrol them from, and the others to try."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, takewhile
from pathlib import Path

import av

from seatwise.capture.clip import open_clip, read_clip
from seatwise.domain.errors import Refused
from seatwise.domain.people import Vector
from seatwise.domain.picture import Picture
from seatwise.enrolment.files import examine_file
from seatwise.enrolment.samples import SAMPLES_PER_CLIP, is_clip, varied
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

    def pictures(self, every_s: float = 0.0) -> Iterator[tuple[float, Picture]]:
        return (timed for timed in read_clip(self.path, every_s) if timed[0] >= self.start_s)


@dataclass(slots=True)
class Material:
    """One person's faces, split into those that enrol them and those that are tried."""

    person: str
    samples: list[Vector] = field(default_factory=list)
    """Empty if `enroll` would refuse their first files."""
    looks: list[Vector | None] = field(default_factory=list)
    """None for a file with no usable face."""
    clips: list[Clip] = field(default_factory=list)
    refusals: dict[str, str] = field(default_factory=dict)
    """The reason, by file."""


def read_material(engine: Engine, person: str, files: Sequence[Path], enrolling: int) -> Material:
    """Their first `enrolling` files enrol them, but one is left to try. A lone clip is split."""
    material = Material(person)
    enrolling = min(enrolling, max(len(files) - 1, 1))
    for index, path in enumerate(files):
        try:
            if is_clip(path.name) and len(files) == 1:
                _try_clip(engine, material, _enrol_from_start(engine, material, path))
            elif is_clip(path.name) and index >= enrolling:
                _try_clip(engine, material, Clip(path))
            else:
                source = examine_file(engine, path.name, path, "")
                if source.refusal:
                    raise Refused(source.refusal)
                vectors = [sample.vector for sample in source.samples]
                (material.samples if index < enrolling else material.looks).extend(vectors)
        except Refused as refusal:
            material.refusals[str(path)] = str(refusal)
            if index >= enrolling:
                material.looks.append(None)
    return material


def _enrol_from_start(engine: Engine, material: Material, path: Path) -> Clip:
    """Returns the rest."""
    with open_clip(path) as container:
        length_s = (container.duration or 0) / av.time_base
    rest = Clip(path, min(length_s * ENROLLING_SHARE, MAX_ENROLLING_S))
    start = takewhile(lambda timed: timed[0] < rest.start_s, read_clip(path, 0.4))
    if samples := [portrait.sample(engine, "") for portrait in _portraits(engine, start)]:
        material.samples += [sample.vector for sample in varied(samples, SAMPLES_PER_CLIP)]
    else:
        material.refusals[str(path)] = "its start has no usable face; add a photo"
    return rest


def _try_clip(engine: Engine, material: Material, clip: Clip) -> None:
    portraits = _portraits(engine, islice(clip.pictures(1.0), LOOKS_A_CLIP))
    material.looks += [portrait.vector(engine) for portrait in portraits] or [None]
    material.clips.append(clip)


def _portraits(engine: Engine, pictures: Iterator[tuple[float, Picture]]) -> Iterator[Portrait]:
    for _, picture in pictures:
        try:
            yield find_portrait(engine, picture)
        except Refused:
            continue
