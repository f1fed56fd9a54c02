"""Takes signals on a thread of their own, so that nothing that blocks can delay a stop."""

import logging
import os
import signal
import threading
from collections.abc import Callable

log = logging.getLogger(__name__)

TAKEN = {signal.SIGTERM, signal.SIGINT, signal.SIGHUP}
STOP_WITHIN_S = 4.0


class Signals:
    """Waits for the signals to stop and to reload.

    Make it before any other thread, since threads inherit the mask that it sets.

    Until `direct_to`, a stop ends the process at once: start-up writes only in transactions.
    """

    def __init__(self) -> None:
        self._handlers: tuple[Callable[[], object], Callable[[], object]] | None = None
        self._reload_waits = False
        self._lock = threading.Lock()
        signal.pthread_sigmask(signal.SIG_BLOCK, TAKEN)
        threading.Thread(target=self._run, name="signals", daemon=True).start()

    def direct_to(self, stop: Callable[[], object], reload: Callable[[], object]) -> None:
        """Both may be called on any thread. Signals after the first stop stay blocked."""
        with self._lock:
            self._handlers = stop, reload
            if self._reload_waits:
                reload()

    def _run(self) -> None:
        while signal.sigwait(TAKEN) == signal.SIGHUP:
            with self._lock:
                self._reload_waits = True
                if self._handlers:
                    self._handlers[1]()
        with self._lock:
            if self._handlers is None:
                os._exit(0)
            deadline = threading.Timer(STOP_WITHIN_S, _give_up)
            deadline.start()
            self._handlers[0]()


def _give_up() -> None:
    threading.Timer(0.2, os._exit, [0]).start()  # the log may be on the disk that hangs
    log.warning("Stopping without waiting for a part that does not answer")
