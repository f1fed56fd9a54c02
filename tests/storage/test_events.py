from dataclasses import replace
from datetime import UTC, datetime, timedelta

from seatwise.storage.database import Database
from seatwise.storage.events import EventLog, StoredEvent

START = datetime(2027, 1, 1, tzinfo=UTC)


def day(number):
    return START + timedelta(days=number)


def add_run(log, days):
    run = log.next_run(day(days[0]))
    events = [
        StoredEvent(seq, day(at), "seat", "{}") for seq, at in enumerate(days, run.last_seq + 1)
    ]
    log.append(replace(run, last_seq=events[-1].seq), events, {})


def test_pruning_cuts_only_a_beginning_and_numbering_goes_on(tmp_path):
    log = EventLog(Database(tmp_path))
    for days in ([0, 1], [2, 10], [-20_000, 11]):  # the last run began with the clock at 1972
        add_run(log, days)
    log.prune(None, 100)
    assert len(log.read()) == 6
    log.prune(day(5), 100)
    assert [event.seq for event in log.read()] == [4, 5, 6]
    assert [run.last_seq for run in log.runs()] == [4, 6]
    log.prune(day(99), 100)
    assert (log.read(), log.next_run(day(99)).last_seq) == ([], 6)


def test_a_log_at_its_limit_stops_growing(tmp_path):
    log, sizes = EventLog(Database(tmp_path)), []
    for number in range(6):
        add_run(log, [number] * 6000)
        log.prune(None, 6000)
        log.database.rows("PRAGMA wal_checkpoint(TRUNCATE)")
        sizes.append(log.database.path.stat().st_size)
    assert len(log.read()) == 6000 and sizes[-1] < 1.1 * sizes[1]
