"""The central node and its broker on one core, fed by workers that play recorded observations."""

import asyncio
import gc
import os
import tempfile
import time
from collections import Counter
from contextlib import closing
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
import psutil
import uvloop
import zmq.asyncio

from benchmarks.capacity.rig import cpu_s
from benchmarks.cluster.recording import Player, Script, takes
from seatwise.cluster.worker import Worker
from seatwise.config.file import Config, load_config
from seatwise.domain.people import Person, Sample
from seatwise.host.concurrency import running
from seatwise.storage.database import Database
from seatwise.storage.gallery import Gallery
from seatwise.vision.engine import load_engine
from seatwise.vision.neural import SFace
from tests.broker import Cluster
from tests.harness import name_in

PEOPLE = 10_000
SEATS_A_WORKER = 100
NEW_SITTERS_PER_S = 5
PROBING = 0.1
"""The share of vectors whose observation is timed."""


def fill_gallery(site, recorded):
    """The recorded people, and others drawn from a Gaussian fitted to their vectors."""
    vectors = np.stack([take.enrolled for take in recorded])
    drawn = np.random.default_rng(0).multivariate_normal(
        vectors.mean(axis=0), np.cov(vectors.T), PEOPLE - len(recorded)
    )
    people = {take.name: take.enrolled for take in recorded} | {
        f"drawn {index}": (one / np.linalg.norm(one)).astype(np.float32)
        for index, one in enumerate(drawn)
    }
    fingerprint = SFace.fingerprint
    with closing(Database(load_config(site.config).data_dir)) as database, database.writing():
        gallery = Gallery(database)
        for name, vector in people.items():
            gallery.add(Person(name), [Sample(b"", 1, vector, fingerprint, "-")], "photo")


def holding(seats=2000, seconds=30, verify_s=5):
    """With `verify_s` at 5 in place of 10, 2,000 seats send over 400 vectors a second."""
    recorded, cores = takes(), os.sched_getaffinity(0)
    sources = [f"tcp://127.0.0.1:{port}" for port in range(1, seats + 1)]  # never opened
    extra = f"[attention]\nverify_s = {verify_s}"
    one_core = ["taskset", "-c", str(min(cores))]
    with (
        tempfile.TemporaryDirectory() as folder,
        Cluster(Path(folder), sources, extra=extra) as cluster,
    ):
        fill_gallery(cluster.site, recorded)
        cluster.broker.start(one_core)
        cluster.site.start(one_core)
        script, engine = Script(recorded, seats), load_engine("neural")
        os.sched_setaffinity(0, cores - {min(cores)} or cores)
        gc.disable()  # a pause of this process would be booked to the central node
        try:
            with (
                patch("seatwise.cluster.worker_cameras.LookScheduler", partial(Player, script)),
                patch("seatwise.cluster.worker.load_engine", return_value=engine),
            ):
                return uvloop.run(measure(cluster, script, seconds))
        finally:
            gc.enable()
            os.sched_setaffinity(0, cores)


async def measure(cluster, script, seconds):
    site, seats, audience = cluster.site, len(script.sitters), Audience(script)
    settings = {"url": cluster.broker.url, "capacity": SEATS_A_WORKER}
    config = Config.model_validate({"cluster": settings})
    workers = [Worker(config, None).run() for _ in range(-(-seats // SEATS_A_WORKER))]
    async with running(*workers, audience.listen(site.events_port)):
        while not script.sent_at:  # noqa: ASYNC110
            await asyncio.sleep(0.02)
        start = time.monotonic()
        while audience.decided() < seats and time.monotonic() - start < 60:  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        result = {"seats": seats, "people": PEOPLE, "all_decided_s": time.monotonic() - start}
        await asyncio.sleep(8)

        script.probing = PROBING
        audience.naming_s.clear()
        before, start = await asyncio.to_thread(meters, cluster), time.monotonic()
        for _ in range(seconds * NEW_SITTERS_PER_S):
            script.replace_someone()
            await asyncio.sleep(1 / NEW_SITTERS_PER_S)
        after, elapsed_s = await asyncio.to_thread(meters, cluster), time.monotonic() - start
        script.probing = 0
        await asyncio.sleep(4)

    names = {seat: name_in(event) for seat, event in audience.last.items()}
    verdicts = Counter(name and name == script.sitters[seat].name for seat, name in names.items())
    for name, delays in (("delay", audience.probed_s), ("naming_delay", audience.naming_s)):
        percentiles = np.percentile(delays, [50, 99, 100]) * 1000
        result[f"{name}_ms"] = dict(zip(("median", "p99", "worst"), percentiles, strict=True))
        result[f"{name}_samples"] = len(delays)
    return result | {
        **{f"{key}_per_s": (after[key] - before[key]) / elapsed_s for key in after},
        "unanswered": len(script.probes),
        "named": verdicts[True],
        "wrong": verdicts[False],
        "memory_mb": psutil.Process(site.process.pid).memory_info().rss / 1e6,
    }


def meters(cluster):
    site, traffic = cluster.site, psutil.Process(cluster.broker.process.pid).io_counters()
    return {
        "central_cpu_ms": cpu_s(site.process.pid) * 1000,
        "broker_cpu_ms": cpu_s(cluster.broker.process.pid) * 1000,
        "broker_in_kbit": traffic.read_chars * 8 / 1000,
        "broker_out_kbit": traffic.write_chars * 8 / 1000,
        "observations": site.metric("seatwise_looks_total"),
        "vectors": site.metric("seatwise_vectors_total"),
        "events": site.metric("seatwise_events_total"),
        "dropped": site.metric("seatwise_observations_dropped_total"),
    }


class Audience:
    """A ZeroMQ subscriber that times each event against the observation behind it."""

    def __init__(self, script):
        self.last, self.probed_s, self.naming_s = {}, [], []
        self._script = script

    def decided(self):
        return sum(event["state"] in ("identified", "unknown") for event in self.last.values())

    async def listen(self, port):
        with zmq.asyncio.Context() as context, context.socket(zmq.SUB) as socket:
            socket.linger, socket.rcvhwm = 0, 0
            socket.subscribe(b"")
            socket.connect(f"tcp://127.0.0.1:{port}")
            while event := await socket.recv_json():
                if event["type"] == "seat":
                    self._note(event["seat"], event, time.monotonic())

    def _note(self, seat, event, now):
        script, before = self._script, self.last.get(seat)
        self.last[seat] = event
        if script.probes.get(seat, [None])[0] == event["camera"]:
            self.probed_s.append(now - script.probes.pop(seat)[1])
        # Right while delays stay under the time between two looks, which the probes show.
        if before and name_in(event) and name_in(event) != name_in(before):
            self.naming_s.append(now - script.sent_at[seat])
