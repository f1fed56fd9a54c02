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

TIME = r"(-)?(?:(\d{1,4}):)?(\d\d?):(\d\d?)(?:[.,:](\d{1,9}))?"
TIMING = re.compile(rf"\s*{TIME}\s*(?P<arrow>[^\w\s:][^\w:]{{0,5}}?)\s*{TIME}(?:\s.*)?")
LIKE_A_TIMING = re.compile(r"\s*\S*\d ?: ?\d\S*[\d ,.:]*-->")
COMMENT = re.compile(r"^(?:NOTE|STYLE|REGION)(?:\s|$)")
MARKUP = re.compile(r"</?[a-zA-Z][^<>]*>|<[\d:.]+>|\{[^{}]*\}|[\u200e\u200f\u202a-\u202e]")
"""Tags, and the marks that set the direction of writing."""
LINE_BREAK = re.compile(r"\n|\\[Nn]|<br\s*/?>")
WEBEX_ID = re.compile(r'\d+ "(.+)"(?: \(\d+\))?')
ROLLING_SHARE = 0.25
"""Rolling captions repeat a row in every second subtitle, or more. Speech seldom does."""

TimeParts = Sequence[str | None]
"""The groups of `TIME`: a sign, hours, minutes, seconds and a fraction."""


@dataclass(frozen=True, slots=True)
class Subtitle:
    """One piece of text, with the time in which it is shown."""

    start_s: float
    end_s: float
    rows: Sequence[str]
    """With their markup."""
    name: str = ""
    identifier: str = ""


def plain(row: str) -> str:
    return " ".join(html.unescape(MARKUP.sub("", row)).replace(r"\h", " ").split())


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
        Subtitle(one.start / 1000, one.end / 1000, LINE_BREAK.split(one.text), one.name.strip())
        for one in events
    ]


def _blocks(lines: Sequence[str], source: str) -> list[Subtitle]:
    timings = {}
    for at, line in enumerate(lines):
        if times := _times(line):
            timings[at] = times
        elif LIKE_A_TIMING.match(line[:100]):
            raise SeatwiseError(
                f"{source}, line {at + 1}: these times cannot be read; write them as "
                "00:01:15.500 --> 00:01:18.000"
            )
    # Teams pads no number, so there 0:0:3.40 is 3.040 s.
    numbers = [part or "" for pair in timings.values() for time in pair for part in time[1:4]]
    unpadded = "0" in numbers and not any(re.fullmatch(r"0\d", part) for part in numbers)
    starts = [_block_start(lines, *pair) for pair in zip([None, *timings], timings, strict=False)]
    subtitles = []
    for (at, times), start, end in zip(timings.items(), starts, [*starts[1:], None], strict=False):
        start_s, end_s = (_seconds(time, unpadded) for time in times)
        identifier = " ".join(lines[start:at]).strip()
        name = webex[1] if (webex := WEBEX_ID.fullmatch(identifier)) else ""
        subtitles.append(Subtitle(start_s, end_s, _rows(lines[at + 1 : end]), name, identifier))
    return subtitles


def _times(line: str) -> tuple[TimeParts, TimeParts] | None:
    """Without a proper arrow, only exact times count, since "9:30 - 10:00" may be speech."""
    if timing := TIMING.fullmatch(line):
        start, end = timing.groups()[:5], timing.groups()[6:]
        if ">" in timing["arrow"] or (start[4] and end[4]):
            return start, end
    return None


def _block_start(lines: Sequence[str], previous_at: int | None, timing_at: int) -> int:
    """The line of a subtitle's number or identifier or, without one, that of its times."""
    first = 0 if previous_at is None else previous_at + 1
    filled = [at for at in range(first, timing_at) if lines[at].strip()]
    if not filled:
        return timing_at
    last, text = filled[-1], lines[filled[-1]].strip()
    is_only_text = previous_at is not None and filled == [last]
    if WEBEX_ID.fullmatch(text) or (text.isdecimal() and not (is_only_text and last == first)):
        return last
    stands_apart = last == timing_at - 1 and last > 0 and not lines[last - 1].strip()
    return last if stands_apart and not is_only_text else timing_at


def _seconds(parts: TimeParts, unpadded: bool) -> float:
    hours, minutes, seconds = (int(part or 0) for part in parts[1:4])
    fraction = (parts[4] or "0").zfill(3 * unpadded)
    time_s = 3600 * hours + 60 * minutes + seconds + float(f"0.{fraction}")
    return -time_s if parts[0] else time_s


def _rows(lines: Sequence[str]) -> list[str]:
    paragraphs = re.split(r"\n{2,}", "\n".join(lines))
    spoken = (one for at, one in enumerate(paragraphs) if not (at and COMMENT.match(one)))
    return [row for paragraph in spoken for row in LINE_BREAK.split(paragraph) if row.strip()]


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
