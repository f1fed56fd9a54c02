"""Dates as people and spreadsheets write them."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta

from seatwise.domain.errors import Refused

NUMERIC = ("%Y %m %d", "%d %m %Y", "%d %m %y")
WITH_MONTH_NAME = ("%d %b %Y", "%d %B %Y", "%d %b %y", "%b %d %Y", "%B %d %Y")
MONTH_FIRST = ("%m %d %Y", "%m %d %y")
SPREADSHEET_DAY_0 = date(1899, 12, 30)


def read_date(text: str) -> date:
    """Raises `Refused` for a date that can be read two ways, such as 01/02/2027."""
    if re.fullmatch(r"[3-9]\d{4}(\.\d+)?", text):
        return SPREADSHEET_DAY_0 + timedelta(int(float(text)))
    day = re.sub(r"[T ]\s*\d{1,2}:\d\d.*", "", text)
    words = " ".join(re.findall(r"\w+", re.sub(r"(?<=\d)(st|nd|rd|th)\b", "", day)))
    words = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", words)
    readings = set()
    for spelling in NUMERIC + WITH_MONTH_NAME + (() if "." in day else MONTH_FIRST):
        with suppress(ValueError):
            readings.add(datetime.strptime(words, spelling).date())  # noqa: DTZ007
    readings = {reading for reading in readings if 1990 < reading.year < 2200}
    if len(readings) != 1:
        fault = "can be read in two ways" if readings else "is not a date"
        raise Refused(f"'{text}' {fault}; write it as year-month-day, as in 2027-01-31")
    return readings.pop()


def start_of(day: date) -> datetime:
    """In this machine's time zone."""
    return datetime.combine(day, time.min).astimezone()


def end_of(day: date) -> datetime:
    return datetime.combine(day, time(23, 59, 59)).astimezone()
