"""The Prometheus metrics."""

import math
import time
from collections import Counter as Tally
from collections.abc import Callable, Iterator, Mapping

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from seatwise.domain.looks import CameraHealth, SeatLook, Seen
from seatwise.domain.seats import SeatState
from seatwise.domain.workers import ClusterRecord, WorkerState
from seatwise.live.live_room import LiveRoom
from seatwise.live.recogniser import Recogniser
from seatwise.recognition.scores import Scores


class RoomMetrics(Collector):
    """The metrics of the seats, the looks and the storage."""

    def __init__(self, live: LiveRoom, recogniser: Recogniser, registry: CollectorRegistry) -> None:
        self._live, self._recogniser = live, recogniser
        self.free_bytes = Gauge(
            "seatwise_disk_free_bytes", "Room left in the data folder", registry=registry
        )
        self.free_bytes.set(math.nan)
        looks = Counter("seatwise_looks", "Looks, by what was seen", ["seen"], registry=registry)
        self._looks = {seen: looks.labels(seen) for seen in Seen}
        self._vectors = Counter("seatwise_vectors", "Vectors made of faces", registry=registry)
        self._age = Histogram(
            "seatwise_picture_age_seconds",
            "From a picture's arrival to the end of the look at it",
            buckets=(0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10),
            registry=registry,
        )
        events = Counter("seatwise_events", "Events published", ["type"], registry=registry)
        live.events.listeners.append(lambda event: events.labels(event.type).inc())
        live.observers.append(self._count)
        ProcessCollector(registry=registry)
        registry.register(self)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        live = self._live
        records = live.records()
        for name, label, values, counts in (
            ("seats", "state", SeatState, Tally[str](record.state for record in records)),
            ("cameras", "health", CameraHealth, Tally[str](record.camera for record in records)),
        ):
            family = GaugeMetricFamily(f"seatwise_{name}", f"By {label}", labels=[label])
            for value in values:
                family.add_metric([value], counts[value])
            yield family
        yield GaugeMetricFamily("seatwise_people", "People in the gallery", len(live.people))
        failing = self._recogniser.storage_fault is not None
        yield GaugeMetricFamily("seatwise_storage_failing", "1 while writes fail", failing)
        working = self._recogniser.is_working()
        yield GaugeMetricFamily("seatwise_working", "1 while looks reach the room", working)
        yield GaugeMetricFamily(
            "seatwise_clock_seconds", "The wall clock, as a Unix time", time.time()
        )

    def _count(self, look: SeatLook, _: Scores | None) -> None:
        self._looks[look.seen].inc()
        observation = look.observation
        if look.seen is not Seen.UNUSABLE:
            self._age.observe(observation.age_s)
        if look.seat == observation.seats[0].seat:  # once for the camera
            self._vectors.inc(sum(face.vector is not None for face in observation.faces))


class ClusterMetrics(Collector):
    """The metrics of the broker and the workers."""

    def __init__(self, describe: Callable[[], ClusterRecord], dropped: Mapping[str, int]) -> None:
        self._describe, self._dropped = describe, dropped

    def collect(self) -> Iterator[Metric]:
        cluster = self._describe()
        connected = bool(cluster.broker and cluster.broker.connected)
        yield GaugeMetricFamily("seatwise_broker_connected", "1 while NATS answers", connected)
        yield GaugeMetricFamily(
            "seatwise_unwatched_seats", "Seats that no worker holds", len(cluster.unwatched)
        )
        full = any(worker.state is WorkerState.FULL for worker in cluster.workers)
        yield GaugeMetricFamily("seatwise_node_full", "1 while any worker is full", full)
        late_s = max((worker.late_s for worker in cluster.workers), default=0)
        yield GaugeMetricFamily("seatwise_look_lateness_seconds", "At the worst worker", late_s)
        states = GaugeMetricFamily("seatwise_workers", "By state", labels=["state"])
        for state in WorkerState:
            states.add_metric([state], sum(worker.state is state for worker in cluster.workers))
        yield states

        families = [
            GaugeMetricFamily(f"seatwise_worker_{name}", meaning, labels=["worker"])
            for name, meaning in (
                ("seats", "Seats that it holds"),
                ("capacity", "The most seats that it takes"),
                ("load", "The share of its cores that it uses"),
                ("lateness_seconds", "How long its looks wait for a thread"),
            )
        ]
        for worker in cluster.workers:
            values = len(worker.seats), worker.capacity, worker.load, worker.late_s
            for family, value in zip(families, values, strict=True):
                family.add_metric([worker.name], value)
        yield from families

        dropped = CounterMetricFamily(
            "seatwise_observations_dropped", "From workers, by reason", labels=["reason"]
        )
        for reason, count in self._dropped.items():
            dropped.add_metric([reason], count)
        yield dropped
