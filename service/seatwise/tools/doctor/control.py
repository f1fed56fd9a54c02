"""Checks the control system: that it answers, its login mode, and how seats and people map."""

import asyncio
from collections.abc import Iterator, Sequence

from seatwise.config.control import ControlConfig
from seatwise.config.seats import SeatConfig
from seatwise.control.system import ControlError, ControlState, Delegate, LoginMode
from seatwise.tools.doctor.results import CheckResult, Installation, fail, ok, warn

MAX_LISTED = 12


def check_control(installation: Installation) -> Iterator[CheckResult]:
    if settings := installation.config.control:
        yield from asyncio.run(_examine(settings, installation.config.seats))


async def _examine(settings: ControlConfig, seats: Sequence[SeatConfig]) -> list[CheckResult]:
    """It only reads."""
    from seatwise.control.drivers import opened_driver

    findings = []
    async with opened_driver(settings) as driver:
        try:
            theirs = await driver.seats()
            findings.append(ok("control system", f"{settings.url}; write = {settings.write}"))
            findings += _mapping(seats, theirs)
            reading, delegates = await driver.read(), await driver.delegates()
            findings += _login(settings, reading, delegates)
            if reading.meeting and settings.write != "off":
                await driver.voting()
        except ControlError as error:
            cause, _, fix = str(error).partition(". ")
            findings.append(fail("control system", cause, fix or "See its own log."))
    return findings


def _mapping(seats: Sequence[SeatConfig], theirs: set[int]) -> Iterator[CheckResult]:
    theirs -= {0}
    if missing := [seat.id for seat in seats if seat.control_id not in theirs]:
        detail = f"the control system has no counterpart of seat {_listed(missing)}"
        fix = f"Set `control_id` of each to one of its numbers: {_listed(sorted(theirs))}."
        yield fail("seat mapping", detail, fix)
    elif unwatched := theirs - {seat.control_id for seat in seats}:
        detail = f"the control system's seat {_listed(sorted(unwatched))} has no camera here"
        yield warn("seat mapping", detail, "Add [[seats]] for any that should get names.")
    else:
        yield ok("seat mapping", f"all {len(seats)} seats have their counterpart")


def _login(
    settings: ControlConfig, reading: ControlState, delegates: Sequence[Delegate]
) -> Iterator[CheckResult]:
    subject, writes = "login mode", settings.write != "off"
    voters = sum(bool(one.voting_right) for one in delegates)
    if reading.meeting is None:
        yield warn(subject, "no meeting is running", "Start one, and run the doctor again.")
    elif writes and reading.login is LoginMode.FREE:
        fix = "Give the meeting fixed seating without badges (LoginMethod 1)."
        yield fail(subject, "the meeting has free seating, so no seat can be written", fix)
    elif (
        writes and voters and not settings.seating_gives_votes and reading.login != LoginMode.BADGE
    ):
        detail = f"a face alone seats people, and {voters} of them can vote without a badge"
        yield fail(subject, detail, "Remove `seating_gives_votes = false` from [control].")
    else:
        mode = "not reported" if reading.login is LoginMode.UNKNOWN else reading.login.value
        yield ok(subject, f"{mode}, with {len(delegates)} delegates")


def _listed(numbers: Sequence[int]) -> str:
    more = f" and {len(numbers) - MAX_LISTED} more" if len(numbers) > MAX_LISTED else ""
    return ", ".join(map(str, numbers[:MAX_LISTED])) + more
