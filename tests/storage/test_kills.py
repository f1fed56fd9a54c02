"""A kill at any step of a migration, a backup or a restore loses nothing and shows nothing."""

import itertools
import multiprocessing
import os
import shutil
import signal
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from seatwise.people.backup import back_up
from seatwise.people.restore import restore_backup
from seatwise.storage.database import Database
from seatwise.storage.events import EventLog
from seatwise.storage.gallery import Gallery
from seatwise.storage.recovery_key import RecoveryKey
from seatwise.storage.tokens import load_tokens
from tests.drafts import files_holding

STEPS = {"execute", "executescript", "backup", "fsync", "replace", "unlink", "encrypt_io"}
JPEG, NAME = b"JFIF", "Second_Example"


def is_killed(step, work, temporary):
    """Runs `work` in a process that is killed before its nth call that touches the disk."""

    def run():
        calls = itertools.count()

        def count(frame, event, function):
            if event == "c_call" and function.__name__ in STEPS and next(calls) == step:
                os.kill(os.getpid(), signal.SIGKILL)

        tempfile.tempdir = os.environ["SQLITE_TMPDIR"] = str(temporary)
        sys.setprofile(count)
        work()

    (process := multiprocessing.get_context("fork").Process(target=run)).start()
    process.join()
    assert process.exitcode in (0, -signal.SIGKILL)
    return process.exitcode != 0


def contents(data_dir):
    with closing(Database(data_dir)) as database:
        gallery, events = Gallery(database), EventLog(database)
        return gallery.people(), gallery.crop(1), events.read(), events.saved_values()


@pytest.fixture
def old(tmp_path):
    """A folder of format 1."""
    shutil.unpack_archive(Path(__file__).parents[1] / "released" / "format-1.zip", tmp_path / "old")
    (tmp_path / "old" / "seatwise.toml").write_text("")
    (tmp_path / "temporary").mkdir()
    return tmp_path / "old"


def test_a_migration(old, tmp_path):
    with closing(sqlite3.connect(old / "data" / "seatwise.db")) as connection:
        (events,) = connection.execute("SELECT count(*) FROM events").fetchone()
    expected = contents(shutil.copytree(old / "data", tmp_path / "whole"))
    assert len(expected[2]) == events > 0
    for step in itertools.count():
        folder = shutil.copytree(old / "data", tmp_path / str(step))
        killed = is_killed(step, lambda folder=folder: Database(folder), tmp_path / "temporary")
        assert contents(folder) == expected
        if not killed:
            break
    assert step > 15


def test_a_backup(old, tmp_path):
    contents(old / "data")
    (medium := tmp_path / "medium").mkdir()

    def work():
        back_up(old / "seatwise.toml", RecoveryKey(), medium / "backup")

    steps = sum(1 for _ in itertools.takewhile(
        lambda step: is_killed(step, work, tmp_path / "temporary"), itertools.count()
    ))  # fmt: skip
    assert steps > 10
    assert files_holding(medium, NAME, JPEG) == files_holding(tmp_path / "temporary", NAME) == []
    assert set(files_holding(old / "data", NAME, JPEG)) <= {"seatwise.db", "seatwise.db-wal"}


def test_a_restore_into_an_empty_folder(old, tmp_path):
    expected, key = contents(old / "data"), RecoveryKey()
    (medium := tmp_path / "medium").mkdir()
    back_up(old / "seatwise.toml", key, medium / "backup")
    for step in itertools.count(0, 3):
        config = tmp_path / str(step) / "seatwise.toml"

        def work(config=config):
            restore_backup(medium / "backup", config, "tester", lambda plan: None, key=key.secret)

        killed = is_killed(step, work, tmp_path / "temporary")
        assert files_holding(medium, NAME) == files_holding(tmp_path / "temporary", NAME) == []
        work()
        assert contents(data := config.with_name("data")) == expected
        assert load_tokens(data) == load_tokens(old / "data") and not (data / "scratch").exists()
        if not killed:
            break
    assert step > 30
