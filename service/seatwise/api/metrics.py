"""The room's Prometheus metrics."""

from collections import Counter as Tally
from collections.abc import Iterator

from prometheus_client import Counter, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from seatwise.domain.looks import CameraHealth, SeatLook, Seen
from seatwise.domain.seats import SeatState
from seatwise.live.node import Node
from seatwise.recognition.scores import Scores


class RoomMetrics(Collector):
    def __init__(self, node: Node) -> None:
        self._node, registry = node, node.metrics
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
        node.venue.journal.listeners.append(lambda event: events.labels(event.type).inc())
        node.venue.observers.append(self._count)
        ProcessCollector(registry=registry)
        registry.register(self)

    def collect(self) -> Iterator[GaugeMetricFamily]:
        venue = self._node.venue
        records = [seat.record for seat in venue.room.seats.values()]
        for name, label, values, counts in (
            ("seats", "state", SeatState, Tally[str](record.state for record in records)),
            ("cameras", "health", CameraHealth, Tally[str](record.camera for record in records)),
        ):
            family = GaugeMetricFamily(f"seatwise_{name}", f"By {label}", labels=[label])
            for value in values:
                family.add_metric([value], counts[value])
            yield family
        yield GaugeMetricFamily("seatwise_people", "People in the gallery", len(venue.people))
        failing = venue.journal.fault is not None
        yield GaugeMetricFamily("seatwise_storage_failing", "1 while writes fail", failing)

    def _count(self, look: SeatLook, _: Scores | None) -> None:
        self._looks[look.seen].inc()
        observation = look.observation
        if look.seen is not Seen.UNUSABLE:
            self._age.observe(observation.age_s)
        if look.seat == observation.seats[0].seat:  # once for the camera
            self._vectors.inc(sum(face.vector is not None for face in observation.faces))
