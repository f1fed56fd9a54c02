"""The `[http]` and `[events]` sections."""

from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Annotated, Self

from pydantic import PlainValidator, model_validator

from seatwise.config.section import Address, ConfigPath, Listen, Section

Network = Annotated[
    IPv4Network | IPv6Network, PlainValidator(lambda text: ip_network(str(text).strip(), False))
]


class HttpConfig(Section):
    """The `[http]` section."""

    listen: Listen = Address("127.0.0.1", 8800)
    origins: tuple[str, ...] = ()
    """Web pages from these origins may read seats and events."""
    certificate: ConfigPath | None = None
    private_key: ConfigPath | None = None

    @model_validator(mode="after")
    def _both_or_neither(self) -> Self:
        if (self.certificate is None) != (self.private_key is None):
            raise ValueError("TLS needs both certificate and private_key")
        return self

    @property
    def local_url(self) -> str:
        return f"{'https' if self.certificate else 'http'}://{self.listen.local}"


class EventsConfig(Section):
    """The `[events]` section."""

    listen: Listen = Address("127.0.0.1", 8801)
    allowed_peers: tuple[Network, ...] = ()
    curve_key: ConfigPath | None = None
    """The server's secret ZeroMQ certificate."""
    curve_clients: ConfigPath | None = None
    """A folder of the public certificates of the subscribers."""

    @model_validator(mode="after")
    def _names_stay_private(self) -> Self:
        if (self.curve_key is None) != (self.curve_clients is None):
            raise ValueError("CURVE needs both curve_key and curve_clients")
        if not (self.listen.is_loopback or self.allowed_peers or self.curve_key):
            raise ValueError(
                "events carry names and have no token, so an address other than 127.0.0.1 needs "
                'allowed_peers = ["ADDRESS"], or curve_key and curve_clients'
            )
        return self
