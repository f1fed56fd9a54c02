import pytest

from seatwise.cli.options import DEFAULT_CONFIG
from seatwise.cli.running import worker_config
from seatwise.config.cluster import BrokerAddress
from seatwise.config.file import load_config
from seatwise.domain.errors import SeatwiseError


def written(folder, keys):
    (path := folder / "seatwise.toml").write_text(f"[cluster]\n{keys}\n")
    return path


@pytest.mark.parametrize(
    ("text", "shown", "user", "secret"),
    [
        ("nats://s3cret@hub:4222", "nats://hub:4222", None, "s3cret"),
        (" NATS://s3cret@Hub/ ", "nats://hub:4222", None, "s3cret"),
        ("s3cret@hub:5", "nats://hub:5", None, "s3cret"),
        ("tls://me:a@b:c/d#e?f+ g@hub", "tls://hub:4222", "me", "a@b:c/d#e?f+ g"),
        ("nats://a%3Ab@[::1]:9", "nats://[::1]:9", None, "a:b"),
        ("localhost", "nats://localhost:4222", None, None),
    ],
)
def test_an_address_is_read_as_people_write_it(text, shown, user, secret):
    address = BrokerAddress.parse(text)
    assert (str(address), address.user, address.secret) == (shown, user, secret)
    assert not secret or secret not in repr(address)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ('url = "http://s3cret@hub"', "unknown kind"),
        ('url = "nats://s3cret@"', "not a broker's address"),
        ('url = "nats://s3cret@hub:99999"', "host or port"),
        ('url = "nats://me:s3cret"', "host or port"),
        ('url = "nats://s3cret@one,nats://s3cret@two"', "one address"),
        ('url = ["nats://s3cret@hub"]', "not a broker's address"),
        ("url = 4222", "not a broker's address"),
        ('url = "nats://hub"', "needs credentials"),
        ('certificate = "a.pem"', "both certificate and private_key"),
        ('room = "hall.>"', "a-z"),
        ("capacity = 0", "capacity"),
        ('uri = "nats://s3cret@hub"', "did you mean 'url'"),
    ],
)
def test_a_mistake_is_named_without_the_secret(tmp_path, keys, cause):
    with pytest.raises(SeatwiseError, match=cause) as error:
        load_config(written(tmp_path, keys))
    assert "s3cret" not in str(error.value)


def test_a_workers_address_option_goes_before_its_file_and_keeps_the_other_keys(tmp_path):
    path = written(tmp_path, 'url = "nats://old@one"\nca = "ca.pem"\ncapacity = 7')
    cluster = worker_config(path, "nats://new@two").cluster
    assert (cluster.url.secret, cluster.ca, cluster.capacity) == ("new", tmp_path / "ca.pem", 7)


def test_a_worker_needs_a_file_or_an_address(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert worker_config(DEFAULT_CONFIG, "nats://token@hub").cluster.url.host == "hub"
    with pytest.raises(SeatwiseError, match="needs the broker's address"):
        worker_config(DEFAULT_CONFIG, None)
    with pytest.raises(SeatwiseError, match=r"SEATWISE_CLUSTER_URL: .* needs credentials"):
        worker_config(DEFAULT_CONFIG, "nats://hub")
    with pytest.raises(SeatwiseError, match="no configuration at"):
        worker_config(tmp_path / "typo.toml", "nats://token@hub")
