"""The `[cluster]` section, which the central node and the workers share."""

import re
from dataclasses import dataclass, field
from ipaddress import ip_address
from typing import Annotated, Self
from urllib.parse import unquote, urlsplit

from pydantic import AfterValidator, Field, PlainValidator, model_validator

from seatwise.config.section import AnyCase, ConfigPath, Section

FORMS = "nats://TOKEN@host:4222 or nats://user:password@host:4222, with tls:// for TLS"


@dataclass(frozen=True, slots=True)
class BrokerAddress:
    """The address of a NATS server, with its credentials."""

    host: str
    port: int = 4222
    tls: bool = False
    user: str | None = field(default=None, repr=False)
    secret: str | None = field(default=None, repr=False)
    """The user's password or, with no user, a token."""

    @classmethod
    def parse(cls, text: object) -> BrokerAddress:
        """Raises `ValueError`, whose message never repeats the text."""
        if isinstance(text, cls):
            return text
        if str(text).count("://") > 1:
            raise ValueError(f"give one address only; write {FORMS}")
        match = re.fullmatch(r"(?i)(?:(\w+)://)?(?:(.*)@)?([\w.:\[\]-]+)/?", str(text).strip())
        if not isinstance(text, str) or not match:
            raise ValueError(f"this is not a broker's address; write {FORMS}")
        scheme, login = (match[1] or "nats").lower(), match[2] or ""
        if scheme not in ("nats", "tls"):
            raise ValueError(f"unknown kind of address; write {FORMS}")
        try:
            place = urlsplit(f"//{match[3]}")
            host, port = place.hostname, 4222 if place.port is None else place.port
        except ValueError:
            host, port = None, 0
        if not host or not port:
            raise ValueError(f"the host or port is missing or mistyped; write {FORMS}")
        user, secret = login.split(":", 1) if ":" in login else ("", login)
        return cls(host, port, scheme == "tls", unquote(user) or None, unquote(secret) or None)

    @property
    def is_loopback(self) -> bool:
        try:
            return ip_address(self.host).is_loopback
        except ValueError:
            return self.host == "localhost"

    def __str__(self) -> str:
        """Safe for logs."""
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'tls' if self.tls else 'nats'}://{host}:{self.port}"


def _room(name: str) -> str:
    if not re.fullmatch(r"[a-z0-9_-]{1,40}", name):
        raise ValueError('use up to 40 of a-z, 0-9, - and _, as in "hall-1"')
    return name


class ClusterConfig(Section):
    """The `[cluster]` section."""

    url: Annotated[BrokerAddress, PlainValidator(BrokerAddress.parse)] = BrokerAddress("127.0.0.1")
    room: Annotated[str, AnyCase, AfterValidator(_room)] = "seatwise"
    """Names the bucket and starts each subject, so that rooms can share a broker."""
    ca: ConfigPath | None = None
    """The certificate that vouches for the broker's, in place of the system's."""
    certificate: ConfigPath | None = None
    private_key: ConfigPath | None = None
    name: str | None = Field(default=None, min_length=1, max_length=80, pattern=r"^\P{Cc}+$")
    """What a worker is shown as. By default, its host name."""
    capacity: int | None = Field(default=None, ge=1, le=5000)
    """The most seats that a worker takes. By default, it times itself."""

    @property
    def tls(self) -> bool:
        return bool(self.url.tls or self.ca or self.certificate)

    @model_validator(mode="after")
    def _stays_private(self) -> Self:
        if (self.certificate is None) != (self.private_key is None):
            raise ValueError("a client certificate needs both certificate and private_key")
        if not (self.url.is_loopback or self.url.secret or self.certificate):
            raise ValueError(
                "faces, names and camera passwords pass through the broker, so one on another "
                f"machine needs credentials; write {FORMS}"
            )
        return self
