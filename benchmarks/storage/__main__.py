"""Times changes in a very large installation: `python -m benchmarks.storage`."""

import json
import os
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime

import psutil

from benchmarks.capacity.gallery import resize_gallery, timed
from benchmarks.capacity.rig import enrolled
from seatwise.domain.events import SeatChanged
from seatwise.domain.looks import CameraHealth
from seatwise.domain.seats import By, SeatRecord, SeatState
from seatwise.storage.database import Database
from seatwise.storage.events import EventLog, Run, StoredEvent
from tests.cast import NAMES, enrolment_folder

SIZES = {1000: 20_000, 100_000: 2_000_000}
"""People, and events."""
EDITS, ERASURES = 100, 10


def add_events(site, count):
    now = datetime.now(UTC)
    record = SeatRecord(1, "1", SeatState.IDENTIFIED, CameraHealth.OK, now, "0" * 32, By.FACE, 0.99)
    payload = SeatChanged.of(record, previous=None).model_dump_json(exclude_unset=True)
    events = [StoredEvent(seq, now, "seat", payload) for seq in range(1, count + 1)]
    with closing(Database(site.folder / "data")) as database:
        EventLog(database).append(Run("epoch", now, now, count, True), events, {})


def milliseconds(call):
    start = time.perf_counter()
    call().raise_for_status()
    return 1000 * (time.perf_counter() - start)


def measure(people, events):
    with enrolled(None, stills=True) as site, ThreadPoolExecutor(1) as pool:
        site.run("enroll", enrolment_folder(site.folder / "one", NAMES[:1]))
        resize_gallery(site, people)
        add_events(site, events)
        site.configure(["tcp://127.0.0.1:1"])
        result, http = {"start_s": timed(site.start)}, site.http
        first, second, *others = (one["id"] for one in http.get("/api/v1/people").json()["people"])
        daemon = psutil.Process(site.process.pid)

        def edit(number):
            return milliseconds(
                lambda: http.patch(f"/api/v1/people/{first}", json={"title": f"Title {number}"})
            )

        def correct(person):
            return milliseconds(lambda: http.put("/api/v1/seats/1/person", json={"person": person}))

        def erase(person):
            return milliseconds(lambda: http.delete(f"/api/v1/people/{person}", timeout=600))

        os.sync()  # or the first writes would wait for the gigabyte that was just made
        time.sleep(3)
        cpu_s = sum(daemon.cpu_times()[:2])
        result["title_ms"] = statistics.median(map(edit, range(EDITS)))
        result["title_cpu_ms"] = (sum(daemon.cpu_times()[:2]) - cpu_s) * 1000 / EDITS
        result["title_command_s"] = timed(
            lambda: site.run("people", "change", first, "--title", "A")
        )

        erasures, corrections = [], []
        for person in others[:ERASURES]:
            erasures.append(pool.submit(erase, person))
            while not erasures[-1].done():
                corrections.append(correct((first, second)[len(corrections) % 2]))
                time.sleep(0.05)
        return result | {
            "erasure_s": statistics.median(one.result() for one in erasures) / 1000,
            "corrections": len(corrections),
            "corrections_over_100_ms": sum(one > 100 for one in corrections),
            "correction_median_ms": statistics.median(corrections),
            "correction_worst_ms": max(corrections),
            "backup_s": timed(lambda: site.run("backup", "backup", timeout=900)),
            "backup_mb": (site.folder / "backup").stat().st_size / 1e6,
            "memory_mb": daemon.memory_info().rss / 1e6,
        }


for size in SIZES.items():
    print(size, json.dumps({key: round(value, 2) for key, value in measure(*size).items()}))
