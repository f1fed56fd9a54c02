"""What a check is given, and what it finds."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from seatwise.config.file import Config
from seatwise.domain.errors import SeatwiseError
from seatwise.storage.folder import is_served
from seatwise.vision.engine import Engine, load_engine


class Grade(StrEnum):
    """How a check came out."""

    OK = "ok"
    WARN = "warn"
    """It works, but worse than it could."""
    FAIL = "fail"


@dataclass(frozen=True, slots=True)
class CheckResult:
    """One line of the report. It shows no password, token or person."""

    grade: Grade
    subject: str
    """Such as `clock` or `seat 4`."""
    detail: str
    fix: str | None = None


def ok(subject: str, detail: str) -> CheckResult:
    return CheckResult(Grade.OK, subject, detail)


def warn(subject: str, detail: str, fix: str) -> CheckResult:
    return CheckResult(Grade.WARN, subject, detail, fix)


def fail(subject: str, detail: str, fix: str) -> CheckResult:
    return CheckResult(Grade.FAIL, subject, detail, fix)


def failure(subject: str, error: SeatwiseError | str) -> CheckResult:
    """An error's first clause is the cause, and the rest is the fix."""
    cause, *fix = re.split("[.;] ", str(error), maxsplit=1)
    advice = "".join(fix) or "Correct this, and run this again."
    return fail(subject, cause, advice[0].upper() + advice[1:])


@dataclass
class Installation:
    """What the checks are given to look at."""

    config: Config
    seats: Collection[int] = ()
    """The seats whose cameras were asked for; by default, all that this node watches."""

    @cached_property
    def engine(self) -> Engine:
        """Raises `ModelsMissing`, which ends a check quietly: the models' own check reports it."""
        return load_engine(self.config.engine, self.config.recognition)

    @cached_property
    def serving(self) -> bool:
        """Whether `seatwise serve` runs on this data folder now."""
        return is_served(self.config.data_dir)


Check = Callable[[Installation], Iterable[CheckResult]]
"""Runs alone, with no event loop, and ends within seconds. A `SeatwiseError` is a failed line."""
