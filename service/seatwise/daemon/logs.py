"""The daemon's log: a JSON object a line, or text on a terminal. It is quiet and holds no names."""

import json
import logging
import re
import sys
import time
import traceback
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime

from seatwise.domain.seats import timestamp

WINDOW_S = 600
MAX_REPEATS = 3
MAX_LINES = 1000
LOGIN = re.compile(r"(?<=://)[^\s/]+@")


def start_logging(debug: bool = False) -> None:
    """With `debug`, nothing is held back, and errors show their own text."""
    handler = logging.StreamHandler()
    handler.setFormatter(LogFormatter(as_json=not sys.stderr.isatty(), error_text=debug))
    if not debug:
        handler.addFilter(RepeatFilter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    logging.getLogger("seatwise").setLevel(logging.DEBUG if debug else logging.INFO)


class LogFormatter(logging.Formatter):
    """Writes a log record as JSON or as plain text."""

    def __init__(self, *, as_json: bool, error_text: bool = False) -> None:
        super().__init__()
        self._as_json, self._error_text = as_json, error_text

    def format(self, record: logging.LogRecord) -> str:
        fields = {
            "time": timestamp(datetime.fromtimestamp(record.created, UTC)),
            "level": record.levelname.lower(),
            "source": record.name,
            "message": LOGIN.sub("", record.getMessage()),
        }
        if record.exc_info and (error := record.exc_info[1]):
            # An unforeseen error's text may quote a name or a password. Its place cannot.
            text = f": {error}" if self._error_text else ""
            frames = "".join(traceback.format_tb(error.__traceback__))
            fields["error"] = f"\n{frames}{type(error).__name__}{text}"
        if dropped := getattr(record, "dropped", 0):
            fields["note"] = f"({dropped} repeated lines were left out before this one)"
        if self._as_json:
            return json.dumps({key: value.strip() for key, value in fields.items()})
        return " ".join(value for key, value in fields.items() if key != "source")


class RepeatFilter(logging.Filter):
    """Bounds the log of a flapping camera: so many lines, and so many alike, in each window."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        super().__init__()
        self._clock, self._window_at = clock, clock()
        self._seen = Counter[str]()
        self._lines = Counter[str]()  # by logger, so that lost cameras hide nothing else
        self._dropped = 0

    def filter(self, record: logging.LogRecord) -> bool:
        if (now := self._clock()) - self._window_at > WINDOW_S:
            self._window_at, self._seen, self._lines = now, Counter(), Counter()
        message = record.getMessage()
        answers_someone = record.name == "seatwise.daemon.reload"
        repeats = self._seen[message] >= MAX_REPEATS or self._lines[record.name] >= MAX_LINES
        if repeats and not answers_someone:
            self._dropped += 1
            return False
        self._seen[message] += 1
        self._lines[record.name] += 1
        record.dropped, self._dropped = self._dropped, 0
        return True
