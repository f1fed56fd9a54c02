"""The stated limits keep a room of 32 seats inside 1 GB."""

import io
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

import PIL.Image
import psutil
import pytest

from seatwise.live.drafts import MAX_UPLOAD_BYTES
from tests.cast import NAMES, SeatCamera
from tests.drafts import RemoteDraft
from tests.harness import TOKEN, Site, until

A, B = NAMES[:2]
CAP_BYTES = 10**9


def largest(data, kind, mode="RGB", side_px=5000, **options):
    """A portrait at the limit of pixels, padded to the limit of bytes."""
    image = PIL.Image.open(data / "london" / "002" / "neutral.jpg").resize((side_px, side_px))
    image.convert(mode).save(file := io.BytesIO(), kind, **options)
    return file.getvalue().ljust(MAX_UPLOAD_BYTES, b"\0")


@contextmanager
def peak_memory(site):
    """Of the whole process tree, with shared pages counted once."""
    daemon, peak, stop = psutil.Process(site.process.pid), [0], threading.Event()

    def watch():
        while not stop.wait(0.02):
            with suppress(psutil.Error):
                tree = [daemon, *daemon.children(recursive=True)]
                peak[0] = max(peak[0], sum(one.memory_full_info().pss for one in tree))

    (watcher := threading.Thread(target=watch)).start()
    try:
        yield peak
    finally:
        stop.set()
        watcher.join()


def stall(site, count, stack):
    """Requests that never end: with nothing, in the header, and in the body."""
    head = b"POST /api/v1/people HTTP/1.1\r\nHost: x\r\nContent-Length: 1000000\r\n"
    token = f"Authorization: Bearer {TOKEN}\r\n".encode()
    starts = [b"", head, head + b"\r\n" + bytes(990_000), head + token + b"\r\n" + bytes(990_000)]
    connections = []
    for number in range(count):
        connection = stack.enter_context(socket.create_connection(("127.0.0.1", site.port), 60))
        with suppress(OSError):
            connection.sendall(starts[number % len(starts)])
        connections.append(connection)
    return connections


def await_closing(connections):
    for connection in connections:
        with suppress(ConnectionResetError):
            while connection.recv(65536):
                pass


def test_unfinished_requests_are_ended_and_hold_little_memory(known_three):
    with Site(known_three, ["tcp://127.0.0.1:1"]).start() as site, ExitStack() as stack:
        before = psutil.Process(site.process.pid).memory_full_info().pss
        with peak_memory(site) as peak:
            connections = stall(site, 400, stack)
            site.http.post("/api/v1/meetings", json={"title": "Meanwhile"}).raise_for_status()
        await_closing(connections)
        assert peak[0] - before < 100_000_000
        assert "Traceback" not in site.log.read_text()


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_the_largest_uploads_and_1000_stalled_requests_leave_32_seats_served(known_three, data):
    uploads = {
        "alpha.png": largest(data, "PNG", "RGBA", compress_level=1),
        "plain.jpg": largest(data, "JPEG", side_px=10_000),
        "progressive.jpg": largest(data, "JPEG", progressive=True, subsampling=0),
        "photo.webp": largest(data, "WEBP", method=0),
    }
    with ExitStack() as stack:
        cameras = [stack.enter_context(SeatCamera(A if n == 0 else None)) for n in range(32)]
        site = stack.enter_context(Site(known_three, [one.address for one in cameras]))
        site.start().await_seat(1, A)

        def upload(name):
            (draft := RemoteDraft(site, name="Large")).send(name, uploads[name]).raise_for_status()
            return draft.entries()["Large"]["files"][0]["refusal"]

        with peak_memory(site) as peak, ThreadPoolExecutor(2) as pool:
            refusals = pool.map(upload, [name for name in uploads for _ in range(2)])
            time.sleep(1)
            cameras[0].show(B)
            site.await_seat(1, B, 10)
            assert set(refusals) == {None}
            connections = stall(site, 1000, stack)
            cameras[0].show(A)
            site.await_seat(1, A, 10)
        print(f"\nThe peak was {peak[0] / 1e6:.0f} MB")
        assert peak[0] < CAP_BYTES
        await_closing(connections)
        until(lambda: site.metric('seatwise_cameras{health="ok"}') == 32)
