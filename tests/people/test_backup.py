import io
import json
import shutil
import subprocess
import zipfile
from dataclasses import replace
from datetime import UTC, date, datetime

import numpy as np
import pytest
from typer.testing import CliRunner

from seatwise.cli.app import app
from seatwise.domain.errors import SeatwiseError
from seatwise.domain.people import Person, Sample
from seatwise.people.backup import back_up_nightly
from seatwise.people.editing import PersonChange, change_person
from seatwise.people.erasure import erase_person
from seatwise.storage.database import Database
from seatwise.storage.events import EventLog, StoredEvent
from seatwise.storage.folder import only_daemon, scratch_folder
from seatwise.storage.gallery import Gallery
from seatwise.storage.tokens import load_tokens
from tests.drafts import files_holding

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

    @property
    def key(self):
        return self.run("recovery-key", "show").strip()

    def enrol(self, name):
        sample = Sample(f"face of {name}".encode(), 1.0, np.ones(4, "f4"), "engine", name)
        self.gallery.add(Person(name, id=name[-4:].lower()), [sample], "photo")

    def names(self):
        return [person.name for person in Gallery(Database(self.data)).people()]

    def hold_meeting(self):
        log, now = EventLog(self.gallery.database), datetime.now(UTC)
        run = log.last_run() or log.next_run(now)
        run = replace(run, last_seq=run.last_seq + 1, stopped_cleanly=True)
        payload = json.dumps({"at": self.data.parent.name})
        log.append(run, [StoredEvent(run.last_seq, now, "meeting", payload)], {})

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
    old.run("backup", path := tmp_path / "a backup #1?.age")
    return path


def test_a_new_board_gets_the_people_faces_and_meetings_and_a_new_epoch(old, backup, tmp_path):
    new = Board(tmp_path / "new")
    new.run("restore", backup, "--key", old.key)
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
    assert not files_holding(old.data, NAMES[0], "face of Placeholder Beta")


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
    new.run("restore", later, "--key", old.key)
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
    assert old.names() == NAMES and old.gallery.revision() != revision


def test_an_event_log_that_is_in_use_or_has_meetings_is_kept(old, backup, tmp_path):
    new = Board(tmp_path / "new")
    with only_daemon(new.data):
        assert "stop the service" in new.run("restore", backup, "--key", old.key)
    assert (new.names(), new.meetings()) == (NAMES, [])
    new.hold_meeting()
    assert "are left out" in new.run("restore", backup)
    assert new.meetings() == ["new"]


def test_a_later_backup_brings_its_meetings_and_an_earlier_one_takes_none(old, backup, tmp_path):
    old.hold_meeting()
    old.run("backup", later := tmp_path / "later")
    new = Board(tmp_path / "new")
    for file, meetings in ((backup, 1), (later, 2), (backup, 2)):
        new.run("restore", file, "--key", old.key)
        assert new.meetings() == ["old"] * meetings


def test_a_damaged_event_log_can_be_given_up_without_losing_a_person(old, tmp_path):
    old.gallery.database.close()
    (old.data / "events.db").write_bytes(b"worn out" * 1000)
    with pytest.raises(SeatwiseError, match=r"run `seatwise restore .*seatwise\.db`"):
        old.run("backup", tmp_path)
    assert "starts empty" in old.run("restore", old.data / "seatwise.db", "--yes")
    assert (old.names(), old.meetings()) == (NAMES, [])


def test_newer_edits_and_faces_go_only_with_consent(old, backup):
    change_person(old.gallery, "beta", PersonChange(title="Dr"), "Operator")
    sample = Sample(b"newer", 1.0, np.ones(4, "f4"), "engine", "newer")
    old.gallery.add(old.gallery.person("amma"), [sample], "photo")
    with pytest.raises(SeatwiseError, match=r"details or consent .*: 1\. Faces .*: 1\."):
        old.run("restore", backup)
    assert old.gallery.person("beta").title == "Dr"


def test_an_erasure_reaches_what_a_restore_has_unpacked(old):
    with scratch_folder(old.data):
        erase_person(old.gallery, "lpha", "Operator")
        assert old.gallery.unfinished_erasures()
    (left := old.data / "scratch").mkdir()
    (left / "seatwise.db").write_text(NAMES[1])
    erase_person(old.gallery, "beta", "Operator")
    assert not old.gallery.unfinished_erasures() and not files_holding(old.data, *NAMES[:2])


def test_a_damaged_database_is_replaced_and_erasures_outlast_it(old, backup):
    erase_person(old.gallery, "lpha", "Operator")
    old.gallery.database.close()
    (old.data / "seatwise.db").write_bytes(b"worn out" * 1000)
    old.run("restore", backup, "--yes")
    assert (old.names(), old.meetings()) == (NAMES[1:], ["old"])


