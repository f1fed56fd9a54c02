"""Plays composed scenes through the daemon's own code, and judges what the seats showed."""

import asyncio
import tempfile
from collections import defaultdict
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from seatwise.config.file import Config
from seatwise.domain.errors import Refused
from seatwise.domain.picture import ArrayPicture
from seatwise.live.replay import RoomReplay
from seatwise.live.saved_seating import SavedSeating
from seatwise.live.saved_state import SavedState
from seatwise.storage.database import Database
from seatwise.storage.events import EventLog
from seatwise.tools.evaluation.trials import classifier_of
from seatwise.vision.observer import LookTools
from seatwise.vision.portrait import find_portrait
from tests.cutouts import cut_out
from tests.staging import EMPTY, NO_NAME, STRANGER

STEP_S = 0.125


@cache
def enrolled(data, engine, person):
    vectors = []
    for photo in cut_out(data, person).photos:
        with suppress(Refused):
            vectors.append(find_portrait(engine, photo).vector(engine))
    return vectors


class Playback:
    """A scene before a room with default settings, and without MiniFASNetV2."""

    def __init__(self, data, engine, cast, scene, **settings):
        self.scene, self.time_s, self._scene_began_s = scene, 0.0, 0.0
        seats = [
            {"id": seat, "source": f"camera-{index}", "region": region}
            for index, shot in enumerate(scene.shots)
            for seat, region in shot.regions.items()
        ]
        self._config = Config.model_validate({"seats": seats} | settings)
        self._tools = LookTools(engine, picture_check=self._config.recognition.picture_check)
        samples = {one: enrolled(data, engine, one) for one in cast if one not in scene.strangers}
        self._classifier = classifier_of(engine.fingerprint, self._config.recognition, samples)
        self.replay = RoomReplay(self._config, self._tools, self._classifier)
        self.history = defaultdict(list)
        """By seat: `(seconds, record)` at every step."""

    @property
    def seating(self):
        return self.replay.seating

    def run(self, until_s=None):
        while self.time_s <= (until_s or self.scene.length_s):
            now_s = self.time_s - self._scene_began_s
            if any(now_s <= at < now_s + STEP_S for at in self.scene.restarts):
                self.restart()
            speaking = {seat for start, end, seat in self.scene.microphones if start <= now_s < end}
            self.seating.room.set_microphones(speaking, self.replay.now)
            self.replay.play(self.time_s, self._picture)
            for seat in self.seating.room.seats:
                self.history[seat].append((self.time_s, self.replay.record(seat)))
            self.time_s += STEP_S
        return self

    def cut_to(self, scene, seconds):
        """Play the beginning of another scene at the same seats."""
        self.scene, self._scene_began_s = scene, self.time_s
        self.run(self.time_s + seconds)

    def restart(self, with_face_memory=True):
        before, now = self.seating, self.replay.now
        before.room.settle(now)
        self.replay = RoomReplay(self._config, self._tools, self._classifier)
        self.replay.now = now
        with tempfile.TemporaryDirectory() as folder, closing(Database(Path(folder))) as database:
            saved = SavedSeating(state := SavedState(EventLog(database)), before)
            for seat_id in before.room.seats:
                saved.save_seat(seat_id, record_changed=True)
            saved.save_rejections()
            asyncio.run(state.store())
            faces = saved.faces("", {}).faces if with_face_memory else {}
            SavedSeating(SavedState(EventLog(database)), self.seating).restore(faces, now)
        self.seating.room.settle(now)

    def shown(self, seat=1):
        record = self.replay.record(seat)
        return record.person_id or record.state

    def names(self, since_s, seat=1):
        return {record.person_id for at, record in self.history[seat] if at >= since_s} - {None}

    def _picture(self, camera):
        shot = next(shot for shot in self.scene.shots if camera in shot.regions)
        image = shot.image(self.time_s - self._scene_began_s)
        return None if image is None else ArrayPicture(image)


@dataclass
class Outcome:
    wrong_names: list = field(default_factory=list)
    """A line for each expectation during which a seat had a name that it should not."""
    misses: list = field(default_factory=list)
    """A line for each that was not met in time, or not to its end."""
    sitters: int = 0
    named_in_time: int = 0


def judge(playback):
    outcome = Outcome()
    for seat, history in playback.history.items():
        expected = sorted(
            (one for one in playback.scene.expected if one.seat == seat),
            key=lambda one: one.start_s,
        )
        ends = [one.start_s for one in expected[1:]] + [playback.time_s]
        for index, (one, end_s) in enumerate(zip(expected, ends)):
            during = [(at, record) for at, record in history if one.start_s <= at < end_s]
            wrong = [(at, r) for at, r in during if _is_wrong(r, at, expected[: index + 1])]
            due = [(at, record) for at, record in during if at >= one.start_s + one.within_s]
            missed = [(at, record) for at, record in due if not _meets(record, one.shown)]
            for lines, found in ((outcome.wrong_names, wrong), (outcome.misses, missed)):
                if found:
                    (at, record), last_s = found[0], found[-1][0]
                    shown = record.person_id or f"{record.state} ({record.reason})"
                    lines.append(f"seat {seat}, {at:.1f}-{last_s:.1f} s: {shown}, not {one.shown}")
            if one.shown not in (EMPTY, STRANGER, NO_NAME):
                outcome.sitters += 1
                early = (record for at, record in during if at <= one.start_s + one.within_s)
                outcome.named_in_time += any(record.person_id == one.shown for record in early)
    return outcome


def _meets(record, shown):
    if shown == NO_NAME:
        return record.person_id is None
    return shown == (record.person_id or record.state)


def _is_wrong(record, at, so_far):
    """A name may linger for a stated time, and for as long as its camera is said to be at fault."""
    lingering = [
        before.shown
        for before, after in zip(so_far, so_far[1:])
        if at <= after.start_s + after.linger_s or record.camera != "ok"
    ]
    return record.person_id not in (None, so_far[-1].shown, *lingering)
