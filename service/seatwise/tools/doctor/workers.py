"""Checks a cluster: the broker, each worker, and whether the room could lose one."""

import asyncio
from collections.abc import Iterator

from pydantic import TypeAdapter

from seatwise.client import Client
from seatwise.config.cluster import ClusterConfig
from seatwise.domain.errors import SeatwiseError
from seatwise.domain.workers import ClusterRecord, WorkerState
from seatwise.storage.tokens import load_tokens
from seatwise.tools.doctor.results import CheckResult, Installation, fail, ok, warn


def check_workers(installation: Installation) -> Iterator[CheckResult]:
    config = installation.config
    if config.cluster is None:
        return
    if not (config.cluster.tls or config.cluster.url.is_loopback):
        detail = "faces and camera passwords cross the network unencrypted"
        yield warn("broker", detail, "Give the broker a certificate, and use tls://.")
    if not installation.serving:
        asyncio.run(_reach(config.cluster))
        yield ok("broker", f"{config.cluster.url} answers, and has JetStream")
        fix = "Start it, and run the doctor again."
        yield warn("workers", "they show only while `seatwise serve` runs", fix)
        return
    token = load_tokens(config.data_dir).read_only
    with Client(config.http.local_url, token, verify=False) as client:
        cluster = TypeAdapter(ClusterRecord).validate_python(client.call("GET", "workers"))
    yield from judge(cluster, len(config.seats))


def judge(cluster: ClusterRecord, seats: int) -> Iterator[CheckResult]:
    broker = cluster.broker
    if broker is None:
        raise SeatwiseError("The daemon was started without [cluster]. Restart it.")
    if not broker.connected:
        raise SeatwiseError(broker.problem or "The daemon is still connecting. Try again.")
    yield ok("broker", broker.url)
    for worker in cluster.workers:
        use = f"{len(worker.seats)} of {worker.capacity} seats, load {worker.load:.0%}"
        if worker.state is WorkerState.WORKING:
            yield ok("worker", f"{worker.name}: {use}")
        elif worker.state is WorkerState.FULL:
            yield warn("worker", f"{worker.name} is full: {use}", worker.problem or "")
        else:
            yield warn("worker", f"{worker.name} is {worker.state}", worker.problem or "")

    capacities = sorted(worker.capacity for worker in cluster.workers)
    room = f"room for {sum(capacities)} seats, of which {seats} are needed"
    if cluster.unwatched:
        detail = f"{len(cluster.unwatched)} seats have no worker, the first {cluster.unwatched[0]}"
        fix = "Start or add workers, and stream any camera that is plugged in by RTSP or ZeroMQ."
        yield fail("workers", f"{detail}; {room}", fix)
    elif sum(capacities[:-1]) < seats:
        yield warn("workers", f"{room}, but too little if one fails", "Add a spare worker.")
    else:
        yield ok("workers", f"{room}; enough if one fails")


async def _reach(settings: ClusterConfig) -> None:
    from seatwise.cluster.broker import connected  # a single node needs no NATS client

    async with connected(settings, "doctor", central=True):
        pass
