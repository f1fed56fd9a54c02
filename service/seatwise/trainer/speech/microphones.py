"""A conference system's log of whose microphone was on, as CSV."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from seatwise.domain.errors import SeatwiseError
from seatwise.domain.names import name_key, text_key
from seatwise.enrolment.tables import Row, parse_table, places_of
from seatwise.trainer.speech.cues import Cue

COLUMNS = {
    "name": ("name", "speaker", "speaker name", "delegate", "participant", "person"),
    "start": ("start", "start time", "starttime", "begin", "from", "on", "time", "timestamp"),
    "end": ("end", "end time", "endtime", "stop", "to", "off"),
    "duration": ("duration", "length"),
    "state": ("state", "event", "status", "action", "microphone", "mic"),
}
TIME = re.compile(
    r"(?P<date>\d.*?\d{2}[T ,]+(?=\d+:))?"
    r"(?P<parts>\d{1,12}(?::\d\d?){0,2})(?P<fraction>[.,]\d{1,20})?"
    r"\s*(?:(?P<half>[ap])\.?m\.?|s|Z|[+-]\d\d:?\d\d)?",
    re.I,
)
ON = re.compile(r"(?:\w+ )?(?:on|start(?:ed)?|open(?:ed)?|active|1|true)")
OFF = re.compile(r"(?:\w+ )?(?:off|stop(?:ped)?|end(?:ed)?|closed?|inactive|0|false)")
DAY_S = 86_400


def parse_microphones(text: str, source: str, starts_at: str | None = None) -> list[Cue]:
    """`starts_at` is the time, as the log writes it, of the video's first frame."""
    rows = parse_table(text, partial(places_of, COLUMNS), ("name", "start"), source)
    clock = _Clock(source, starts_at)
    columns = rows[0].cells.keys() if rows else {"end"}
    rows = [row for row in rows if text_key(row.cells["name"]).strip(":") not in ("", "total")]
    if columns & {"end", "duration"}:
        return [_turn(row, clock) for row in rows]
    if "state" in columns:
        return list(_switches(rows, clock))
    raise SeatwiseError(f"{source} needs a column 'end', 'duration' or 'state' (on or off)")


class _Clock:
    """Turns the times in a microphone log into seconds of the video."""

    def __init__(self, source: str, starts_at: str | None) -> None:
        self._source = source
        self._zero_s = None
        self._of_day = ":" in (starts_at or "")
        if starts_at is not None:
            if not (match := TIME.fullmatch(starts_at.strip())):
                raise SeatwiseError(f"--starts-at {starts_at} is not a time such as 09:30:00")
            self._zero_s = _seconds(match, time_of_day=True)

    def fault(self, row: Row, message: str) -> SeatwiseError:
        return SeatwiseError(f"{self._source}, line {row.line}: {message}")

    def read(self, row: Row, column: str) -> float:
        cell = row.cells[column]
        if not (match := TIME.fullmatch(cell)):
            raise self.fault(row, f"the {column} '{cell}' is not a time; write 75.5 or 00:01:15.5")
        if column == "duration":
            return _seconds(match, time_of_day=False)
        if self._zero_s is None:
            if match["date"] or match["half"]:
                fix = "say with --starts-at at what time the video starts"
                raise self.fault(row, f"'{cell}' is a time of day; {fix}")
            return _seconds(match, time_of_day=False)
        if self._of_day and ":" not in cell:
            raise self.fault(row, f"'{cell}' is no time of day like --starts-at; write 09:30:00")
        # The date is ignored, and the nearer way round midnight is the right one.
        return (_seconds(match, time_of_day=True) - self._zero_s + DAY_S / 2) % DAY_S - DAY_S / 2


def _seconds(match: re.Match[str], time_of_day: bool) -> float:
    """Two parts are minutes and seconds, but in a time of day hours and minutes."""
    parts = [int(part) for part in match["parts"].split(":")]
    if time_of_day and len(parts) == 2 and not match["fraction"]:
        parts.append(0)
    if match["half"]:
        parts[0] = parts[0] % 12 + 12 * (match["half"].lower() == "p")
    fraction = float((match["fraction"] or "0").replace(",", "."))
    return float(sum(part * 60**place for place, part in enumerate(reversed(parts)))) + fraction


def _turn(row: Row, clock: _Clock) -> Cue:
    start_s = clock.read(row, "start")
    end_s = clock.read(row, "end") if "end" in row.cells else start_s + clock.read(row, "duration")
    if end_s < start_s:
        raise clock.fault(row, "the end is before the start")
    return Cue(start_s, end_s, row.cells["name"])


def _switches(rows: Sequence[Row], clock: _Clock) -> Iterator[Cue]:
    """A microphone that is never switched off stays on."""
    on: dict[str, Cue] = {}
    timed = [(clock.read(row, "start"), row) for row in rows]
    for time_s, row in sorted(timed, key=lambda pair: pair[0]):
        name, state = row.cells["name"], text_key(row.cells["state"].replace("_", " "))
        if ON.fullmatch(state):
            on.setdefault(name_key(name), Cue(time_s, time_s + DAY_S, name))
        elif not OFF.fullmatch(state):
            raise clock.fault(row, f"the state '{row.cells['state']}' is neither on nor off")
        elif cue := on.pop(name_key(name), None):
            yield Cue(cue.start_s, time_s, cue.speaker)
    yield from on.values()
