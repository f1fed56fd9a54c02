"""A room set up as docs/cluster.md says: TLS, a user for each role, a camera with a password."""

import asyncio
import json
import ssl
import subprocess
import sys
from pathlib import Path

import nats
import pytest

from seatwise.config.file import load_config
from seatwise.domain.picture import from_jpeg
from seatwise.tools.demo.stage import Stage
from seatwise.tools.doctor.results import Installation
from seatwise.tools.doctor.workers import check_workers
from tests.broker import Cluster
from tests.cast import NAMES, SeatCamera, actor
from tests.harness import Site, until
from tests.rtsp import RATE, Publisher, encode, rtsp_server

SCRIPT = Path(__file__).parents[2] / "deploy" / "broker.sh"
PASSWORD = "camera-password-for-tests"


@pytest.fixture
def camera(tmp_path, tool):
    stage, sitter = Stage(), actor(NAMES[0])
    clip = encode(tmp_path / "clip.mkv", (stage.draw(sitter, n / RATE) for n in range(2 * RATE)))
    with (
        rtsp_server(tmp_path, tool("mediamtx"), PASSWORD) as address,
        Publisher(f"rtsp://{address}/seat", clip),
    ):
        yield f"rtsp://viewer:{PASSWORD}@{address}/seat"


async def client_of(url, ca, **options):
    return await nats.connect(url, tls=ssl.create_default_context(cafile=ca), **options)


async def first_name(url, ca, cause):
    async with await client_of(url, ca) as client:
        events = await client.subscribe("hall.events")
        await client.flush()
        await asyncio.to_thread(cause)
        while not (event := json.loads((await events.next_msg(60)).data)).get("person"):
            pass
        return event


def enrol_live(site, name):
    draft = "/api/v1/drafts/" + site.http.post("/api/v1/drafts", json={"name": name}).json()["id"]
    site.http.post(f"{draft}/capture", json={"seat": 1}).raise_for_status()
    site.http.post(f"{draft}/store", json={}).raise_for_status()


async def all_stored(address, ca):
    async with await client_of(str(address), ca, user="central", password=address.secret) as client:
        jetstream = client.jetstream()
        streams = [stream.config.name for stream in await jetstream.streams_info()]
        bucket = await jetstream.key_value("hall")
        return streams, [(await bucket.get(key)).value for key in await bucket.keys()]


def test_a_secured_room_enrols_through_a_worker_and_the_broker_keeps_only_leases(
    tmp_path, tool, models, camera
):
    tool("openssl")
    with Cluster(tmp_path, [], tool("nats-server")) as cluster:
        site, broker, ca = cluster.site, cluster.broker, cluster.site.folder / "broker.crt"
        subprocess.run([SCRIPT, site.folder, f"127.0.0.1:{broker.port}", "hall"], check=True)
        broker.options = "-c", site.folder / "nats-server.conf"
        broker.start()
        site.configure([camera], (site.folder / "central.toml").read_text())
        site.start()
        until(lambda: "no worker has room" in site.log.read_text())
        assert cluster.describe()["unwatched"] == [1]

        url = load_config(site.folder / "worker.toml").cluster.url
        login = {"url": f"tls://worker:{url.secret}@127.0.0.1:{broker.port}"}
        login["keys"] = f'room = "hall"\nca = "{ca}"'
        cluster.add_worker("a", **login)
        site.await_seat(1, state="unknown")
        assert from_jpeg(site.http.get("/api/v1/seats/1/picture").content).width == 480
        events_url = (site.folder / "events.url").read_text().strip()
        event = asyncio.run(first_name(events_url, ca, lambda: enrol_live(site, NAMES[0])))
        assert (event["type"], event["seat"], event["person"]["name"]) == ("seat", 1, NAMES[0])

        refused = cluster.add_worker("b", top='engine = "classic"', **login)
        assert refused.process.wait(60) == 2
        assert "eof_received" not in refused.log.read_text()
        assert "refused. The worker's models are classic" in refused.log.read_text()
        until(lambda: cluster.listed("b").get("state") == "refused")

        config = load_config(site.config)
        streams, values = asyncio.run(all_stored(config.cluster.url, ca))
        assert streams == ["KV_hall"]
        assert len(values) >= 2 and max(map(len, values)) < 600  # a vector alone takes 684
        files = [path.read_bytes() for path in broker.store.rglob("*") if path.is_file()]
        logs = [path.read_bytes() for path in tmp_path.glob("*/*.log")]
        for secret in (PASSWORD, url.secret, config.cluster.url.secret, NAMES[0]):
            assert not any(secret.encode() in kept for kept in values + files + logs)

        found = [finding.detail for finding in check_workers(Installation(config))]
        assert found[1].startswith("a: 1 of 10 seats, load") and found[2] == "b is refused"
        assert site.http.get("/api/v1/workers", headers={"Authorization": ""}).status_code == 401


@pytest.mark.slow
def test_a_second_central_node_and_a_worker_of_another_protocol_are_turned_away(tmp_path, tool):
    with (
        SeatCamera() as camera,
        Cluster(tmp_path, [camera.address], tool("nats-server"), "classic") as cluster,
        Site(tmp_path / "second", [camera.address], "classic", cluster.extra) as second,
    ):
        cluster.broker.start()
        cluster.site.start()
        cluster.add_worker("a", capacity=None)
        cluster.await_shares(a=1)
        result = second.run("serve")
        assert result.returncode == 2
        assert 'Another `seatwise serve` has the room "seatwise"' in result.stderr

        newer = "import seatwise.cluster.wire as w, seatwise.cli as c; w.PROTOCOL = '9'; c.main()"
        refused = cluster.add_worker("b", command=[sys.executable, "-c", newer])
        assert refused.process.wait(60) == 2
        assert "The worker speaks protocol 9" in refused.log.read_text()
        assert "protocol 9" in until(lambda: cluster.listed("b"))["problem"]
        cluster.site.await_seat(1, state="empty", camera="ok")
        assert cluster.holdings() == {"a": [1]}
