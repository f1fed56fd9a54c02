"""Runs work side by side: in threads on all cores, or in tasks on the event loop."""

import asyncio
import logging
import os
import signal
from collections import deque
from collections.abc import AsyncIterator, Callable, Coroutine, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

AHEAD = 16


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def in_order[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    """Like `map`. Unlike `Executor.map`, it runs only a little ahead, so memory stays flat."""
    cores = usable_cores()
    pool = ThreadPoolExecutor(cores + 1, "bulk")  # one more covers waits for the disk
    running: deque[Future[Result]] = deque()
    try:
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > AHEAD * cores:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


@asynccontextmanager
async def running(*jobs: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
    """Cancels the jobs when the block ends. If one fails, the block ends with its error."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(job) for job in jobs]
            yield
            for task in tasks:
                task.cancel()
    except ExceptionGroup as errors:
        raise errors.exceptions[0] from None


def call_each(listeners: Iterable[Callable[..., None]], *arguments: object) -> None:
    """One that fails is logged, and keeps nothing from the others or from the caller."""
    for listener in list(listeners):
        try:
            listener(*arguments)
        except Exception:
            logging.getLogger(__name__).exception("A listener has failed")


def give_way() -> None:
    """Make this process a helper of the daemon, which gets the cores and the memory first."""
    os.nice(19)
    with suppress(OSError):  # if memory runs out, the kernel ends this process and not the room
        Path("/proc/self/oom_score_adj").write_text("1000")
    signal.signal(signal.SIGINT, signal.SIG_IGN)
