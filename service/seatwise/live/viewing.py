"""Pictures and faces from a seat's camera, made only while someone asks for them."""

import asyncio
import math
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from seatwise.domain.errors import SeatwiseError
from seatwise.domain.looks import Attention, SeatLook
from seatwise.domain.people import LIVE
from seatwise.enrolment.draft import Source
from seatwise.enrolment.live_capture import LiveCapture
from seatwise.live.live_room import LiveRoom
from seatwise.recognition.scores import Scores

PICTURES = Attention(0.2, math.inf, preview=True)
THUMBNAIL = Attention(0.8, math.inf, preview=True)
"""Slow enough to be served from keyframes."""
FACES = Attention(0.25, 0, crop=True)
PICTURE_TIMEOUT_S = 6
LINGER_S = 1.5
"""A live view keeps its looks for this long after a picture, since it will ask for the next."""


@contextmanager
def looks_at(
    live: LiveRoom, seat_id: int, wanted: Attention, take: Callable[[SeatLook], None]
) -> Iterator[None]:
    def observer(look: SeatLook, _: Scores | None) -> None:
        if look.seat == seat_id:
            take(look)

    live.observers.append(observer)
    try:
        with live.extra_attention(seat_id, wanted):
            yield
    finally:
        live.observers.remove(observer)


async def next_picture(live: LiveRoom, seat_id: int, continuous: bool) -> bytes:
    """A small JPEG of the whole picture."""
    loop = asyncio.get_running_loop()
    picture: asyncio.Future[bytes] = loop.create_future()

    def take(look: SeatLook) -> None:
        if look.preview and not picture.done():
            picture.set_result(look.preview)

    live.check_seat(seat_id)
    if problem := live.seating.room.seats[seat_id].problem:
        raise SeatwiseError(problem)
    with ExitStack() as looking:
        looking.enter_context(looks_at(live, seat_id, PICTURES if continuous else THUMBNAIL, take))
        try:
            await asyncio.wait_for(picture, PICTURE_TIMEOUT_S)
        except TimeoutError:
            raise SeatwiseError("The camera sends no picture; check it") from None
        if continuous:
            loop.call_later(LINGER_S, looking.pop_all().close)
    return picture.result()


async def capture_face(live: LiveRoom, seat_id: int, capture: LiveCapture) -> Source:
    seat = live.seating.room.seats.get(seat_id)
    name = f"seat {seat.record.label if seat else seat_id}"
    if seat is None or seat.paused:
        return Source(
            name, origin=LIVE, refusal="recognition is paused at this seat; resume it first"
        )
    sitter = live.people.get(seat.claim[0] if seat.claim else "")
    if sitter and sitter.declined:
        return Source(
            name, origin=LIVE, refusal="its sitter has declined face recognition; check the seat"
        )
    if seat.problem:
        return Source(name, origin=LIVE, refusal=seat.problem)
    with looks_at(live, seat_id, FACES, capture.add):
        while not capture.finished(time.monotonic()):  # noqa: ASYNC110
            await asyncio.sleep(0.1)
    return capture.source(name)
