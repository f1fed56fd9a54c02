import random
import sqlite3
import threading
from contextlib import closing

import pytest

from seatwise.storage.database import Database
from seatwise.storage.traces import clear_traces
from tests.drafts import bytes_of


def churn(database, chance, rows, rounds):
    """Adds, changes and deletes rows of many sizes, so that SQLite moves them. Gives those gone."""
    gone = []
    with database.writing() as connection:
        for _ in range(rounds):
            key, word = chance.randrange(3000), f"secret{chance.getrandbits(64):020}"
            gone += [rows.pop(key)[0]] if key in rows else []
            connection.execute("DELETE FROM things WHERE id = ?", (key,))
            if chance.random() < 0.6:
                rows[key] = word, word.encode() * chance.choice([1, 3, 20, 100, 400])
                connection.execute("INSERT INTO things VALUES (?, ?, ?)", (key, *rows[key]))
    return gone


def words_in(folder):
    held = b"".join(bytes_of(path) for path in folder.glob("seatwise.db*"))
    return {f"secret{part[:20].decode(errors='replace')}" for part in held.split(b"secret")[1:]}


@pytest.fixture
def database(tmp_path):
    with closing(Database(tmp_path)) as database:
        database.declare(
            "CREATE TABLE things (id INTEGER PRIMARY KEY, word TEXT UNIQUE, data BLOB)"
        )
        yield database


def assert_whole(database, rows):
    with closing(sqlite3.connect(database.path)) as fresh:
        assert fresh.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        assert {key: tuple(rest) for key, *rest in fresh.execute("SELECT * FROM things")} == rows


@pytest.mark.parametrize("seed", range(3))
def test_no_deleted_row_is_left_although_secure_delete_alone_leaves_some(database, tmp_path, seed):
    chance, rows, gone, left = random.Random(seed), {}, set(), set()
    for _ in range(3):
        gone.update(churn(database, chance, rows, 6000))
        database.rows("PRAGMA wal_checkpoint(TRUNCATE)")
        left |= words_in(tmp_path) & gone
        clear_traces(database.path, 15)
        assert not words_in(tmp_path) & gone
        churn(database, chance, rows, 5)  # with pages that it had cached before
        assert not words_in(tmp_path) & gone
        assert_whole(database, rows)
    assert left


def test_it_harms_nothing_while_another_connection_writes(database):
    chance, rows, stop = random.Random(0), {}, threading.Event()

    def write():
        while not stop.wait(0.01):
            churn(database, chance, rows, 100)

    (writer := threading.Thread(target=write)).start()
    try:
        for _ in range(15):
            clear_traces(database.path, 15)
    finally:
        stop.set()
        writer.join()
    assert_whole(database, rows)
