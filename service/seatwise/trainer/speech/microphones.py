"""A conference system's log of whose microphone was on, as CSV or XLSX."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from statistics import median

from seatwise.domain.errors import SeatwiseError
from seatwise.domain.names import name_key, search_text, text_key
from seatwise.enrolment import roster
from seatwise.enrolment.tables import Row, places_of, read_table
from seatwise.trainer.speech.cues import Cue
from seatwise.trainer.speech.labels import speaker

SPELLINGS = {
    "name": "name, nom, naam, speaker name, speaker, orateur, intervenant, spreker, sprecher, "
    "redner, deelnemer, teilnehmer",
    "start": "start, start time, starttime, begin, from, on, time, timestamp, debut, "
    "heure de debut, heure, de, begintijd, starttijd, van, tijd, beginn, anfang, startzeit, von, "
    "zeit, uhrzeit",
    "end": "end, end time, endtime, stop, to, off, fin, heure de fin, einde, eind, eindtijd, tot, "
    "ende, endzeit, bis",
    "duration": "duration, length, duree, duur, dauer",
    "state": "state, event, status, action, etat, evenement, statut, toestand, actie, zustand, "
    "ereignis, aktion, microphone, mic, micro, microfoon, mikrofon",
    "date": "date, datum",
}
COLUMNS = {column: text.split(", ") for column, text in SPELLINGS.items()}
COLUMNS |= {
    part: [*COLUMNS.get(part, ()), *roster.COLUMNS[part]] for part in ("name", "first", "last")
}
TOTALS = ("total", "totaal", "gesamt", "summe")
UNITS_S = {
    r"ms|msecs?|milli\w+": 0.001,
    r"mins?|minute\w*": 60,
    r"h|hours?|heures?|uur|stunden?": 3600,
}
"""A heading may give the unit of plain numbers, as in `Duration (min)`."""
UNKNOWN_UNITS = re.compile(r"frames|min\.sec|(?<!:)\bhh?:mm(?!:)")
TIME = re.compile(
    r"(?P<date>\d.*?\d{2}[T ,]+(?=\d+:))?"
    r"(?P<parts>\d{1,12}(?::\d\d?){0,2})(?P<fraction>[.,]\d{1,20})?"
    r"\s*(?:(?P<half>[ap])\.?m\.?|s|Z|[+-]\d\d:?\d\d)?",
    re.I,
)
MICROPHONE = r"(?:(?:mic|mic[rk]\w*|mikro\w*|speaker|speech|speaking|turned|switched) )?"
ON = re.compile(
    MICROPHONE + r"(?:on|start(?:ed)?|open(?:ed)?|active|1|true|unmuted?|aan|ein|an|actif"
    r"|allume|ouvert)"
)
OFF = re.compile(
    MICROPHONE + r"(?:off|stop(?:ped)?|end(?:ed)?|closed?|inactive|0|false|uit|aus|inactif"
    r"|muted?|desactive|eteint|ferme)"
)
NOT_SPEECH = re.compile(r"request|wait|queue|demande|verzoek|wortmeldung")
THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
LONGEST_USUAL_TURN_S = 1800
DAY_S = 86_400


def parse_microphones(
    content: bytes,
    source: str,
    encoding: str = "utf-8-sig",
    starts_at: str | None = None,
    note: Callable[[str], object] = lambda _: None,
) -> list[Cue]:
    """`starts_at` is the time, as the log writes it, of the video's first frame."""
    found = read_table(content, partial(places_of, COLUMNS), ("name", "start"), source, encoding)
    columns = found[0].cells.keys() if found else {"end"}
    if not columns & {"end", "duration", "state"}:
        raise SeatwiseError(f"{source} needs a column 'end', 'duration' or 'state' (on or off)")
    found = [row for row in found if text_key(_name(row)).strip(":") not in TOTALS]
    rows = [row for row in found if _name(row) and not NOT_SPEECH.search(_state(row))]
    if len(rows) < len(found):
        note(f"{source}: rows left out, with no name or no speech: {len(found) - len(rows)}.")

    clock = _Clock(source, starts_at)
    switches = "end" not in columns and any(OFF.fullmatch(_state(row)) for row in rows)
    if switches or not columns & {"end", "duration"}:
        cues = list(_switches(rows, clock))
    else:
        cues = [_turn(row, clock) for row in rows]
        _check_scale(rows, cues, source)
    clock.check_one_day()
    return cues


def _name(row: Row) -> str:
    return " ".join(roster.full_name(row.cells).split())


def _state(row: Row) -> str:
    return search_text(row.cells.get("state"))


