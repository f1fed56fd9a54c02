"""The console's background work."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

from fastapi import FastAPI

from seatwise.enrolment.search import Directory
from seatwise.host.concurrency import running
from seatwise.live.drafting import Drafting
from seatwise.live.erasing import keep_promises
from seatwise.live.node import Node
from seatwise.storage.erasure import erase_again

log = logging.getLogger(__name__)

TIDY_S = 5


@asynccontextmanager
async def operating(node: Node, app: FastAPI) -> AsyncIterator[None]:
    async def tidy() -> None:
        while True:
            await asyncio.sleep(TIDY_S)
            drafting.tidy()

    if count := await asyncio.to_thread(erase_again, node.gallery):
        log.warning("The database held %d people who had been erased. They are gone again.", count)
        await node.recogniser.refresh()
    drafting = app.state.drafting = Drafting(node)
    app.state.directory = Directory(node.gallery)
    jobs = app.state.keyring.follow_files(), keep_promises(node, app.state.audit), tidy()
    with closing(drafting.examiners):
        async with running(*jobs):
            yield
