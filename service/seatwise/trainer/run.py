"""One run of the trainer: read the speech, track the faces, name the tracks."""

import sqlite3
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from seatwise.capture.clip import length_of
from seatwise.config.recognition import EngineName
from seatwise.domain.errors import Refused, SeatwiseError
from seatwise.trainer.naming.footage import Footage
from seatwise.trainer.naming.matching import offers
from seatwise.trainer.naming.models import ModelName, check_timing, name_tracks
from seatwise.trainer.naming.speakers import SpeakingTimes
from seatwise.trainer.naming.timing import Timing
from seatwise.trainer.result import NamedTrack, Result, Video
from seatwise.trainer.speech.cues import Cast, Cue
from seatwise.trainer.speech.reading import SpeechFiles, read_cues
from seatwise.trainer.tracking.tracker import VideoTracker, load_tracker
from seatwise.trainer.tracking.tracks import SegmentStore
from seatwise.trainer.tracking.video import store_name, track_video
from seatwise.vision.engine import Features

Progress = Callable[[Iterable[None], int, str], Iterable[None]]
"""Passes on steps, given their number and what they are for."""


@dataclass(frozen=True, slots=True)
class Recording:
    """A video, with the files that say who speaks in it."""

    video: Path
    speech: SpeechFiles | None
    """Without them, faces are gathered into people, and not named."""
    title: str | None = None
    """What messages call the video, if not by its path."""

    @property
    def name(self) -> str:
        return self.title or str(self.video)


@dataclass(frozen=True, slots=True)
class Method:
    """The choices for one run of the trainer."""

    engine: EngineName = "neural"
    model: ModelName | None = None
    """None: the one that measures better with the engine."""
    sync: bool = True
    """Check the cues' times against the picture, and correct them."""
    features: Features | None = None
    """A room's own, in place of the trainer's. With them, `classic` too tells people by PLDA."""
    workers: int | None = None
    """How many segments are tracked at once. None: one a core, up to a limit."""


@contextmanager
def trained(
    recordings: Sequence[Recording],
    out: Path | None,
    method: Method,
    progress: Progress = lambda steps, *_: steps,
) -> Iterator[Result]:
    """The result's crops can be read until the block ends. Every input is checked first.

    Without `out`, the work is kept in a file with no name, and cannot be resumed.
    """
    cast, notes = Cast(), list[str]()
    cues = [
        cast.unify(read_cues(one.speech, notes.append) if one.speech else []) for one in recordings
    ]
    lengths_s = [_length_s(*pair) for pair in zip(recordings, cues, strict=True)]
    if len({recording.video.resolve() for recording in recordings}) < len(recordings):
        raise SeatwiseError("A video is given twice; give each once")
    tracker = load_tracker(method.engine, method.features)
    if out:
        _make_private(out)

    with ExitStack() as stores:
        videos: list[Video] = []
        for recording, own_cues, length_s in zip(recordings, cues, lengths_s, strict=True):
            path = recording.video
            with _reading(recording):
                store = SegmentStore(out / "work" / store_name(path, tracker) if out else None)
                stores.callback(store.close)
                steps = track_video(path, tracker, store, method.workers)
                for _ in progress(steps, round(length_s or 0), f"Seconds of {path.name} tracked"):
                    pass
                video = _video(path, store, own_cues, tracker)
            notes += _faults(video, recording.name, length_s)
            if method.sync and recording.speech:
                video = _in_step(video, recording, cast.names, method.engine, notes)
            videos.append(video)
        yield _named(videos, cast.names, method, notes)


def _length_s(recording: Recording, cues: Sequence[Cue]) -> float | None:
    with _reading(recording):
        length_s = length_of(recording.video)
    if not (length_s and recording.speech):
        return length_s
    if not any(cue.speaker and cue.start_s < length_s and cue.end_s > 0 for cue in cues):
        raise SeatwiseError(
            f"No speech in {recording.speech.subtitles.name} falls in the {length_s:.0f} s of "
            f"{recording.name}. Check that they belong together; for a microphone log in times "
            "of day, say when the video starts (--starts-at)"
        )
    return length_s