def _check_scale(rows: Sequence[Row], cues: Sequence[Cue], source: str) -> None:
    """Plain numbers are taken for seconds, unless they can hardly be."""
    lengths_s = [cue.end_s - cue.start_s for cue in cues] or [1.0]
    starts = [row.cells["start"] for row in rows]
    if max(lengths_s) < 0.5 and all(0 <= cue.start_s < 1 for cue in cues):
        raise SeatwiseError(f"{source} seems to give times as parts of a day; format them as times")
    if median(lengths_s) > LONGEST_USUAL_TURN_S and not any(":" in cell for cell in starts):
        raise SeatwiseError(f"{source} seems to give milliseconds; add (ms) to the times' headings")
    # 1,205 among numbers with fewer decimals may be 1205.
    unclear = [cell for cell in starts if THOUSANDS.fullmatch(cell)]
    in_order = all(one.start_s <= other.start_s for one, other in pairwise(cues))
    if unclear and not in_order and not all(re.search(r"[.,]\d{3}$", cell) for cell in starts):
        raise SeatwiseError(f"{source}: is {unclear[0]} a thousand? Write numbers without grouping")


class _Clock:
    """Turns the times in a microphone log into seconds of the video."""

    def __init__(self, source: str, starts_at: str | None) -> None:
        self._source = source
        self._zero_s = None
        self._by_date: dict[tuple[int, ...], list[float]] = defaultdict(list)
        """The times of day that came with each date, by its numbers in any order."""
        self._of_day = ":" in (starts_at or "")
        if starts_at is not None:
            if not (match := TIME.fullmatch(starts_at.strip())):
                raise SeatwiseError(f"--starts-at {starts_at} is not a time such as 09:30:00")
            self._zero_s = _seconds(match, time_of_day=True)

    def fault(self, row: Row, message: str) -> SeatwiseError:
        return SeatwiseError(f"{self._source}, line {row.line}: {message}")

    def check_one_day(self) -> None:
        """Dates are not read, so a second one is right only for a meeting that passes midnight."""
        spans = sorted((min(times), max(times)) for times in self._by_date.values())
        if len(spans) > 2 or (len(spans) == 2 and spans[1][0] - spans[0][1] < DAY_S / 2):
            raise SeatwiseError(f"{self._source} has several days; keep only the recording's rows")

    def read(self, row: Row, column: str) -> float:
        cell = row.cells[column]
        if not (match := TIME.fullmatch(cell)):
            raise self.fault(row, f"the {column} '{cell}' is not a time; write 75.5 or 00:01:15.5")
        heading = next(text_key(typed) for typed, uses in row.headings if column in uses)
        if unit := UNKNOWN_UNITS.search(heading):
            raise self.fault(row, f"times in {unit[0]} cannot be used; give seconds, or hh:mm:ss")
        unit_s = 1 if ":" in cell else _unit_s(heading)
        if column == "duration":
            return _seconds(match, time_of_day=False) * unit_s
        if self._zero_s is None:
            if match["date"] or match["half"]:
                fix = "say at what time the video starts (--starts-at)"
                raise self.fault(row, f"'{cell}' is a time of day; {fix}")
            return _seconds(match, time_of_day=False) * unit_s
        if self._of_day and ":" not in cell:
            raise self.fault(row, f"'{cell}' is no time of day like --starts-at; write 09:30:00")
        if numbers := re.findall(r"\d{1,4}", match["date"] or row.cells.get("date", "")):
            date = tuple(sorted(int(number) % 100 for number in numbers))
            self._by_date[date].append(_seconds(match, time_of_day=True))
        # The nearer way round midnight is the right one.
        since_s = _seconds(match, time_of_day=True) * unit_s - self._zero_s
        return (since_s + DAY_S / 2) % DAY_S - DAY_S / 2


def _unit_s(heading: str) -> float:
    inside = "".join(re.findall(r"[(\[](?:in |en )?(\w+)[)\]]", heading))
    return next((size_s for words, size_s in UNITS_S.items() if re.fullmatch(words, inside)), 1)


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
    return Cue(start_s, end_s, speaker(_name(row)))


def _switches(rows: Sequence[Row], clock: _Clock) -> Iterator[Cue]:
    """A microphone that is never switched off stays on."""
    on: dict[str, Cue] = {}
    timed = [(clock.read(row, "start"), row) for row in rows]
    for time_s, row in sorted(timed, key=lambda pair: pair[0]):
        name, state = _name(row), _state(row)
        if ON.fullmatch(state):
            on.setdefault(name_key(name), Cue(time_s, time_s + DAY_S, speaker(name)))
        elif not OFF.fullmatch(state):
            raise clock.fault(row, f"the state '{row.cells['state']}' is neither on nor off")
        elif cue := on.pop(name_key(name), None):
            yield Cue(cue.start_s, time_s, cue.speaker)
    yield from on.values()
