"""A conference system's log of whose microphone was on, as CSV or XLSX."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from seatwise.domain.errors import SeatwiseError
from seatwise.domain.names import name_key, search_text, text_key
from seatwise.enrolment import roster
from seatwise.enrolment.tables import Row, places_of, read_table
from seatwise.trainer.speech.cues import Cue

SPELLINGS = {
    "name": "speaker, speaker name, orateur, intervenant, spreker, sprecher, redner, deelnemer, "
    "teilnehmer",
    "start": "start, start time, starttime, begin, from, on, time, timestamp, debut, "
    "heure de debut, heure, de, begintijd, starttijd, van, tijd, beginn, anfang, startzeit, von, "
    "zeit, uhrzeit",
    "end": "end, end time, endtime, stop, to, off, fin, heure de fin, einde, eind, eindtijd, tot, "
    "ende, endzeit, bis",
    "duration": "duration, length, duree, duur, dauer",
    "state": "state, event, status, action, microphone, mic, etat, evenement, statut, micro, "
    "toestand, actie, microfoon, zustand, ereignis, aktion, mikrofon",
}
COLUMNS = {column: text.split(", ") for column, text in SPELLINGS.items()}
COLUMNS |= {
    part: [*COLUMNS.get(part, ()), *roster.COLUMNS[part]] for part in ("name", "first", "last")
}
TOTALS = ("", "total", "totaal", "gesamt", "summe")
UNITS_S = {r"ms|milli\w+": 0.001, r"min|minute\w*": 60, r"h|hours?|heures?|uur|stunden?": 3600}
"""A heading may give the unit of plain numbers, as in `Duration (min)`."""
TIME = re.compile(
    r"(?P<date>\d.*?\d{2}[T ,]+(?=\d+:))?"
    r"(?P<parts>\d{1,12}(?::\d\d?){0,2})(?P<fraction>[.,]\d{1,20})?"
    r"\s*(?:(?P<half>[ap])\.?m\.?|s|Z|[+-]\d\d:?\d\d)?",
    re.I,
)
MICROPHONE = r"(?:(?:mic|mic[rk]\w*|mikro\w*|speaker|speech|speaking|turned|switched) )?"
ON = re.compile(
    MICROPHONE + r"(?:on|start(?:ed)?|open(?:ed)?|active|1|true|aan|ein|an|actif|allume|ouvert)"
)
OFF = re.compile(
    MICROPHONE + r"(?:off|stop(?:ped)?|end(?:ed)?|closed?|inactive|0|false|uit|aus|inactif"
    r"|desactive|eteint|ferme)"
)
DAY_S = 86_400


def parse_microphones(
    content: bytes, source: str, encoding: str = "utf-8-sig", starts_at: str | None = None
) -> list[Cue]:
    """`starts_at` is the time, as the log writes it, of the video's first frame."""
    rows = read_table(content, partial(places_of, COLUMNS), ("name", "start"), source, encoding)
    clock = _Clock(source, starts_at)
    columns = rows[0].cells.keys() if rows else {"end"}
    rows = [row for row in rows if text_key(roster.full_name(row.cells)).strip(":") not in TOTALS]
    if not columns & {"end", "duration", "state"}:
        raise SeatwiseError(f"{source} needs a column 'end', 'duration' or 'state' (on or off)")
    if columns & {"end", "duration"}:
        cues = [_turn(row, clock) for row in rows]
    else:
        cues = list(_switches(rows, clock))
    if cues and all(0 < cue.start_s < 1 and cue.end_s - cue.start_s < 0.5 for cue in cues):
        raise SeatwiseError(f"{source} seems to give times as parts of a day; format them as times")
    return cues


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
        unit_s = 1 if ":" in cell else _unit_s(row, column)
        if column == "duration":
            return _seconds(match, time_of_day=False) * unit_s
        if self._zero_s is None:
            if match["date"] or match["half"]:
                fix = "say with --starts-at at what time the video starts"
                raise self.fault(row, f"'{cell}' is a time of day; {fix}")
            return _seconds(match, time_of_day=False) * unit_s
        if self._of_day and ":" not in cell:
            raise self.fault(row, f"'{cell}' is no time of day like --starts-at; write 09:30:00")
        # The date is ignored, and the nearer way round midnight is the right one.
        since_s = _seconds(match, time_of_day=True) * unit_s - self._zero_s
        return (since_s + DAY_S / 2) % DAY_S - DAY_S / 2


def _unit_s(row: Row, column: str) -> float:
    heading = next(text_key(typed) for typed, columns in row.headings if column in columns)
    units = (
        size_s for words, size_s in UNITS_S.items() if re.search(rf"[(\[]({words})\W", heading)
    )
    return next(units, 1)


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
    return Cue(start_s, end_s, roster.full_name(row.cells))


def _switches(rows: Sequence[Row], clock: _Clock) -> Iterator[Cue]:
    """A microphone that is never switched off stays on."""
    on: dict[str, Cue] = {}
    timed = [(clock.read(row, "start"), row) for row in rows]
    for time_s, row in sorted(timed, key=lambda pair: pair[0]):
        name, state = roster.full_name(row.cells), search_text(row.cells["state"])
        if ON.fullmatch(state):
            on.setdefault(name_key(name), Cue(time_s, time_s + DAY_S, name))
        elif not OFF.fullmatch(state):
            raise clock.fault(row, f"the state '{row.cells['state']}' is neither on nor off")
        elif cue := on.pop(name_key(name), None):
            yield Cue(cue.start_s, time_s, cue.speaker)
    yield from on.values()