def _video(path: Path, store: SegmentStore, cues: Sequence[Cue], tracker: VideoTracker) -> Video:
    found = tracker.tracks(store.pieces())
    tracks = [track for track in found if track.confirmed]
    return Video(path, store, cues, tracks, [track for track in found if not track.confirmed])


def _faults(video: Video, name: str, length_s: float | None) -> Iterator[str]:
    if length_s and video.store.seconds < length_s - max(1.0, 0.01 * length_s):
        yield (
            f"{name} is cut short or damaged: only its first {video.store.seconds:.0f} s "
            f"of {length_s:.0f} s have pictures, and those were used."
        )
    if outside := len(video.cues) - len(video.heard):
        yield f"Lines whose times are outside {name}: {outside} of {len(video.cues)}."
    if not video.tracks:
        yield f"No faces were found in {name}."


def _in_step(
    video: Video, recording: Recording, names: Sequence[str], engine: EngineName, notes: list[str]
) -> Video:
    assert recording.speech
    timing = check_timing(video.tracks, SpeakingTimes(video.cues, names), engine)
    if timing is None:
        raise SeatwiseError(
            f"Who speaks in {recording.speech.subtitles.name} does not fit whose mouth moves in "
            f"{recording.name}. Check that they belong together and start within a minute of each "
            "other, or pass --no-sync to use the times as they are"
        )
    if timing != Timing():
        notes.append(
            f"{recording.speech.subtitles.name} was out of step with the picture: its times were "
            + (f"multiplied by {timing.rate:.4f} and " if timing.rate != 1 else "")
            + f"moved by {timing.shift_s:+.1f} s."
        )
    return replace(video, cues=timing.apply(video.cues))


def _named(
    videos: Sequence[Video], names: Sequence[str], method: Method, notes: Sequence[str]
) -> Result:
    tracks = [(video, track) for video in videos for track in video.tracks]
    if not tracks:
        return Result(videos, names, [], notes, {})
    columns = names or [""]  # the models need a name, even one that has no lines
    footage = Footage.gather([(one.tracks, SpeakingTimes(one.cues, columns)) for one in videos])
    beliefs = name_tracks(footage, method.engine, method.model, method.features)
    named = [
        NamedTrack(*pair, names[name] if name >= 0 else None, float(probability), int(person))
        for pair, name, probability, person in zip(
            tracks, beliefs.names, beliefs.probabilities, beliefs.people, strict=True
        )
    ]
    offered = offers(footage.speech, beliefs.people, beliefs.sure_names)
    return Result(videos, names, named, notes, {names[n]: own for n, own in offered.items() if own})


@contextmanager
def _reading(recording: Recording) -> Iterator[None]:
    try:
        yield
    except Refused as reason:
        raise SeatwiseError(f"Cannot use {recording.name}: {reason}") from None
    except sqlite3.Error as error:
        raise SeatwiseError(
            f"Cannot keep the work on {recording.name} ({error}). If the disk has room and no "
            "other run has the same --out, delete the folder 'work' in it and run again"
        ) from error


def _make_private(out: Path) -> None:
    """For its owner alone, since it holds faces."""
    try:
        out.mkdir(0o700, parents=True, exist_ok=True)
        ours = (out / "work").is_dir() or not any(out.iterdir())
        if not ours and stat.S_IMODE(out.stat().st_mode) != 0o700:
            raise SeatwiseError(
                f"{out} holds other files and is not private; give --out a new folder"
            )
        out.chmod(0o700)
        (out / "work").mkdir(0o700, exist_ok=True)
    except OSError as error:
        raise SeatwiseError(
            f"Cannot write in {out}: {error.strerror}; try another --out"
        ) from error
