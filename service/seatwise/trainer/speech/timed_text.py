"""Splits a subtitle file into subtitles: times, rows of text, and a name if the format has one.

SRT and WebVTT are read here, because pysubs2 drops a subtitle whose times are written in another
way, and does not give the identifier in which some programs put the speaker.
"""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import pysubs2

from seatwise.domain.errors import SeatwiseError

TIME = r"(?:(\d{1,4}):)?(\d\d?):(\d\d?)(?:[.,:](\d{1,9}))?"
TIMING = re.compile(rf"\s*{TIME}\s*(?:[-\u2013\u2014]+ ?>|\u2192|,)\s*{TIME}(?:\s.*)?")
LIKE_A_TIMING = re.compile(r"\d:\d.*-->|-->\s*\d+:\d")
COMMENT = re.compile(r"^(?:NOTE|STYLE|REGION)(?:\s|$)")
MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>|<[\d:.]+>|\{[^{}]*\}")
WEBEX_ID = re.compile(r'\d+ "(.+)"(?: \(\d+\))?')
ROLLING_SHARE = 0.25
"""Rolling captions repeat a row in every second subtitle, or more. Speech seldom does."""


@dataclass(frozen=True, slots=True)
class Subtitle:
    """One piece of text, with the time in which it is shown."""

    start_s: float
    end_s: float
    rows: Sequence[str]
    """With their markup."""
    name: str = ""


def plain(row: str) -> str:
    return html.unescape(MARKUP.sub("", row)).replace(r"\h", " ").strip()


def subtitles_in(text: str, source: str) -> list[Subtitle]:
    """All of them, in order of time. Each row of rolling captions is given once."""
    is_other_format = "[Script Info]" in text or "[Events]" in text or "ns/ttml" in text
    subtitles = [] if is_other_format else _blocks(text.splitlines(), source)
    return _unrolled(sorted(subtitles or _events(text, source), key=lambda one: one.start_s))


def _events(text: str, source: str) -> list[Subtitle]:
    try:
        events = pysubs2.SSAFile.from_string(text, keep_html_tags=True).get_text_events()
    except (pysubs2.Pysubs2Error, ValueError, LookupError, SyntaxError) as error:
        raise SeatwiseError(
            f"{source} is not an SRT, WebVTT or ASS file. A microphone log must end in .csv or "
            ".xlsx, and a transcript without times goes to --transcript"
        ) from error
    return [
        Subtitle(one.start / 1000, one.end / 1000, re.split(r"\\[Nn]", one.text), one.name.strip())
        for one in events
    ]


def _blocks(lines: Sequence[str], source: str) -> list[Subtitle]:
    timings = {}
    for at, line in enumerate(lines):
        if timing := TIMING.fullmatch(line):
            timings[at] = timing.groups()
        elif LIKE_A_TIMING.search(line[:100]):
            raise SeatwiseError(
                f"{source}, line {at + 1}: these times cannot be read; write them as "
                "00:01:15.500 --> 00:01:18.000"
            )
    # Teams pads no number, so there 0:0:3.40 is 3.040 s.
    unpadded = any(len(parts[2]) == 1 for parts in timings.values())
    ids = {at: _identifier_line(lines, at) for at in timings}
    ends = [*(ids[at] for at in list(timings)[1:]), len(lines)]
    names = _names([" ".join(lines[ids[at] : at]).strip() for at in timings])
    return [
        Subtitle(
            _seconds(parts[:4], unpadded),
            _seconds(parts[4:], unpadded),
            _rows(lines[at + 1 : end]),
            name,
        )
        for (at, parts), end, name in zip(timings.items(), ends, names, strict=False)
    ]


def _identifier_line(lines: Sequence[str], timing_at: int) -> int:
    """Where the block starts: at its number or identifier, or without one at its times."""
    before = timing_at - 1 - (timing_at > 1 and not lines[timing_at - 1].strip())
    if (
        before >= 0
        and lines[before].strip().isdecimal()
        and not TIMING.fullmatch(lines[before - 1])
    ):
        return before
    alone = timing_at > 1 and lines[timing_at - 1].strip() and not lines[timing_at - 2].strip()
    return timing_at - bool(alone)


def _names(identifiers: Sequence[str]) -> list[str]:
    """WebVTT wants each identifier to be unique, so words that keep coming back are speakers."""
    if any(quoted := [WEBEX_ID.fullmatch(one) for one in identifiers]):
        return [match[1] if match else "" for match in quoted]
    worded = [one if any(map(str.isalpha, one)) else "" for one in identifiers]
    used = list(filter(None, worded))
    return worded if len(set(used)) <= 0.8 * len(used) else [""] * len(worded)


def _seconds(parts: Sequence[str | None], unpadded: bool) -> float:
    hours, minutes, seconds = (int(part or 0) for part in parts[:3])
    fraction = (parts[3] or "0").zfill(3 * unpadded)
    return 3600 * hours + 60 * minutes + seconds + float(f"0.{fraction}")


def _rows(lines: Sequence[str]) -> list[str]:
    paragraphs = re.split(r"\n{2,}", "\n".join(lines))
    spoken = (one for at, one in enumerate(paragraphs) if not (at and COMMENT.match(one)))
    return [row for paragraph in spoken for row in paragraph.split("\n") if row.strip()]


def _unrolled(subtitles: list[Subtitle]) -> list[Subtitle]:
    texts = [[plain(row) for row in one.rows] for one in subtitles]
    repeats = [0, *(_repeated_rows(*pair) for pair in pairwise(texts))]
    rolls = sum(0 < count < len(rows) for count, rows in zip(repeats, texts, strict=False))
    if not rolls or rolls < ROLLING_SHARE * len(subtitles):
        return subtitles
    return [replace(one, rows=one.rows[n:]) for one, n in zip(subtitles, repeats, strict=True)]


def _repeated_rows(before: Sequence[str], rows: Sequence[str]) -> int:
    return next(
        (count for count in (3, 2, 1) if before[-count:] == rows[:count] and len(rows) >= count), 0
    )
