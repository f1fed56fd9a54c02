"""Real video over real sockets into the real daemon, as a subscriber sees it."""

import itertools
from contextlib import ExitStack, closing

import cv2
import pytest

from seatwise.domain.picture import to_jpeg
from seatwise.tools.demo.meeting import Unit
from tests.harness import Site, Subscriber, name_in, until
from tests.rtsp import RATE, Publisher, encode, relay, rtsp_server
from tests.scenes import back_and_forth, emptied, fitted, frames_of

FIRST, SECOND, STRANGER = "p34", "p45", "p40"


@pytest.fixture(scope="module")
def reels(data, neural):
    """What a camera can show. None is the empty seat, which is composed."""
    reels = {
        name: [fitted(one, (640, 360)) for one in frames_of(data / "seated" / name / "1.mp4", 0, 2)]
        for name in (FIRST, SECOND, STRANGER)
    }
    reels[None] = [emptied(neural, reels[FIRST][0])]
    return {name: back_and_forth(images, 4) for name, images in reels.items()}


@pytest.fixture
def photos(data, tmp_path):
    """From parts of the clips that are not played."""
    for name, time_s in itertools.product((FIRST, SECOND), (4, 6, 8)):
        image = frames_of(data / "seated" / name / "1.mp4", time_s, time_s + 0.2)[0]
        (tmp_path / "photos" / name).mkdir(parents=True, exist_ok=True)
        cv2.imwrite(str(tmp_path / "photos" / name / f"{time_s}.jpg"), image)
    return tmp_path / "photos"


@pytest.fixture
def cameras(request, reels, tmp_path, tool):
    """Two cameras' addresses, and a function that sets what each shows."""
    with ExitStack() as stack:
        if request.param == "rtsp":
            address = stack.enter_context(rtsp_server(tmp_path, tool("mediamtx")))
            files = {
                name: encode(tmp_path / f"{name}.mkv", images, bitrate=800_000)
                for name, images in reels.items()
            }
            units = [
                stack.enter_context(Publisher(f"rtsp://{address}/{seat}", files[None]))
                for seat in (1, 2)
            ]
            sources = [unit.url for unit in units]

            def show(unit, name):
                unit.play(files[name])
        else:
            units = [stack.enter_context(closing(Unit(lambda _: None))) for _ in (1, 2)]
            sources = [unit.address for unit in units]

            def show(unit, name):
                # At full speed, calm looks would meet the same two frames of the loop for ever.
                frames, rate = reels[name], 0.9 * RATE
                unit.shoot = lambda time_s: to_jpeg(frames[int(time_s * rate) % len(frames)])

        yield sources, lambda *names: list(map(show, units, names, strict=True))


@pytest.mark.parametrize(
    ("cameras", "engine_name"),
    [("rtsp", "neural"), ("zeromq", "neural"), ("zeromq", "classic")],
    indirect=["cameras"],
)
def test_arrivals_a_swap_a_stranger_and_a_departure(cameras, engine_name, photos, tmp_path):
    sources, show = cameras
    with (
        Site(tmp_path / "site", sources, engine_name, stills=False) as site,
        Subscriber(site) as subscriber,
    ):
        assert site.run("enroll", photos).returncode == 0
        site.start()
        until(lambda: subscriber.events)
        for names, expected in (
            ((None, None), ("empty", "empty")),
            ((FIRST, SECOND), (FIRST, SECOND)),
            ((SECOND, FIRST), (SECOND, FIRST)),
            ((STRANGER, None), ("unknown", "empty")),
        ):
            show(*names)
            for seat, wanted in enumerate(expected, 1):
                named = wanted in (FIRST, SECOND)
                site.await_seat(seat, **{"name" if named else "state": wanted}, camera="ok")
        snapshot = site.http.get("/api/v1/seats").json()
        until(lambda: subscriber.events[-1]["seq"] >= snapshot["seq"])
        assert site.stop() == 0

    for seat, order in ((1, [FIRST, SECOND]), (2, [SECOND, FIRST])):
        events = subscriber.seat_events(seat)
        assert [name for name in map(name_in, events) if name] == order
        assert [one["previous"] for one in events[1:]] == [one["person"] for one in events[:-1]]
        assert snapshot["seats"][seat - 1].items() <= events[-1].items()
    numbers = [event["seq"] for event in subscriber.events if event["type"] != "heartbeat"]
    assert numbers == list(range(numbers[0], numbers[-1] + 1))
    assert not any(name in site.log.read_text() for name in (FIRST, SECOND))


def test_h265_with_lost_packets_never_reads_as_an_empty_seat(reels, photos, tmp_path, tool, models):
    clip = encode(tmp_path / "clip.mkv", map(fitted, reels[SECOND]), "h265")
    with (
        rtsp_server(tmp_path, tool("mediamtx")) as server,
        Publisher(f"rtsp://{server}/seat", clip),
        relay(server, loss=0.05) as (address, *_),
        Site(tmp_path / "site", [f"rtsp://{address}/seat"], stills=False) as site,
    ):
        site.run("enroll", photos)
        site.start().await_seat(1, SECOND, timeout_s=90)
        until(lambda: site.metric("seatwise_looks_total") > 10, 90)
        assert site.metric('seatwise_looks_total{seen="vacant"}') == 0
        assert name_in(site.seat(1)) == SECOND
