"""Gives plain subtitles the names of a transcript, which has names but no times."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from seatwise.domain.errors import SeatwiseError
from seatwise.domain.people import name_key
from seatwise.trainer.speech.cues import Cue
from seatwise.trainer.speech.labels import parse_lines, spoken

WORD = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u4e00-\u9fff]|\w+")
"""Scripts without spaces are compared sign by sign."""
HEADING = re.compile(r"(?!(?:INT|EXT)\b)[^\W\d_][^:!?]{0,39}(?<![.,])")
MIN_SHARE = 0.4
"""Of a cue's words, the share that must match one speaker's."""
MIN_MATCHED = 0.25
"""Of all words in the subtitles. Unrelated texts match far fewer in order."""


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
    return WORD.findall(re.sub("['\u2019]", "", name_key(text)))
