"""Reads whichever kind of file says who speaks when."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from seatwise.domain.errors import SeatwiseError
from seatwise.enrolment.tables import WrongEncoding, decode, read_content
from seatwise.trainer.speech.cues import Cue
from seatwise.trainer.speech.microphones import parse_microphones
from seatwise.trainer.speech.subtitles import name_from_transcript, parse_subtitles

LOG_SUFFIXES = (".csv", ".tsv", ".xlsx")


@dataclass(frozen=True, slots=True)
class TextFile:
    """A file that has been read, with its name for messages."""

    name: str
    content: bytes

    @classmethod
    def at(cls, path: Path) -> TextFile:
        return cls(str(path), read_content(path))


@dataclass(frozen=True, slots=True)
class SpeechFiles:
    """The files that say who speaks when in one video."""

    subtitles: TextFile
    """Or a microphone log."""
    transcript: TextFile | None = None
    starts_at: str | None = None
    encoding: str = "utf-8-sig"


def read_cues(files: SpeechFiles, note: Callable[[str], object] = lambda _: None) -> list[Cue]:
    """At least one of them has a speaker. `note` is told of all that will not be used."""
    name = files.subtitles.name
    if name.lower().endswith(LOG_SUFFIXES):
        content = files.subtitles.content
        cues = parse_microphones(content, name, files.encoding, files.starts_at, note)
    elif files.starts_at:
        raise SeatwiseError(f"A start time (--starts-at) is for a microphone log, and not {name}")
    else:
        cues = parse_subtitles(_text(files.subtitles, files.encoding), name, note)
    if files.transcript:
        transcript = _text(files.transcript, files.encoding)
        cues = name_from_transcript(cues, transcript, files.transcript.name)
    if not any(cue.speaker for cue in cues):
        raise SeatwiseError(
            f"{name} names no speaker. The trainer needs subtitles with names ('NAME: text', "
            "'[Name] text', WebVTT voice tags or ASS names), a transcript with names beside "
            "them (--transcript FILE), or a microphone log as CSV"
        )
    if nameless := sum(cue.speaker is None for cue in cues):
        note(f"{name}: lines not used, since it is unclear who speaks: {nameless} of {len(cues)}.")
    return cues


def _text(file: TextFile, encoding: str) -> str:
    try:
        return decode(file.content, file.name, encoding)
    except WrongEncoding as error:
        raise SeatwiseError(f"{error}, or name its own (--encoding), such as cp1252") from None
