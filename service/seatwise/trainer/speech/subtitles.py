"""Reads SRT, WebVTT and ASS subtitles, and takes missing names from a transcript."""

import html
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import islice

import pysubs2

from seatwise.domain.errors import SeatwiseError
from seatwise.domain.names import text_key
from seatwise.trainer.speech.cues import Cue
from seatwise.trainer.speech.labels import LabelledLine, parse_lines, speaker, spoken

VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s+([^>]+)>")
MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>|<[\d:.]+>|\{[^{}]*\}")
NEXT_SPEAKER = re.compile(r"\\[Nn]|(?=<v[\s.])|(?<=[.!?])\s+(?=- ?[A-Z\[])")
MAX_PAUSE_S = 1.5
"""A sentence goes on into the next cue only across a pause shorter than this."""
WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]|\w+")
"""Scripts without spaces are compared sign by sign."""
HEADING = re.compile(r"(?!(?:INT|EXT)\b)[^\W\d_][^:!?]{0,39}(?<![.,])")
MIN_SHARE = 0.4
"""Of a cue's words, the share that must match one speaker's."""
MIN_MATCHED = 0.25
"""Of all words in the subtitles. Unrelated texts match far fewer in order."""


def parse_subtitles(text: str, source: str) -> list[Cue]:
    """A cue for each turn. Turns that share a subtitle share its time by their lengths."""
    events = _events(text, source)
    rows = [_rows(event) for event in events]
    plain = [html.unescape(MARKUP.sub("", row)).replace(r"\h", " ") for own in rows for row in own]
    tagged = any(VOICE.search(event.text) or event.name.strip() for event in events)
    # Where the format itself names speakers, a colon in the text is only a colon.
    lines = iter(map(LabelledLine, plain) if tagged else parse_lines(plain, len(events)))

    cues: list[Cue] = []
    for event, own in zip(events, rows, strict=True):
        turns = _turns(event, own, list(islice(lines, len(own))))
        for turn, cue in zip(turns, _share_time(event, turns), strict=True):
            if cues and not turn.starts_turn and _goes_on(cues[-1], cue):
                cue = replace(cue, speaker=cues[-1].speaker)
            cues.append(cue)
    return cues


def _events(text: str, source: str) -> list[pysubs2.SSAEvent]:
    try:
        events = pysubs2.SSAFile.from_string(text, keep_html_tags=True).get_text_events()
    except (pysubs2.Pysubs2Error, ValueError, LookupError) as error:
        raise SeatwiseError(
            f"{source} is not an SRT, WebVTT or ASS file. A microphone log must end in .csv, "
            "and a transcript without times goes to --transcript"
        ) from error
    return sorted((event for event in events if event.end > event.start), key=lambda e: e.start)


def _rows(event: pysubs2.SSAEvent) -> list[str]:
    # After an empty line come WebVTT's notes and the next cue's id, which pysubs2 leaves in.
    text = re.split(r"\\N\s*\\N", event.text)[0]
    return [row for row in NEXT_SPEAKER.split(text) if row.strip()]


def _turns(
    event: pysubs2.SSAEvent, rows: Sequence[str], lines: Sequence[LabelledLine]
) -> list[LabelledLine]:
    turns = [LabelledLine("", speaker(event.name), bool(event.name.strip()))]
    for row, line in zip(rows, lines, strict=True):
        if voice := VOICE.search(row):
            line = LabelledLine(line.text, speaker(html.unescape(voice[1])), True)
        if line.starts_turn:
            turns.append(line)
        else:
            turns[-1] = replace(turns[-1], text=f"{turns[-1].text} {line.text}")
    return [replace(turn, text=words) for turn in turns if (words := spoken(turn.text))]


def _share_time(event: pysubs2.SSAEvent, turns: Sequence[LabelledLine]) -> Iterator[Cue]:
    letters, done = sum(len(turn.text) for turn in turns), 0
    for turn in turns:
        start_s, end_s = (
            (event.start + event.duration * at / letters) / 1000
            for at in (done, done + len(turn.text))
        )
        yield Cue(start_s, end_s, turn.speaker, turn.text)
        done += len(turn.text)


def _goes_on(before: Cue, cue: Cue) -> bool:
    unfinished = before.text.endswith(("...", "…")) or before.text[-1] not in '.!?"'
    midway = cue.text[0].islower() or cue.text.startswith(("...", "…"))
    return unfinished and midway and cue.start_s - before.end_s < MAX_PAUSE_S


def name_from_transcript(cues: Sequence[Cue], transcript: str, source: str) -> list[Cue]:
    """Match the two texts word by word, and give each cue the speaker of its words."""
    said = _speakers_words(transcript)
    if not any(speaker for speaker, _ in said):
        raise SeatwiseError(f"{source} names no speaker; start each turn with 'NAME: '")
    shown = [(index, word) for index, cue in enumerate(cues) for word in _words(cue.text)]

    votes: list[Counter[str | None]] = [Counter() for _ in cues]
    matcher = SequenceMatcher(None, [word for _, word in shown], [word for _, word in said])
    for in_shown, in_said, length in matcher.get_matching_blocks():
        for step in range(length):
            votes[shown[in_shown + step][0]][said[in_said + step][0]] += 1
    if sum(vote.total() for vote in votes) < MIN_MATCHED * min(len(shown), len(said)):
        raise SeatwiseError(
            f"{source} has few words in common with the subtitles; "
            "give the transcript of this recording, in the subtitles' language"
        )

    named = []
    for cue, vote in zip(cues, votes, strict=True):
        speaker, count = vote.most_common(1)[0] if vote else (None, 0)
        clear = count >= MIN_SHARE * len(_words(cue.text)) and count >= 0.7 * vote.total()
        named.append(replace(cue, speaker=speaker) if clear and not cue.speaker else cue)
    return named


def _speakers_words(transcript: str) -> list[tuple[str | None, str]]:
    rows = [row.strip() for row in transcript.splitlines() if row.strip()]
    # A screenplay puts the name in capitals on a line of its own.
    rows = [f"{row}:" if HEADING.fullmatch(row) and row.isupper() else row for row in rows]
    paragraphs = len(re.findall(r"\n\s*\n", transcript.strip())) + 1
    words: list[tuple[str | None, str]] = []
    speaker = None
    for line in parse_lines(rows, paragraphs if paragraphs > len(rows) / 20 else len(rows)):
        speaker = line.speaker if line.starts_turn else speaker
        words += [(speaker, word) for word in _words(spoken(line.text))]
    return words


def _words(text: str) -> list[str]:
    return WORD.findall(re.sub("['\u2019]", "", text_key(text)))
