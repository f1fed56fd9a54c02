"""Reads whichever kind of file says who speaks when."""

from dataclasses import dataclass
from pathlib import Path

from seatwise.domain.errors import SeatwiseError
from seatwise.enrolment.tables import WrongEncoding, read_text
from seatwise.trainer.speech.cues import Cue
from seatwise.trainer.speech.microphones import parse_microphones
from seatwise.trainer.speech.subtitles import name_from_transcript, parse_subtitles


@dataclass(frozen=True, slots=True)
class SpeechFiles:
    """The files that say who speaks when in one video."""

    subtitles: Path
    """Or a microphone log."""
    transcript: Path | None = None
    starts_at: str | None = None
    encoding: str = "utf-8-sig"


def read_cues(files: SpeechFiles) -> list[Cue]:
    """At least one of them has a speaker."""
    path, text = files.subtitles, _text(files.subtitles, files.encoding)
    if path.suffix.lower() in (".csv", ".tsv"):
        cues = parse_microphones(text, str(path), files.starts_at)
    elif files.starts_at:
        raise SeatwiseError(f"--starts-at is for a microphone log, which {path} is not")
    else:
        cues = parse_subtitles(text, str(path))
    if files.transcript:
        transcript = _text(files.transcript, files.encoding)
        cues = name_from_transcript(cues, transcript, str(files.transcript))
    if not any(cue.speaker for cue in cues):
        raise SeatwiseError(
            f"{path} names no speaker. The trainer needs subtitles with names ('NAME: text', "
            "'[Name] text', WebVTT voice tags or ASS names), a transcript with names beside "
            "them (--transcript FILE), or a microphone log as CSV"
        )
    return cues


def _text(path: Path, encoding: str) -> str:
    try:
        return read_text(path, encoding)
    except WrongEncoding as error:
        raise SeatwiseError(f"{error}, or give its own, such as --encoding cp1252") from None