@pytest.mark.parametrize(
    "spoil",
    [
        lambda b: b"",
        lambda b: b"text",
        lambda b: b[:-5000],
        lambda b: b[:8192].ljust(len(b)),
        lambda b: b[:30],
    ],
)
def test_a_spoilt_backup_changes_nothing(old, backup, spoil):
    backup.write_bytes(spoil(backup.read_bytes()))
    with pytest.raises(SeatwiseError, match="Nothing was changed; use a whole file"):
        old.run("restore", backup, "--yes")
    assert old.names() == NAMES


def test_a_backup_replaces_no_file_and_stays_out_of_the_data_folder(old, backup, tmp_path):
    missing = f"{tmp_path}/not mounted/"
    for target, cause in ((backup, "--force"), (old.data, "outlast"), (missing, "folder exists")):
        with pytest.raises(SeatwiseError, match=cause):
            old.run("backup", target)
    old.run("backup", tmp_path)
    assert len(list(tmp_path.glob("seatwise-*.zip.age"))) == 1


def test_the_first_backup_shows_the_key_and_the_age_program_opens_the_file(old, tmp_path, tool):
    first = tmp_path / "first"
    assert old.key in old.run("backup", first)
    assert "AGE-SECRET" not in old.run("backup", tmp_path / "second")
    assert b"Placeholder" not in first.read_bytes() and b"SQLite" not in first.read_bytes()
    (key_file := tmp_path / "key.txt").write_text(old.key)
    plain = subprocess.check_output([tool("age"), "--decrypt", "--identity", key_file, first])
    assert b"Placeholder Alpha" in zipfile.ZipFile(io.BytesIO(plain)).read("seatwise.db")


def test_a_key_is_taken_as_people_keep_it_and_a_wrong_one_changes_nothing(old, backup, tmp_path):
    new, key = Board(tmp_path / "new"), old.key
    typo = key[:-1] + ("Q" if key[-1] != "Q" else "P")
    for given, cause in ((None, "--key"), (new.key, "--key"), (typo, "wrong character")):
        with pytest.raises(SeatwiseError, match=cause):
            new.run("restore", backup, *(["--key", given] if given else []))
    assert new.names() == []
    (note := tmp_path / "note.txt").write_text(
        f"Room 1\r\n{key[:5]} {key[5:40]}\r\n {key[40:].lower()}\r\n"
    )
    new.run("restore", backup, "--key", note)
    assert (new.names(), new.key) == (NAMES, key)


def test_no_restore_revives_a_withdrawn_token_or_role(old, tmp_path):
    for name in ("Rotated", "Removed", "Demoted"):
        old.run("operators", "add", name, "--technician")
    old.run("backup", backup := tmp_path / "backup")
    for command in ("token rotate Rotated", "token rotate read-only", "operators remove Removed"):
        old.run(*command.split())
    old.run("operators", "role", "Demoted", "operator")
    before = load_tokens(old.data)
    assert "tokens and operators take over" in old.run("restore", backup, "--everything")
    assert load_tokens(old.data) == before


def test_a_later_backup_ends_the_tokens_that_an_earlier_one_brought(old, tmp_path):
    for name in ("Rotated", "Removed"):
        old.run("operators", "add", name)
    old.run("backup", earlier := tmp_path / "earlier")
    for command in ("token rotate Rotated", "token rotate read-only", "operators remove Removed"):
        old.run(*command.split())
    old.run("backup", later := tmp_path / "later")
    new = Board(tmp_path / "new")
    new.run("restore", earlier, "--key", old.key)
    new.config.write_text('[[seats]]\nid = 1\nsource = "tcp://127.0.0.1:1"\n')
    assert "take over" not in new.run("restore", later)
    assert load_tokens(new.data) == load_tokens(old.data)


def test_a_configuration_with_seats_is_replaced_only_on_request(old, backup):
    old.config.write_text(text := '[[seats]]\nid = 1\nsource = "tcp://127.0.0.1:1"\n')
    assert "Pass --everything" in old.run("restore", backup)
    with pytest.raises(SeatwiseError, match="will be replaced"):
        old.run("restore", backup, "--everything")
    assert old.config.read_text() == text
    old.run("restore", backup, "--everything", "--yes")
    assert "seats" not in old.config.read_text()


def test_a_damaged_source_is_blamed_and_no_file_is_left(old, tmp_path):
    old.gallery.database.close()
    with (old.data / "seatwise.db").open("r+b") as file:
        file.seek(8192)
        file.write(b"worn out" * 5000)
    (medium := tmp_path / "medium").mkdir()
    with pytest.raises(SeatwiseError, match=r"Cannot read .*seatwise\.db"):
        old.run("backup", medium)
    assert list(medium.iterdir()) == []


def test_only_the_last_nightly_backups_are_kept(old, tmp_path):
    (medium := tmp_path / "medium").mkdir()
    old.run("backup", medium / "by hand")
    made = [back_up_nightly(old.config, medium, date(2027, 1, day), 2) for day in (1, 2, 2, 3)]
    assert made == [True, True, False, True]
    assert sorted(path.name[-13:] for path in medium.iterdir()) == [
        "01-02.zip.age",
        "01-03.zip.age",
        "by hand",
    ]
