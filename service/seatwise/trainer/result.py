"""What a run found."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from seatwise.trainer.naming.footage import NAMED
from seatwise.trainer.speech.cues import Cue
from seatwise.trainer.speech.placeholders import placeholders_among
from seatwise.trainer.tracking.tracks import SegmentStore, VideoTrack


@dataclass(frozen=True, slots=True, eq=False)
class Video:
    """One recording after tracking."""

    path: Path
    store: SegmentStore
    cues: Sequence[Cue]
    tracks: Sequence[VideoTrack]
    glimpses: Sequence[VideoTrack]
    """Faces that were detected only once: not reported, but blurred."""

    @property
    def heard(self) -> list[Cue]:
        """The cues, cut to the length of the video."""
        length_s = self.store.seconds
        inside = (cue for cue in self.cues if cue.end_s > 0 and cue.start_s < length_s)
        return [replace(c, start_s=max(c.start_s, 0), end_s=min(c.end_s, length_s)) for c in inside]


@dataclass(frozen=True, slots=True, eq=False)
class NamedTrack:
    """A face track, with the name that it was given."""

    video: Video
    track: VideoTrack
    guess: str | None
    """The likeliest name, however unlikely."""
    probability: float
    person: int
    """Shared by the tracks that surely show one person. Negative for any other."""

    @property
    def name(self) -> str | None:
        return self.guess if self.probability >= NAMED else None

    def best_crop(self) -> bytes:
        return self.video.store.crop(int(self.track.crop_ids[self.track.crop_weights.argmax()]))


@dataclass(frozen=True, slots=True)
class Result:
    """Everything that one run of the trainer found."""

    videos: Sequence[Video]
    speakers: Sequence[str]
    tracks: Sequence[NamedTrack]
    notes: Sequence[str]
    """What the operator should know of the input."""
    offers: Mapping[str, Sequence[int]]
    """For each speaker without a track: the people who may be them, the likeliest first."""
    known: Sequence[str] = ()
    """The names that came from the gallery, and not from the speech."""

    @property
    def placeholders(self) -> set[str]:
        """The speakers who have only a label, such as "Speaker 2"."""
        return placeholders_among(self.speakers)

    def showing(self, person: int) -> list[NamedTrack]:
        return [named for named in self.tracks if named.person == person]

    def of(self, name: str | None) -> list[NamedTrack]:
        return [named for named in self.tracks if named.name == name]
