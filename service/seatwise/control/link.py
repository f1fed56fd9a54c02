"""Keeps the room and the control system in step.

Events only make it quick. Each pass reads the whole state again and writes the difference, so
whatever an outage on either side left undone is done by the next pass.
"""

import asyncio
import logging
import math
import time
from contextlib import suppress

from seatwise.config.control import ControlConfig
from seatwise.control.delegates import DelegateLinks, import_delegates, to_import
from seatwise.control.following import BadgeFollower, MeetingFollower
from seatwise.control.plan import Plan, Write, make_plan
from seatwise.control.seats import NumberedSeats, SeatReader
from seatwise.control.status import flag_of, listed_delegates, pending_of
from seatwise.control.system import (
    Badge,
    ControlError,
    ControlHint,
    ControlMicrophones,
    ControlState,
    Delegate,
    Driver,
    LoginMode,
)
from seatwise.control.writer import SeatingWriter, describe
from seatwise.domain.control import ControlStatus, DelegateList
from seatwise.domain.errors import StorageError
from seatwise.domain.events import Change, SeatChanged
from seatwise.live.live_room import LiveRoom
from seatwise.live.recogniser import Recogniser
from seatwise.live.speakers import Speakers

log = logging.getLogger(__name__)

READ_EVERY_S, DELEGATES_EVERY_S = 2.0, 60.0
RECONNECT_S, GATHER_S = 0.5, 0.2
DEAF_S = 10.0
"""After this long without word of the microphones, they count as closed."""


