"""Speakers, the CoCon feed and the link to the control system."""

import logging
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from fastapi import FastAPI

from seatwise.config.control import ControlConfig, FeedConfig
from seatwise.host.concurrency import running
from seatwise.host.http_server import listen, serving
from seatwise.live.linkage import Linkage
from seatwise.live.node import Node
from seatwise.live.pauses import announce_pauses
from seatwise.live.speakers import Speakers

log = logging.getLogger(__name__)


@asynccontextmanager
async def chairing(node: Node, app: FastAPI) -> AsyncIterator[None]:
    floor = app.state.floor = Speakers(node.venue)
    app.state.link = None
    announce_pauses(node.venue)
    async with AsyncExitStack() as stack:
        if feed := node.config.cocon.feed:
            await stack.enter_async_context(_feeding(feed, node, floor))
        if control := node.config.control:
            app.state.link = await stack.enter_async_context(_linked(control, node, floor))
        else:  # nothing would ever take out a badge that an earlier run left
            with node.venue.changing() as room:
                for seat_id in room.seats:
                    room.set_badge(seat_id, None)
        yield


@asynccontextmanager
async def _feeding(settings: FeedConfig, node: Node, floor: Speakers) -> AsyncIterator[None]:
    from seatwise.control.feed import CoconFeed, FeedAccess

    server = CoconFeed(node.venue, floor).server
    with listen(settings.listen, "cocon.feed") as listener:
        async with serving(FeedAccess(server, settings), listener):
            log.info("The CoCon feed is at http://%s/CoCon", settings.listen)
            try:
                yield
            finally:
                server.sessions.close()


@asynccontextmanager
async def _linked(settings: ControlConfig, node: Node, floor: Speakers) -> AsyncIterator[Linkage]:
    from seatwise.control.drivers import opened_driver
    from seatwise.control.link import ControlLink

    async with opened_driver(settings) as driver:
        link = ControlLink(settings, driver, node, floor)
        async with running(link.keep_listening(), link.keep_reconciling()):
            yield link
