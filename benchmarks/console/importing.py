"""200 people with 12-megapixel photos, while eight seats keep changing their sitters."""

import statistics
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import cv2
import numpy as np

from benchmarks.capacity import footage
from benchmarks.capacity.rig import enrolled
from tests.cast import NAMES, SeatCamera, enrolment_folder
from tests.drafts import RemoteDraft
from tests.harness import Subscriber, name_in, until

PEOPLE, SEATS = 200, 8
SIZE = 3000, 4000
ROSTER = "Id,Name\n" + "".join(f"{index},Person {index}\n" for index in range(1, PEOPLE + 1))
QUIET_S = 10


def make_archive(path):
    """LFW photos, enlarged and given a sensor's noise, so that they weigh what a phone's do."""
    noise = np.random.default_rng(0).integers(0, 12, (*SIZE[::-1], 3), np.uint8)
    people = sorted((footage.DATA / "lfw").iterdir())[:PEOPLE]
    with zipfile.ZipFile(path, "w") as archive:
        for index, folder in enumerate(people, 1):
            small = cv2.imread(str(min(folder.iterdir())))
            margin = small.shape[1] // 8
            large = cv2.add(cv2.resize(small[:, margin:-margin], SIZE), noise)
            jpeg = cv2.imencode(".jpg", large, [cv2.IMWRITE_JPEG_QUALITY, 93])[1]
            archive.writestr(f"{index}.jpg", jpeg.tobytes())


def naming_delays(cameras, subscriber, going_on):
    """Seat after seat gets another sitter. How long each takes to be named."""
    delays = []
    while going_on():
        seat, camera, sitters = cameras[0]
        cameras.append(cameras.pop(0))
        sitters.reverse()
        camera.show(sitters[0])
        shown_at = time.monotonic()

        def named(seat=seat, name=sitters[0], shown_at=shown_at):
            events = (e for e in subscriber.seat_events(seat) if e["received_at"] > shown_at)
            return next((event for event in events if name_in(event) == name), None)

        delays.append(until(named)["received_at"] - shown_at)
    return {"changes": len(delays), "median_s": statistics.median(delays), "worst_s": max(delays)}


def measure():
    archive = footage.cached("twelve-megapixels.zip", make_archive)
    results = {"megabytes": archive.stat().st_size // 10**6}
    with enrolled(None, stills=True) as site, ExitStack() as stack, ThreadPoolExecutor() as pool:
        site.run("enroll", enrolment_folder(site.folder / "sitters", NAMES[: 2 * SEATS]))
        cameras = [
            (seat + 1, stack.enter_context(SeatCamera(NAMES[seat])), NAMES[seat::SEATS][:2])
            for seat in range(SEATS)
        ]
        site.configure([camera.address for _, camera, _ in cameras])
        site.start()
        subscriber = stack.enter_context(Subscriber(site))
        for seat, _, sitters in cameras:
            site.await_seat(seat, sitters[0])
        (site.folder / "roster.csv").write_text(ROSTER)

        def over_http():
            draft = RemoteDraft(site).roster(ROSTER)
            with archive.open("rb") as file:
                draft.send("photos.zip", file).raise_for_status()
            draft.entries()
            return draft.store()["samples_added"]

        def by_command():
            site.http.delete(f"/api/v1/batches/{site.http.get('/api/v1/batches').json()[0]['id']}")
            return site.run("enroll-roster", "roster.csv", archive, "--yes").stdout.splitlines()[-3]

        def timed(work):
            start = time.monotonic()
            return {"stored": work(), "seconds": time.monotonic() - start}

        for name, work in (
            ("no import", lambda: time.sleep(QUIET_S)),
            ("http", over_http),
            ("command", by_command),
        ):
            job = pool.submit(timed, work)
            delays = naming_delays(cameras, subscriber, lambda job=job: not job.done())
            results[name] = job.result() | {"naming": delays}
    return results
