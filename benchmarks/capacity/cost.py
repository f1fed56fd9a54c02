"""CPU for each settled seat, beside the baselines."""

import statistics
import time
import timeit
from contextlib import ExitStack, closing
from dataclasses import asdict

import cv2
import numpy as np

from benchmarks.capacity import footage
from benchmarks.capacity.baselines import opencv_sface
from benchmarks.capacity.rig import baseline_ms, cost_ms, enrolled, serving, streams, tally
from seatwise.tools.demo.meeting import Unit
from seatwise.tools.doctor.capacity import time_stages
from seatwise.vision.engine import load_engine
from tests.rtsp import RATE

SETTLE_S = 8
BASELINE_SEATS = 4
FORMAT_SEATS = 8
FORMAT_PLAYED_S = 4
FORMATS = {
    "720p H.264": {},
    "1080p H.264, 4 Mb/s": {"size": (1920, 1080), "bitrate": 4_000_000},
    "720p H.265": {"codec": "h265"},
    "720p MJPEG, 16 Mb/s": {"codec": "mjpeg", "bitrate": 16_000_000},
    "720p H.264, 4 s GOP": {"gop": 4 * RATE},
}


def measure(site, sources, truth, seconds):
    with serving(site, sources) as pid:
        time.sleep(SETTLE_S)
        before = site.metric("seatwise_looks_total"), site.metric("seatwise_vectors_total")
        result = {"seatwise_ms": cost_ms(pid, len(sources), seconds)}
        for name, count in zip(("looks", "vectors"), before, strict=True):
            total = site.metric(f"seatwise_{name}_total")
            result[f"{name}_per_s"] = (total - count) / seconds / len(sources)
        return result | {"seats": len(sources)} | tally(site, truth)


def headline():
    """Sixteen settled seats. The baselines take the same streams, four at a time."""
    people = list(footage.sitters())[:16]
    files = [footage.settled(name) for name in people]
    with enrolled(footage.enrolment(False)) as site, streams(files) as publishers:
        urls = [publisher.url for publisher in publishers]
        result = measure(site, urls, people, 40)
        for kind in ("recipe", "grab"):
            groups = [urls[at : at + BASELINE_SEATS] for at in range(0, 16, BASELINE_SEATS)]
            result[f"{kind}_ms"] = sum(baseline_ms(kind, one, 5) for one in groups) / len(groups)
            result[f"{kind}_ratio"] = result[f"{kind}_ms"] / result["seatwise_ms"]
    return result


def formats():
    """Other cameras, the other engine, and empty seats."""
    people, results = list(footage.sitters())[:FORMAT_SEATS], {}

    def over_rtsp(site, files, truth):
        with streams(files) as publishers:
            urls = [publisher.url for publisher in publishers]
            return measure(site, urls, truth, 16) | {
                "recipe_ms": baseline_ms("recipe", urls[:3], 4)
            }

    def settled(**encoding):
        return [footage.settled(name, longest_s=FORMAT_PLAYED_S, **encoding) for name in people]

    with enrolled(footage.enrolment(False)) as site:
        for label, encoding in FORMATS.items():
            results[label] = over_rtsp(site, settled(**encoding), people)
        nobody = [None] * len(people)
        results["empty seats"] = over_rtsp(site, [footage.empty(name) for name in people], nobody)
        reels = [footage.jpegs(name, FORMAT_PLAYED_S) for name in people]
        for rate in (5, 25):
            with ExitStack() as stack:
                units = [stack.enter_context(closing(Unit(looping(r), rate))) for r in reels]
                sources = [unit.address for unit in units]
                results[f"720p ZeroMQ, {rate} fps"] = measure(site, sources, people, 16)
    with enrolled(footage.enrolment(True), "classic") as site:
        results["classic"] = over_rtsp(site, settled(), people)
        results["classic, empty seats"] = over_rtsp(site, map(footage.empty, people), nobody)
    return results


def stages():
    """Single calls on one core, as `seatwise doctor` times them, and OpenCV's SFace."""
    cv2.setNumThreads(1)
    results = {name: asdict(time_stages(load_engine(name))) for name in ("neural", "classic")}
    reference = opencv_sface()
    face = np.zeros((112, 112, 3), np.uint8)
    times = timeit.repeat(lambda: reference.feature(face), number=1, repeat=21)
    return results | {"opencv_sface_ms": 1000 * statistics.median(times)}


def looping(reel):
    return lambda time_s: reel[round(time_s * RATE) % len(reel)]
