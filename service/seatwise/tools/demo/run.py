"""Sets the demo up in a temporary folder, and runs the real daemon on it."""

import asyncio
import signal
import tempfile
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import uvloop

from seatwise.config.file import Config
from seatwise.config.recognition import EngineName
from seatwise.config.section import Address
from seatwise.config.sources import parse_source
from seatwise.daemon.serve import started
from seatwise.domain.errors import SeatwiseError
from seatwise.enrolment.bulk import BulkEnrolment
from seatwise.enrolment.storing import Terms, store_draft
from seatwise.host.concurrency import running
from seatwise.storage.database import Database
from seatwise.storage.face_memory import FaceMemory
from seatwise.storage.gallery import Gallery
from seatwise.storage.tokens import add_operator, load_tokens, sign_in_link
from seatwise.tools.demo.display import Display
from seatwise.tools.demo.meeting import SEATS, DemoMeeting, free_address
from seatwise.tools.demo.newcomer import draft_of_newcomer
from seatwise.tools.simulator.serve import simulating
from seatwise.vision.engine import load_engine
from seatwise.vision.models import MODELS, ModelsMissing, locate

OWN_SEAT = SEATS.stop
OPERATOR = "Demo operator"


def run_demo(seconds: float | None, camera: str | None, name: str) -> None:
    with (
        tempfile.TemporaryDirectory(prefix="seatwise-demo-") as folder,
        closing(DemoMeeting()) as meeting,
    ):
        seats = [{"id": seat, "source": unit.address} for seat, unit in meeting.units.items()]
        if camera:
            try:
                parse_source(camera)
            except ValueError as error:
                raise SeatwiseError(f"--camera: {error}.") from None
            seats.append({"id": OWN_SEAT, "source": camera})
            meeting.hall.seats.append(OWN_SEAT)
            meeting.hall.add_delegate("", name)
        settings: dict[str, Any] = {
            "data_dir": Path(folder),
            "engine": _engine_name(),
            "recognition": {"picture_check": False},
            "http": {"listen": free_address()},
            "events": {"listen": free_address()},
            "control": {"url": free_address(), "write": "on", "seating_gives_votes": False},
            "seats": seats,
        }
        _enrol(Config.model_validate(settings), meeting, name if camera else None)
        try:
            uvloop.run(_perform(settings, meeting, seconds))
        finally:
            FaceMemory(Path(folder)).path.unlink(missing_ok=True)


def _engine_name() -> EngineName:
    try:
        for model in MODELS:
            locate(model)
    except ModelsMissing:
        print("The neural models cannot be had here, so the demo goes on with the classic engine.")
        return "classic"
    return "neural"


def _enrol(config: Config, meeting: DemoMeeting, newcomer: str | None) -> None:
    with closing(Database(config.data_dir)) as database:
        gallery, engine = Gallery(database), load_engine(config.engine, config.recognition)
        enrolment = BulkEnrolment(gallery, engine, Terms(), OPERATOR, "AT&T face set")
        added = sum(not outcome.refusal for outcome in enrolment.run(meeting.enrolment))
        print(f"Enrolled {len(meeting.enrolment)} people from {added} photos of the AT&T face set.")
        print("They are stills, so the demo turns off the check that refuses pictures of people.")
        if newcomer:
            print("Look at the camera for a few seconds.", flush=True)
            draft = draft_of_newcomer(engine, config.seats[-1], newcomer)
            store_draft(gallery, engine.fingerprint, draft, Terms(), OPERATOR)
            print(f"Enrolled {newcomer}, for seat {OWN_SEAT}. Nothing is kept after the demo.")


async def _perform(settings: dict[str, Any], meeting: DemoMeeting, seconds: float | None) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    config = Config.model_validate(settings)
    port = Address.parse(settings["control"]["url"]).port
    async with simulating(meeting.hall, port), started(config) as service:
        display, url = Display(service.live), config.http.local_url
        operator = add_operator(config.data_dir, OPERATOR)
        print(f"Open the console: {sign_in_link(url, operator)}")
        print(f"The lower third: {url}/captions?token={load_tokens(config.data_dir).read_only}")
        print(f"Events are on tcp://{config.events.listen}. Ctrl+C stops.", flush=True)
        async with running(display.show(), meeting.perform(display.narrate)):
            with suppress(TimeoutError):
                await asyncio.wait_for(stop.wait(), seconds)