class ControlLink:
    """Listens to the control system, and writes the seating to it. It runs on the event loop."""

    def __init__(
        self,
        settings: ControlConfig,
        driver: Driver,
        live: LiveRoom,
        recogniser: Recogniser,
        speakers: Speakers,
    ) -> None:
        self._settings, self._driver = settings, driver
        self._live, self._recogniser, self._speakers = live, recogniser, speakers
        self._meetings, self._badges = MeetingFollower(live), BadgeFollower(live)
        self._seats = NumberedSeats(live)
        self._reader = SeatReader(live, self._seats)
        self._writer = SeatingWriter(driver, live.saved, settings.timeout_s)
        self._seen_delegates = live.saved.value("control:delegates", list[str], [])
        self._delegates: dict[str, Delegate] = {}
        self._links = DelegateLinks({}, {})
        self._reading: ControlState | None = None
        self._plan = Plan()
        self._connected = self._voting = self._badge_came = False
        self._problem: str | None = None
        self._session_problem = "It is not connected yet."
        self._changed_seats: set[int] = set()
        self._delegates_at, self._heard_at = -math.inf, time.monotonic()
        self._wake = asyncio.Event()
        live.events.listeners.append(self._hear)

    def status(self) -> ControlStatus:
        links, seats, reading = self._linked(), self._seats(), self._reading
        return ControlStatus(
            driver=self._settings.driver,
            connected=self._connected,
            problem=self._problem or (None if self._connected else self._session_problem),
            write=self._settings.write,
            login=reading.login if reading and reading.meeting else None,
            voting=self._voting,
            held=self._held(),
            pending=[pending_of(write, links, seats) for write in self._plan.writes],
            flags=[flag_of(flag, links, seats) for flag in self._plan.flags + self._writer.flags()],
        )

    def delegate_list(self) -> DelegateList:
        return listed_delegates(self._linked())

    async def keep_listening(self) -> None:
        while True:
            try:
                async for news in self._driver.listen():
                    if isinstance(news, ControlMicrophones):
                        self._set_microphones(news)
                    else:
                        self._take(news)
                        self._wake.set()
            except Exception as error:
                problem = _problem_of(error)
                if self._connected:
                    log.warning("Events from the control system have stopped. %s", problem)
                self._connected, self._session_problem = False, problem
            await asyncio.sleep(RECONNECT_S)

    async def keep_reconciling(self) -> None:
        while True:
            self._wake.clear()
            try:
                await self._reconcile()
                self._problem = None
            except Exception as error:
                problem = _problem_of(error)
                if self._problem is None:
                    log.warning("Seating is not being reconciled. %s", problem)
                self._problem = problem
            if time.monotonic() - self._heard_at > DEAF_S:
                self._speakers.set((), ())
            with suppress(TimeoutError):
                await asyncio.wait_for(self._wake.wait(), READ_EVERY_S)
            await asyncio.sleep(RECONNECT_S if self._problem else GATHER_S)

    def _take(self, news: Badge | ControlHint) -> None:
        if isinstance(news, Badge):
            self._badges.hear(news)
            self._badge_came = True
            self._show_badges()
        elif news is not ControlHint.OTHER:
            self._delegates_at = -math.inf
        if news is ControlHint.CONNECTED:
            log.info("Connected to the control system at %s", self._settings.url)
            self._connected = True
            self._badges.doubt()
            self._writer.start_afresh()

    def _hear(self, change: Change) -> None:
        if isinstance(change, SeatChanged) and self._settings.write != "off":
            self._changed_seats.add(change.seat)
            self._wake.set()

    async def _reconcile(self) -> None:
        asked_at, microphones = time.monotonic(), await self._driver.microphones()
        if self._heard_at < asked_at:  # else an event has overtaken this reply
            self._set_microphones(microphones)
        if time.monotonic() - self._delegates_at > DELEGATES_EVERY_S:
            await self._read_delegates()
        if self._links.people is not self._live.people or self._links.delegates != self._delegates:
            await self._import()
        self._badge_came = False
        reading = self._reading = await self._driver.read()
        self._badges.read(reading)
        self._show_badges()
        self._meetings.follow(reading)
        self._replan(reading)
        try:
            self._voting = reading.meeting is not None and await self._driver.voting()
        except ControlError:
            if self._settings.write != "off":
                raise
        if self._held() is None and await self._writer.carry_out(
            self._plan.writes, reading, self._delegates, self._outdated
        ):
            self._wake.set()

    def _replan(self, reading: ControlState) -> None:
        before, self._plan = set(self._plan.writes), Plan()
        self._changed_seats.clear()
        if reading.meeting:
            knowledge = self._reader.read(self._linked(), reading.seating)
            badges = self._badges.possible(self._writer.written)
            votes = self._settings.seating_gives_votes
            self._plan = make_plan(knowledge, reading.seating, badges, votes)
        if self._settings.write == "off" or reading.login is LoginMode.FREE:
            self._plan = Plan(flags=[flag for flag in self._plan.flags if flag.kind == "badge"])
        self._writer.read_back(self._plan.writes)
        for write in self._plan.writes:
            if self._settings.write == "dry-run" and write not in before:
                log.info("Dry run: would %s", describe(write))

    def _held(self) -> str | None:
        reading, write = self._reading, self._settings.write
        reasons = {
            'Writing is off. Set write = "on" or "dry-run" under [control].': write == "off",
            "The control system is not connected.": not self._connected,
            "No meeting is running in the control system.": not (reading and reading.meeting),
            "The meeting has free seating, in which only badges seat people.": (
                reading and reading.login is LoginMode.FREE
            ),
            "A vote is open.": self._voting,
            "This is a dry run.": write == "dry-run",
        }
        return next((reason for reason, holds in reasons.items() if holds), None)

    def _outdated(self, write: Write) -> bool:
        seat = self._seats().get(write.seat)
        moved = seat is not None and seat.id in self._changed_seats
        return moved or self._badge_came or not self._connected

    async def _read_delegates(self) -> None:
        """A server that is starting up may list nobody, so that answer does not last."""
        self._delegates_at, delegates = time.monotonic(), []
        try:
            delegates = await self._driver.delegates()
            self._delegates = {one.id: one for one in delegates}
        finally:
            if not delegates:
                self._delegates_at = -math.inf

    async def _import(self) -> None:
        delegates, seen = self._delegates.values(), set(self._seen_delegates.get())
        if await asyncio.to_thread(to_import, delegates, self._live.people.values(), seen):
            await self._recogniser.change_gallery(import_delegates, delegates, seen)
        if delegates:
            self._seen_delegates.set(sorted(self._delegates))
        self._links = await asyncio.to_thread(DelegateLinks, self._delegates, self._live.people)

    def _linked(self) -> DelegateLinks:
        """Without anyone who has left the gallery since the last import."""
        if self._links.people is self._live.people:
            return self._links
        return DelegateLinks(self._delegates, self._live.people)

    def _set_microphones(self, microphones: ControlMicrophones) -> None:
        self._heard_at, seats = time.monotonic(), self._seats()
        speakers, requests = (
            [seats[number].id if number in seats else str(number) for number in numbers]
            for numbers in (microphones.speakers, microphones.requests)
        )
        self._speakers.set(speakers, requests)

    def _show_badges(self) -> None:
        if self._reading is None:
            return
        links, badges = self._linked(), self._badges.certain()
        holders = {
            seat.id: links.person_of[badges[number]]
            for number, seat in self._seats().items()
            if badges.get(number) in links.person_of
        }
        self._live.set_badges(holders)


def _problem_of(error: Exception) -> str:
    """The room does not depend on the link, so even an unforeseen error only makes it try again."""
    if isinstance(error, ControlError | StorageError):
        return str(error)
    log.error("The link to the control system has failed", exc_info=error)
    return f"The link has failed with {type(error).__name__}. See the log."
