"""Streams, sites and meters for the capacity benchmark."""

import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

from tests.harness import Site
from tests.rtsp import RATE, Publisher, rtsp_server


def cpu_s(pid):
    """The CPU time of a process and all its descendants."""
    parent = psutil.Process(pid)
    return sum(sum(one.cpu_times()[:4]) for one in [parent, *parent.children(recursive=True)])


def cost_ms(pid, seats, seconds):
    """CPU milliseconds for each second of each seat."""
    before, start = cpu_s(pid), time.monotonic()
    time.sleep(seconds)
    return (cpu_s(pid) - before) / (time.monotonic() - start) / seats * 1000


@contextmanager
def streams(files):
    """A publisher for each file, on one RTSP server."""
    if not shutil.which("mediamtx"):
        sys.exit("The benchmark needs mediamtx on PATH; .ci/run shows how to install it.")
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        address = stack.enter_context(rtsp_server(Path(folder)))
        yield [
            stack.enter_context(Publisher(f"rtsp://{address}/seat{index}", file))
            for index, file in enumerate(files)
        ]


@contextmanager
def enrolled(photos, engine="neural", stills=False):
    """A site with these people, not started yet. For `stills`, its picture check is off."""
    with (
        tempfile.TemporaryDirectory() as folder,
        Site(Path(folder), engine=engine, stills=stills) as site,
    ):
        if photos:
            result = site.run("enroll", photos)
            assert result.returncode in (0, 1), result.stderr
        yield site


@contextmanager
def serving(site, sources, prefix=()):
    """Starts with no memory of the seating of the last run."""
    site.configure(sources, "[room]\nrestore_s = 0")
    site.start(prefix)
    try:
        yield site.process.pid
    finally:
        site.stop()


def baseline_ms(kind, urls, seconds):
    """Fails unless the baseline keeps up with every stream."""
    command = [sys.executable, "-m", "benchmarks.capacity.baselines", kind, *urls]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        try:
            counts = map(int, process.stdout)
            while next(counts) < 2 * RATE:
                pass
            first, before, start = next(counts), cpu_s(process.pid), time.monotonic()
            last = [next(counts) for _ in range(seconds)][-1]
            elapsed_s = time.monotonic() - start
            assert (last - first) / elapsed_s > 0.9 * RATE, f"the {kind} baseline fell behind"
            return (cpu_s(process.pid) - before) / elapsed_s / len(urls) * 1000
        finally:
            process.kill()


def names(site):
    seats = site.http.get("/api/v1/seats").json()["seats"]
    return [seat["person"] and seat["person"]["name"] for seat in seats]


def tally(site, truth):
    """How many seats have the right name now, and how many a wrong one."""
    pairs = list(zip(names(site), truth, strict=True))
    right = sum(name is not None and name == true for name, true in pairs)
    return {"named": right, "wrong": sum(name is not None for name, _ in pairs) - right}
