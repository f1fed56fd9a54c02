import json
import shutil
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest
from typer.testing import CliRunner

from seatwise.cli.app import app
from seatwise.domain.errors import SeatwiseError
from seatwise.domain.people import Person, Sample
from seatwise.people.editing import PersonChange, change_person
from seatwise.people.erasure import erase_person
from seatwise.storage.database import Database
from seatwise.storage.events import EventLog, StoredEvent
from seatwise.storage.gallery import Gallery
from seatwise.storage.lock import only_daemon

NAMES = ["Placeholder Alpha", "Placeholder Beta", "Placeholder Gamma"]


class Board:
    def __init__(self, folder):
        folder.mkdir()
        self.config, self.data = folder / "seatwise.toml", folder / "data"
        self.config.touch()
        self.gallery = Gallery(Database(self.data))

    def run(self, *arguments):
        words = [*map(str, arguments), "-c", str(self.config)]
        return CliRunner().invoke(app, words, catch_exceptions=False).output

    def enrol(self, name):
        sample = Sample(f"face of {name}".encode(), 1.0, np.ones(4, "f4"), "engine", name)
        self.gallery.add(Person(name, id=name[-4:].lower()), [sample], "photo")

    def names(self):
        return [person.name for person in Gallery(Database(self.data)).people()]

    def hold_meeting(self):
        log, now = EventLog(self.gallery.database), datetime.now(UTC)
        run = replace(log.next_run(now), last_seq=1, stopped_cleanly=True)
        log.append(
            run, [StoredEvent(1, now, "meeting", json.dumps({"at": self.data.parent.name}))], {}
        )

    def meetings(self):
        return [json.loads(event.payload)["at"] for event in EventLog(Database(self.data)).read()]


@pytest.fixture
def old(tmp_path):
    board = Board(tmp_path / "old")
    for name in NAMES:
        board.enrol(name)
    board.hold_meeting()
    return board


@pytest.fixture
def backup(old, tmp_path):
    old.run("backup", path := tmp_path / "a backup #1?.db")
    return path


def test_a_new_board_gets_the_people_faces_and_meetings_and_a_new_epoch(old, backup, tmp_path):
    new = Board(tmp_path / "new")
    new.run("restore", backup)
    assert (new.names(), new.meetings()) == (NAMES, ["old"])
    assert new.gallery.faces("engine").person_ids == old.gallery.faces("engine").person_ids
    assert new.gallery.crop(1) == old.gallery.crop(1)
    log = EventLog(new.gallery.database)
    assert log.next_run(datetime.now(UTC)).epoch != log.last_run().epoch
    assert backup.stat().st_mode & 0o777 == 0o600


def test_nobody_who_was_erased_or_declined_since_comes_back(old, backup):
    erase_person(old.gallery, "lpha", "Operator")
    change_person(old.gallery, "beta", PersonChange(declined=True), "Operator")
    old.run("restore", backup)
    assert old.names() == NAMES[1:]
    assert old.gallery.person("beta").declined and old.gallery.sample_counts() == {"amma": 1}
    stored = b"".join(path.read_bytes() for path in old.data.iterdir())
    assert NAMES[0].encode() not in stored and b"face of Placeholder Beta" not in stored


def test_a_removed_sample_stays_removed_but_an_older_backup_removes_none_for_good(
    old, backup, tmp_path
):
    old.gallery.remove_samples([1])
    old.enrol("Placeholder Delta")
    old.run("backup", later := tmp_path / "later.db")
    old.run("restore", backup, "--yes")
    assert old.gallery.sample_counts() == {"beta": 1, "amma": 1}
    old.run("restore", later)
    assert old.gallery.sample_counts() == {"beta": 1, "amma": 1, "elta": 1}


def test_a_backup_carries_the_erasures_to_a_new_board(old, backup, tmp_path):
    erase_person(old.gallery, "lpha", "Operator")
    old.run("backup", later := tmp_path / "later.db")
    new = Board(tmp_path / "new")
    new.run("restore", later)
    new.run("restore", backup)
    assert new.names() == NAMES[1:]


def test_a_dead_board_s_own_database_restores_with_its_last_writes(old, tmp_path):
    new = Board(tmp_path / "new")
    new.run("restore", shutil.copytree(old.data, tmp_path / "card") / "seatwise.db")
    assert new.names() == NAMES


def test_people_enrolled_since_go_only_with_consent_and_a_daemon_notices(old, backup):
    old.enrol("Placeholder Delta")
    with pytest.raises(SeatwiseError, match="will be removed: 1"):
        old.run("restore", backup)
    assert len(old.names()) == 4
    revision = old.gallery.revision()
    with only_daemon(old.data):
        old.run("restore", backup, "--yes")
    assert old.names() == NAMES and old.gallery.revision() > revision


def test_an_event_log_that_is_in_use_or_has_meetings_is_kept(backup, tmp_path):
    new = Board(tmp_path / "new")
    with only_daemon(new.data):
        assert "stop the service" in new.run("restore", backup)
    assert (new.names(), new.meetings()) == (NAMES, [])
    new.hold_meeting()
    new.run("restore", backup)
    assert new.meetings() == ["new"]


def test_a_damaged_database_is_replaced_and_erasures_outlast_it(old, backup):
    erase_person(old.gallery, "lpha", "Operator")
    old.gallery.database.close()
    (old.data / "seatwise.db").write_bytes(b"worn out" * 1000)
    old.run("restore", backup, "--yes")
    assert (old.names(), old.meetings()) == (NAMES[1:], ["old"])


@pytest.mark.parametrize(
    "spoil",
    [lambda b: b"", lambda b: b"text", lambda b: b[:-5000], lambda b: b[:8192].ljust(len(b))],
)
def test_a_spoilt_backup_changes_nothing(old, backup, spoil):
    backup.write_bytes(spoil(backup.read_bytes()))
    with pytest.raises(SeatwiseError, match="Nothing was changed; use a whole file"):
        old.run("restore", backup, "--yes")
    assert old.names() == NAMES


def test_a_backup_replaces_no_file_and_stays_out_of_the_data_folder(old, backup, tmp_path):
    for target, cause in ((backup, "--force"), (old.data, "outlast"), (tmp_path / "x/y", "exists")):
        with pytest.raises(SeatwiseError, match=cause):
            old.run("backup", target)
    old.run("backup", tmp_path)
    assert len(list(tmp_path.glob("seatwise-*.db"))) == 1
