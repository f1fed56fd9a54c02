"""The snapshot of all seats, and the stream of events."""

from collections.abc import AsyncIterator
from typing import Annotated

from fastapi import APIRouter, Header, Response
from fastapi.responses import StreamingResponse

from seatwise.api.access import READERS, Reader
from seatwise.api.keyring import Keyring
from seatwise.api.replies import content, json_reply
from seatwise.domain.events import Snapshot
from seatwise.live.live_room import LiveRoom


def routes(live: LiveRoom, keyring: Keyring) -> APIRouter:
    router = APIRouter(prefix="/api/v1", tags=["seats"], dependencies=READERS)

    @router.get("/seats", response_model=Snapshot)
    async def seats() -> Response:
        """Every seat, and the `epoch` and `seq` from which events continue it."""
        return json_reply(live.snapshot())

    @router.get("/events", **content("text/event-stream"))
    async def events(
        caller: Reader,
        after: str | None = None,
        last_event_id: Annotated[str | None, Header()] = None,
    ) -> Response:
        """Server-sent events, from now or from the resume point `epoch:seq`.

        The stream ends when the caller's token is withdrawn.
        """
        start, epoch = last_event_id or after or live.events.position, live.events.epoch

        async def stream() -> AsyncIterator[str]:
            async for messages in live.events.follow(start):
                if not keyring.still_admits(caller):
                    return
                yield "".join(f"id: {epoch}:{one.seq}\ndata: {one.text}\n\n" for one in messages)

        headers = {"X-Accel-Buffering": "no"}
        return StreamingResponse(stream(), media_type="text/event-stream", headers=headers)

    return router
