"""Examines uploads in other processes, at the lowest priority.

A thread of low priority would still hold the GIL that looks need, and a picture that exhausts
memory or crashes its decoder would take the room down with it.
"""

import asyncio
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

from seatwise.config.recognition import EngineName, RecognitionConfig
from seatwise.domain.errors import Refused
from seatwise.enrolment.draft import Source
from seatwise.enrolment.files import examine
from seatwise.enrolment.photos import is_heavy
from seatwise.enrolment.samples import is_clip
from seatwise.host.concurrency import give_way, usable_cores
from seatwise.vision.engine import load_engine

MAX_PROCESSES = 2
"""Each takes over 100 MB with its models."""
IDLE_S = 30
"""The processes end after this long without work, which gives their memory back."""

_engine = cache(load_engine)
_heavy_turn: AbstractContextManager[object] = nullcontext()
"""In the pool's processes: a lock, so that only one of them reads a large photo or a clip."""


class UploadPool:
    """A pool of processes that starts when it is needed, and ends when it is idle."""

    def __init__(self, engine: EngineName, settings: RecognitionConfig) -> None:
        self.count = min(usable_cores(), MAX_PROCESSES)
        self._engine = engine, settings
        self._pool: ProcessPoolExecutor | None = None
        self._jobs, self._used_at = 0, 0.0

    async def examine(self, name: str, content: bytes) -> Source:
        return await self.run(_examine, *self._engine, name, content)

    async def run[Result](self, work: Callable[..., Result], *arguments: Any) -> Result:
        if self._pool is None:
            context = multiprocessing.get_context("spawn")
            lock = _masked(context.Lock)
            self._pool = _masked(ProcessPoolExecutor, self.count, context, _prepare_process, [lock])
        pool = self._pool
        self._jobs += 1
        try:
            job: Future[Result] = await asyncio.to_thread(_masked, pool.submit, work, *arguments)
            return await asyncio.wrap_future(job)
        except BrokenExecutor, MemoryError:
            if self._pool is pool:
                self._pool = None
                pool.shutdown(wait=False)
            raise Refused(
                "reading it took too much memory; try again, or save it smaller"
            ) from None
        finally:
            self._jobs -= 1
            self._used_at = time.monotonic()

    def rest_if_idle(self) -> None:
        if not self._jobs and time.monotonic() - self._used_at > IDLE_S:
            self.close()

    def close(self) -> None:
        pool, self._pool = self._pool, None
        if pool:
            processes = list(pool._processes.values()) if self._jobs else []
            pool.shutdown(wait=False, cancel_futures=True)
            for process in processes:  # a long clip must not hold the daemon's exit up
                process.kill()


def _masked[Result](call: Callable[..., Result], *arguments: Any) -> Result:
    """Starting its helper, `multiprocessing` unblocks SIGTERM, which the daemon waits for."""
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, ())
    try:
        return call(*arguments)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _examine(engine: EngineName, settings: RecognitionConfig, name: str, content: bytes) -> Source:
    with _heavy_turn if is_clip(name) or is_heavy(content) else nullcontext():
        return examine(_engine(engine, settings), name, content)


def _prepare_process(heavy_turn: AbstractContextManager[object]) -> None:
    global _heavy_turn

    def end_with_daemon() -> None:
        if daemon := multiprocessing.parent_process():
            daemon.join()
            os._exit(0)

    _heavy_turn = heavy_turn
    give_way()
    threading.Thread(target=end_with_daemon, daemon=True).start()
