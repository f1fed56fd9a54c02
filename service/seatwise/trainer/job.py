"""The trainer as the console uses it: a process of its own, at the lowest priority.

The daemon sends a `TrainerRequest` over the connection whose descriptor is the argument. It gets
back `(done, total)` in seconds of video, and last the `Findings` or a message about a fault.
"""

import os
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection

from seatwise.domain.errors import SeatwiseError
from seatwise.enrolment.recording import Findings, TrainerRequest
from seatwise.host.concurrency import give_way
from seatwise.trainer.speech.reading import SpeechFiles, TextFile, read_cues


def examine(request: TrainerRequest, daemon: Connection) -> Findings:
    speech = None
    if sent := request.speech:
        speech = SpeechFiles(TextFile(sent.name, sent.content), None, sent.starts_at, sent.encoding)
        read_cues(speech)
    if request.video is None:
        return Findings([], [], [], [])

    from seatwise.trainer.output.people import findings_of
    from seatwise.trainer.run import Method, Recording, trained
    from seatwise.vision.engine import load_engine

    def progress(steps: Iterable[None], total: int, _: str) -> Iterator[None]:
        for done, step in enumerate(steps, 1):
            daemon.send((done, total))
            yield step

    (name, path), config = request.video, request.config
    engine = load_engine(config.engine, config.recognition)
    method = Method(config.engine, "tracks", features=engine.features, workers=1)
    with trained([Recording(path, speech, name)], None, method, progress) as result:
        return findings_of(result, engine)


def main() -> None:
    def end_with_daemon() -> None:
        with suppress(EOFError, OSError):
            daemon.recv()
        os._exit(0)

    daemon = Connection(int(sys.argv[1]))
    request = daemon.recv()
    threading.Thread(target=end_with_daemon, daemon=True).start()
    try:
        daemon.send(examine(request, daemon))
    except SeatwiseError as error:
        daemon.send(str(error))


if __name__ == "__main__":
    give_way()
    main()
