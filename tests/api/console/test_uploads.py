import itertools
import resource
import socket
import struct
import zlib

import psutil
import pytest

from seatwise.live import drafts
from tests.drafts import RemoteDraft, photo, zipped
from tests.harness import TOKEN
from tests.stand import Stand

HEADROOM = 400_000_000


def png_of(side_px):
    """A small file that declares a huge picture."""

    def chunk(kind, body):
        return (
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        )

    header = chunk(b"IHDR", struct.pack(">2I5B", side_px, side_px, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(10**6)))


@pytest.fixture
def capped(site):
    """A draft, in a daemon whose processes may each take only a little more memory."""
    draft = RemoteDraft(site).roster("Name\nA\nB")
    draft.send("B.pgm", photo(0)).raise_for_status()
    daemon = psutil.Process(site.process.pid)
    processes = [daemon, *daemon.children()]
    for process in processes:
        cap = process.memory_info().data + HEADROOM
        process.rlimit(resource.RLIMIT_DATA, (cap, resource.RLIM_INFINITY))
    yield draft
    for process in processes:
        process.rlimit(resource.RLIMIT_DATA, (resource.RLIM_INFINITY,) * 2)


def test_uploads_past_a_limit_are_refused_under_a_memory_cap_and_leave_no_file(site, capped):
    files = set(site.folder.rglob("*"))
    assert capped.send("A.jpg", itertools.repeat(bytes(10**6), 41)).status_code == 413
    bomb = capped.send("photos.zip", zipped({"A.jpg": bytes(60_000_000)}))
    assert "expands to over" in bomb.json()["detail"]
    capped.send("A.png", png_of(5001))
    capped.send("A (2).png", png_of(60_000))
    refusals = [file["refusal"] for file in capped.entries()["A"]["files"]]
    assert ["megapixels" in refusal for refusal in refusals] == [True, True]
    assert site.http.post("/api/v1/people", json={"name": "x" * 10**6}).status_code == 413
    assert set(site.folder.rglob("*")) == files
    assert capped.store()["samples_added"] == 1


@pytest.mark.parametrize(("name", "size"), [("A.jpg", 4 * 10**7 + 1), ("A.zip", 4 * 10**9 + 1)])
def test_a_declared_size_past_the_limit_is_refused_before_the_body_comes(site, name, size):
    url = RemoteDraft(site, name="A").url
    with socket.create_connection(("127.0.0.1", site.port), 30) as connection:
        connection.sendall(
            f"POST {url}/files?name={name} HTTP/1.1\r\nHost: x\r\n"
            f"Authorization: Bearer {TOKEN}\r\nContent-Length: {size}\r\n\r\n".encode()
        )
        assert b" 413 " in connection.recv(100)


def test_a_path_in_a_zip_is_only_a_name(site, tmp_path):
    files = set(site.folder.parent.rglob("*.pgm"))
    draft = RemoteDraft(site).roster("Name\nA\nB\nC")
    paths = ["../A.pgm", f"{tmp_path}/B.pgm", "..\\..\\C.pgm"]
    draft.send("photos.zip", zipped({path: photo(index) for index, path in enumerate(paths)}))
    assert draft.store()["samples_added"] == 3
    assert set(site.folder.parent.rglob("*.pgm")) == files


def test_photos_are_examined_at_the_lowest_priority_and_a_crash_there_harms_nothing(site):
    draft = RemoteDraft(site, name="A")
    draft.send("1.pgm", photo(0))
    children = psutil.Process(site.process.pid).children()
    examiners = [child for child in children if "spawn_main" in " ".join(child.cmdline())]
    assert 19 in {examiner.nice() for examiner in examiners}
    for examiner in examiners:
        examiner.kill()
    for _ in range(2):
        draft.send("2.pgm", photo(0, 1)).raise_for_status()
    assert draft.store()["samples_added"] == 2


@pytest.mark.parametrize(
    "body",
    ['{"name": NaN}', '{"name": "\\ud800"}', '{"name": "A", "\\ud800": 1}', "[" * 10**5],
    ids=range(4),
)
def test_a_body_that_makes_no_sense_gets_a_plain_refusal(site, body):
    reply = site.http.post(
        "/api/v1/people", content=body, headers={"Content-Type": "application/json"}
    )
    assert reply.status_code in (400, 422) and reply.json()["detail"]


def test_drafts_are_bounded_in_bytes_and_idle_ones_make_room(tmp_path, monkeypatch):
    monkeypatch.setattr(drafts, "MAX_HELD_BYTES", 100 * drafts.ENTRY_BYTES)

    def roster(rows):
        return "Name\n" + "".join(f"P{number}\n" for number in range(rows))

    with Stand(tmp_path) as stand:
        first = RemoteDraft(stand).roster(roster(60))
        refused = stand.http.put(f"{RemoteDraft(stand).url}/roster", content=roster(101))
        assert "open drafts hold" in refused.json()["detail"] and len(first.entries()) == 60
        assert len(RemoteDraft(stand).roster(roster(70)).entries()) == 70
        assert stand.http.get(first.url).status_code == 404
