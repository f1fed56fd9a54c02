"""Finds who speaks in subtitles, and takes missing names from a transcript."""

import html
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import islice

from seatwise.domain.errors import SeatwiseError
from seatwise.domain.names import text_key
from seatwise.trainer.speech.cues import Cue
from seatwise.trainer.speech.labels import (
    LabelledLine,
    is_like_a_name,
    parse_lines,
    speaker,
    spoken,
)
from seatwise.trainer.speech.timed_text import Subtitle, plain, subtitles_in

VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s+([^>]+)>")
NEXT_SPEAKER = re.compile(
    r"(?=<v[\s.])|(?<=\s)(?=>>|&gt;&gt;)"
    r"|(?<=[.!?])(?<!\b[A-Z]{2}\.)(?<!\b[A-Z]\.)(?<!\bMRS\.)(?<!\bPROF\.)"
    r"\s+(?=- ?[A-Z\[]|[A-Z][A-Z' -]{1,30}:\s)"
)
"""Where a row may go on with another speaker. A title such as "DR." ends no sentence."""
MAX_PAUSE_S = 1.5
"""A sentence goes on into the next cue only across a pause shorter than this."""
MAX_MARKED_PAUSE_S = 10
"""The same in a file that marks every change of speaker, or after a name that stands alone."""
MAX_DISTINCT_NAMES = 0.8
"""As a share of a file's identifiers. With more, they only tell its subtitles apart."""
WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]|\w+")
"""Scripts without spaces are compared sign by sign."""
HEADING = re.compile(r"(?!(?:INT|EXT)\b)[^\W\d_][^:!?]{0,39}(?<![.,])")
MIN_SHARE = 0.4
"""Of a cue's words, the share that must match one speaker's."""
MIN_MATCHED = 0.25
"""Of all words in the subtitles. Unrelated texts match far fewer in order."""


def parse_subtitles(
    text: str, source: str, note: Callable[[str], object] = lambda _: None
) -> list[Cue]:
    """A cue for each turn. Turns that share a subtitle share its time by their lengths.

    `note` is told of subtitles that cannot be used.
    """
    found = subtitles_in(text, source)
    subtitles = [one for one in found if one.end_s > one.start_s]
    if timeless := sum(bool(one.rows) for one in found if one.end_s <= one.start_s):
        note(f"{source}: subtitles left out, since they do not end after they start: {timeless}.")
    rows = [[part for row in one.rows for part in _split(row)] for one in subtitles]
    texts = [plain(row) for own in rows for row in own]
    lines = parse_lines(texts, sum(map(bool, rows)))
    if sum(bool(line.speaker) for line in lines) < len(subtitles) / 2:
        subtitles = _named_by_identifiers(subtitles)
    if any(one.name or any(map(VOICE.search, one.rows)) for one in subtitles):
        lines = list(map(LabelledLine, texts))  # the format names speakers, so a colon is a colon
    # Broadcast captions put this mark at every change of speaker.
    marks_turns = sum(text.startswith(">>") for text in texts) > 1

    cues: list[Cue] = []
    remaining = iter(lines)
    for subtitle, own in zip(subtitles, rows, strict=True):
        turns = _turns(subtitle, own, list(islice(remaining, len(own))))
        for turn, cue in zip(turns, _share_time(subtitle, turns), strict=True):
            if cues and not turn.starts_turn and _goes_on(cues[-1], cue, marks_turns):
                cue = replace(cue, speaker=cues[-1].speaker)
            cues.append(cue)
    return [cue for cue in cues if cue.text]


def _named_by_identifiers(subtitles: list[Subtitle]) -> list[Subtitle]:
    """WebVTT wants each identifier to be unique, so names that keep coming back are speakers."""
    names = [one.identifier if is_like_a_name(one.identifier) else "" for one in subtitles]
    used = list(filter(None, names))
    if len(set(used)) > MAX_DISTINCT_NAMES * len(used):
        return subtitles
    return [replace(one, name=one.name or name) for one, name in zip(subtitles, names, strict=True)]


def _split(row: str) -> list[str]:
    return [part for part in NEXT_SPEAKER.split(row) if part.strip()]


def _turns(
    subtitle: Subtitle, rows: Sequence[str], lines: Sequence[LabelledLine]
) -> list[LabelledLine]:
    turns = [LabelledLine("", speaker(subtitle.name), bool(subtitle.name))]
    for row, line in zip(rows, lines, strict=True):
        if voice := VOICE.search(row):
            line = LabelledLine(line.text, speaker(html.unescape(voice[1])), True)
        if line.starts_turn:
            turns.append(line)
        else:
            turns[-1] = replace(turns[-1], text=f"{turns[-1].text} {line.text}")
    # A turn without words still ends the one before.
    turns = [replace(turn, text=spoken(turn.text)) for turn in turns]
    return [turn for turn in turns if turn.text or turn.starts_turn]


def _share_time(subtitle: Subtitle, turns: Sequence[LabelledLine]) -> Iterator[Cue]:
    letters, done = sum(len(turn.text) for turn in turns) or 1, 0
    for turn in turns:
        start_s, end_s = (
            subtitle.start_s + (subtitle.end_s - subtitle.start_s) * at / letters
            for at in (done, done + len(turn.text))
        )
        yield Cue(start_s, end_s, turn.speaker, turn.text)
        done += len(turn.text)


def _goes_on(before: Cue, cue: Cue, marks_turns: bool) -> bool:
    if marks_turns or not before.text:
        return cue.start_s - before.end_s < MAX_MARKED_PAUSE_S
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
