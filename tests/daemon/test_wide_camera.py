"""Four people at one table before one camera, over RTSP, with default settings."""

import time
from contextlib import ExitStack

import cv2
import pytest

from tests.broker import Cluster
from tests.harness import Site, Subscriber, name_in
from tests.rtsp import Publisher, encode, relay, rtsp_server
from tests.scenes import back_and_forth, frames_of

SIDES = [0.14, 0.35, 0.56, 0.79, 1.0]
"""Where the four seats' regions meet."""
NAMES = ["Seat one", "Seat two", "Seat three", "Seat four"]


@pytest.fixture(scope="module")
def table(data, tmp_path_factory):
    """The first 8 s as a stream, in which the brochures are passed, and photos from after that."""
    folder, images = tmp_path_factory.mktemp("table"), frames_of(data / "table" / "four-people.mp4")
    for name, left, right in zip(NAMES, SIDES, SIDES[1:]):
        (folder / "photos" / name).mkdir(parents=True)
        for index in (210, 230, 249):
            photo = images[index][190:450, round(left * 1280) : round(right * 1280)]
            cv2.imwrite(str(folder / "photos" / name / f"{index}.jpg"), photo)
    return encode(folder / "table.mkv", back_and_forth(images[:200])), folder / "photos"


@pytest.mark.parametrize("workers", [0, 2], ids=["one node", "a cluster"])
def test_four_seats_share_one_connection_and_keep_their_names(
    table, workers, tmp_path, tool, all_models, monkeypatch
):
    monkeypatch.setenv("SEATWISE_MODELS", str(all_models))
    with ExitStack() as stack:
        server = stack.enter_context(rtsp_server(tmp_path, tool("mediamtx")))
        stack.enter_context(Publisher(f"rtsp://{server}/table", table[0]))
        address, _, connections = stack.enter_context(relay(server))
        seats = [
            {"source": f"rtsp://{address}/table", "region": [left, 0.1, right - left, 0.65]}
            for left, right in zip(SIDES, SIDES[1:])
        ]
        if workers:
            cluster = stack.enter_context(
                Cluster(tmp_path, seats, tool("nats-server"), stills=False)
            )
            cluster.broker.start()
            for number in range(workers):
                cluster.add_worker(f"worker-{number}")
            site = cluster.site
        else:
            site = stack.enter_context(Site(tmp_path / "site", seats, stills=False))
        site.run("enroll", table[1])
        subscriber = stack.enter_context(Subscriber(site))
        site.start()
        for seat, name in enumerate(NAMES, 1):
            site.await_seat(seat, name)
        time.sleep(17)  # the whole clip, forward and backward
        assert len(connections) == 1
        assert "MiniFASNetV2" not in site.http.get("/api/v1/ready").text
    for seat, name in enumerate(NAMES, 1):
        shown = [name_in(event) for event in subscriber.seat_events(seat)]
        assert set(shown[shown.index(name) :]) == {name} and set(shown) <= {name, None}
