"""Recordings that operators enrol from. The trainer examines each in a process of its own."""

import asyncio
import os
import subprocess
import sys
from functools import partial
from multiprocessing import Pipe
from pathlib import Path
from typing import IO

from seatwise.domain.errors import NotFound, SeatwiseError
from seatwise.domain.people import Person
from seatwise.enrolment.recording import (
    Findings,
    Naming,
    SpeechUpload,
    TrainerRequest,
    entries_of,
)
from seatwise.live.drafts import OpenDraft, OpenDrafts, OpenRecording, size_of
from seatwise.live.live_room import LiveRoom
from seatwise.live.recogniser import Recogniser
from seatwise.people.search import person_with_id

TRAINER = (sys.executable, "-m", "seatwise.trainer.job")
POLL_S = 0.2


class Recordings:
    """Fills drafts from recordings, one at a time. Use it only on the event loop."""

    def __init__(self, live: LiveRoom, recogniser: Recogniser, drafts: OpenDrafts) -> None:
        self._live, self._recogniser, self._drafts = live, recogniser, drafts
        self._tasks: set[asyncio.Task[None]] = set()
        self._checking = asyncio.Lock()

    def all(self) -> dict[str, OpenRecording]:
        """By draft."""
        return {one.draft.id: one.recording for one in self._drafts.all() if one.recording}

    def get(self, draft_id: str) -> OpenRecording:
        if (recording := self._drafts.get(draft_id).recording) is None:
            raise NotFound("This draft has no recording. Send that first.")
        return recording

    def findings(self, draft_id: str) -> Findings:
        recording = self.get(draft_id)
        if recording.findings is None:
            raise SeatwiseError(recording.fault or "The recording is still being examined.")
        return recording.findings

    def check_free(self, draft_id: str) -> OpenDraft:
        """Raises unless this draft can take a recording now."""
        opened = self._drafts.idle(draft_id)
        if opened.draft.of_one or opened.recording:
            raise SeatwiseError("This draft is in use. Start a new one for the recording.")
        if any(one.state == "working" for one in self.all().values()):
            raise SeatwiseError("Another recording is being examined. Wait for it, or cancel it.")
        return opened

    async def set_speech(self, draft_id: str, speech: SpeechUpload) -> None:
        """It is checked at once, so that no recording is sent in vain."""
        opened = self.check_free(draft_id)
        self._drafts.hold(opened, len(speech.content))
        with opened.working(0):
            async with self._checking:
                await self._run(opened, TrainerRequest(self._live.config, None, speech))
        opened.speech = speech

    def start(self, draft_id: str, video: IO[bytes], name: str) -> None:
        """The file may be closed when this returns."""
        opened = self.check_free(draft_id)
        descriptor = video.fileno()
        video.flush()
        opened.recording = OpenRecording(name)
        work = self._examine(opened, opened.recording, os.dup(descriptor))
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)

    async def known_people(self, findings: Findings) -> list[Person | None]:
        """For each person in the recording: whom the gallery takes them for."""
        classifier, threshold = self._recogniser.classifier, self._live.config.recognition.threshold
        ids = await asyncio.to_thread(
            lambda: [one.recognised(classifier, threshold)[0] for one in findings.people]
        )
        return [self._live.people.get(person_id or "") for person_id in ids]

    async def name_people(self, draft_id: str, namings: list[Naming]) -> None:
        findings, draft = self.findings(draft_id), self._drafts.idle(draft_id).draft
        find = partial(person_with_id, self._recogniser.gallery)
        entries = await asyncio.to_thread(entries_of, findings, namings, find)
        draft.set_entries(entries, self.get(draft_id).name)

    async def _examine(self, opened: OpenDraft, recording: OpenRecording, video: int) -> None:
        place = recording.name, Path(f"/proc/self/fd/{video}")
        request = TrainerRequest(self._live.config, place, opened.speech)
        try:
            with opened.working(0):
                findings = await self._run(opened, request, video)
                self._drafts.hold(opened, sum(size_of(one.samples) for one in findings.people))
                recording.findings = findings
        except SeatwiseError as error:
            recording.fault = str(error)
        finally:
            await asyncio.to_thread(os.close, video)  # which frees gigabytes on the disk

    async def _run(self, opened: OpenDraft, request: TrainerRequest, *files: int) -> Findings:
        """The trainer is killed when the draft is discarded, and when the daemon stops."""
        ours, theirs = Pipe()
        with ours:
            with theirs:
                process = await asyncio.to_thread(self._launch, theirs.fileno(), *files)
            try:
                await asyncio.to_thread(ours.send, request)
                while not opened.discarded:
                    if not ours.poll():
                        await asyncio.sleep(POLL_S)
                        continue
                    match await asyncio.to_thread(ours.recv):
                        case (done, total):
                            opened.done, opened.total = done, total
                        case Findings() as findings:
                            return findings
                        case fault:
                            raise SeatwiseError(fault)
                raise SeatwiseError("It was cancelled.")
            except EOFError, OSError:
                raise SeatwiseError(
                    "The trainer stopped, most likely for lack of memory; the log says more. Save "
                    "the recording as 720p, or use `seatwise train` on another machine."
                ) from None
            finally:
                process.kill()
                await asyncio.to_thread(process.wait)

    def _launch(self, connection: int, *files: int) -> subprocess.Popen[bytes]:
        try:
            return subprocess.Popen(
                [*TRAINER, str(connection)],
                stdin=subprocess.DEVNULL,
                pass_fds=(connection, *files),
                env=os.environ | {"SQLITE_TMPDIR": str(self._live.config.data_dir)},
            )
        except OSError as error:
            raise SeatwiseError(f"The trainer cannot start: {error.strerror}. Try again.") from None
