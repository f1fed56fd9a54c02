"""Credentials, TLS and what a node says when the broker will not have it."""

import asyncio
import subprocess
import sys

import pytest

from seatwise.cluster.broker import BrokerRefused, BrokerUnreachable, connected, tls_context
from seatwise.config.cluster import ClusterConfig
from seatwise.domain.errors import SeatwiseError
from tests.broker import SECRET, Broker
from tests.harness import Site


def reach(central=True, **keys):
    async def connect():
        async with connected(ClusterConfig.model_validate(keys), "test", central) as connection:
            return await connection.bucket.status()

    return asyncio.run(connect())


@pytest.fixture
def start(tmp_path, tool):
    brokers = []

    def start(*options):
        brokers.append(Broker(tmp_path, tool("nats-server"), options))
        return f"127.0.0.1:{brokers[-1].start().port}"

    yield start
    for broker in brokers:
        broker.kill()


@pytest.fixture
def pair(tmp_path, tool):
    def make(name):
        certificate, key = tmp_path / f"{name}.crt", tmp_path / f"{name}.key"
        options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
        address = "-addext", "subjectAltName=IP:127.0.0.1"
        command = [tool("openssl"), *options.split(), *address, "-out", certificate, "-keyout", key]
        subprocess.run(command, check=True, capture_output=True)
        return certificate, key

    return make


def test_the_central_node_makes_a_bucket_in_memory_and_a_worker_waits_for_it(start):
    url = f"{SECRET}@{start('-js', '--auth', SECRET)}"
    with pytest.raises(BrokerUnreachable, match='No central node has opened the room "hall"'):
        reach(central=False, url=url, room="hall")
    bucket = reach(url=url, room="Hall")
    assert (bucket.bucket, bucket.ttl, bucket.stream_info.config.storage) == ("hall", 4, "memory")
    assert reach(central=False, url=url, room="hall").bucket == "hall"


def test_any_password_works_and_a_wrong_one_is_refused_without_being_shown(start):
    address = start("-js", "--user", "me", "--pass", "p@ss:/#? +")
    assert reach(url=f"nats://me:p@ss:/#? +@{address}")
    for login in ("me:wrong-one@", "wrong-one@", ""):
        with pytest.raises(BrokerRefused, match="refuses these credentials") as error:
            reach(url=f"nats://{login}{address}")
        assert "wrong-one" not in str(error.value)


def test_a_broker_without_jetstream_or_without_tls_is_named_as_such(start):
    address = start()
    with pytest.raises(BrokerRefused, match="JetStream turned off"):
        reach(url=address)
    with pytest.raises(BrokerRefused, match="does not offer TLS"):
        reach(url=f"tls://{address}")


def test_a_broker_that_has_stopped_is_waited_for(tmp_path, tool):
    with Broker(tmp_path, tool("nats-server")) as broker:
        broker.start()
    with pytest.raises(BrokerUnreachable, match="does not answer"):
        reach(url=broker.url)


def test_both_sides_certificates_are_checked(start, pair):
    (ca, key), client, other = pair("broker"), pair("client"), pair("other")
    url = start("-js", "--tlsverify", "--tlscert", ca, "--tlskey", key, "--tlscacert", client[0])
    mine = {"certificate": client[0], "private_key": client[1]}
    assert reach(url=url, ca=ca, **mine)
    for trust in ({"ca": other[0]}, {}):
        with pytest.raises(BrokerRefused, match="certificate that cannot be trusted"):
            reach(url=url, **trust, **mine)
    for proof in ({"certificate": other[0], "private_key": other[1]}, {}):
        with pytest.raises(SeatwiseError, match="certificate and private_key"):
            reach(url=url, ca=ca, **proof)


def test_a_missing_certificate_is_an_error_and_no_reason_to_go_without(tmp_path):
    with pytest.raises(SeatwiseError, match="Cannot load the TLS files"):
        tls_context(ClusterConfig(ca=tmp_path / "missing.pem"))


def test_only_a_cluster_needs_the_nats_client(tmp_path):
    without = "import sys; sys.modules['nats'] = None; from seatwise.cli import main; main()"
    with Site(tmp_path, engine="classic", command=[sys.executable, "-c", without]) as site:
        site.start()
        described = site.http.get("/api/v1/workers").json()
        assert described == {"broker": None, "workers": [], "unwatched": []}
        site.stop()
        site.configure([], "[cluster]")
        for command in ("serve", "worker"):
            result = site.run(command)
            assert result.returncode == 2
            assert result.stderr.strip().endswith("pip install 'seatwise[cluster]'")
