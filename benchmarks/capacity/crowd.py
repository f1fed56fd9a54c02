"""Many seats on one core: everyone sits down at once, and then stays."""

import os
import statistics
import time

import psutil

from benchmarks.capacity import footage
from benchmarks.capacity.delay import wait_s
from benchmarks.capacity.rig import cost_ms, enrolled, serving, streams, tally
from tests.harness import Subscriber, name_in, until

STEPS = (8, 32, 64, 96)


def crowd(site, seats, seconds):
    """The daemon has the first core to itself. Cameras and the RTSP server share the others."""
    people = list(footage.studio())[:seats]
    files = [footage.swaying(name) for name in people]
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores - {min(cores)} or cores)
    try:
        with (
            streams([footage.swaying(None)] * seats) as publishers,
            Subscriber(site) as subscriber,
            serving(site, [p.url for p in publishers], ["taskset", "-c", str(min(cores))]) as pid,
        ):
            until(lambda: site.metric('seatwise_seats{state="empty"}') == seats)
            time.sleep(3)
            for publisher, file in zip(publishers, files, strict=True):
                publisher.play(file)
            time.sleep(12)
            spans = [span(site, pid, seats, min(seconds, 60)) for _ in range(-(-seconds // 60))]
            result, peak_mb = tally(site, people), peak_memory_mb(pid)
    finally:
        os.sched_setaffinity(0, cores)

    sat_at = min(one.started_at[file] for one, file in zip(publishers, files, strict=True))
    waits = [
        wait_s(subscriber.seat_events(seat), sat_at, lambda event, who=who: name_in(event) == who)
        for seat, who in enumerate(people, 1)
    ]
    published = filter(name_in, subscriber.seat_events())
    return result | {
        "seats": seats,
        "seconds": seconds,
        "wrong": sum(name_in(event) != people[event["seat"] - 1] for event in published),
        "named_median_s": statistics.median(waits),
        "named_worst_s": max(waits),
        "seatwise_ms": statistics.mean(one["ms"] for one in spans),
        "picture_age_s": [one["age_s"] for one in spans],
        "memory_mb": [one["mb"] for one in spans],
        "peak_mb": peak_mb,
    }


def span(site, pid, seats, seconds):
    def ages():
        return [site.metric(f"seatwise_picture_age_seconds_{part}") for part in ("sum", "count")]

    before, cost, after = ages(), cost_ms(pid, seats, seconds), ages()
    age_s = (after[0] - before[0]) / (after[1] - before[1])
    return {"ms": cost, "age_s": age_s, "mb": psutil.Process(pid).memory_info().rss / 1e6}


def peak_memory_mb(pid):
    with open(f"/proc/{pid}/status") as status:  # noqa: PTH123
        return next(int(line.split()[1]) for line in status if "VmHWM" in line) * 1024 / 1e6


def scaling():
    with enrolled(footage.studio_enrolment(), stills=True) as site:
        return [crowd(site, seats, 16) for seats in STEPS]


def endurance():
    with enrolled(footage.studio_enrolment(), stills=True) as site:
        return crowd(site, 64, 600)


def plot(results, path):
    import matplotlib.pyplot as plt

    steps, headline = results["scaling"], results.get("headline")
    seats = [step["seats"] for step in steps]
    figure, (cost, delay) = plt.subplots(1, 2, figsize=(9, 3.2), layout="constrained")
    cost.plot(seats, [s["seatwise_ms"] * s["seats"] / 10 for s in steps], "o-", label="Seatwise")
    for kind, label in (("recipe", "usual recipe"), ("grab", "grab() alone")) if headline else ():
        cost.axline(
            (0, 0),
            slope=headline[f"{kind}_ms"] / 10,
            label=label,
            color="grey",
            linestyle="--" if kind == "recipe" else ":",
        )
    cost.set(xlabel="Settled seats", ylabel="% of one core", xlim=0, ylim=(0, 100))
    for key, label in (("named_worst_s", "last"), ("named_median_s", "median")):
        delay.plot(seats, [step[key] for step in steps], "o-", label=label)
    delay.set(xlabel="People who sit down at once", ylabel="Seconds until named", xlim=0, ylim=0)
    cost.legend()
    delay.legend()
    figure.savefig(path, dpi=100)
