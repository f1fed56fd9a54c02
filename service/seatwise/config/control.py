"""The `[cocon.feed]` and `[control]` sections."""

from typing import Annotated, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    BeforeValidator,
    Field,
    SecretStr,
    ValidationInfo,
    field_validator,
    model_validator,
)

from seatwise.config.outputs import Network
from seatwise.config.section import Address, AnyCase, Listen, Section

PORTS = {"cocon": 8890, "plixus": 9012}
LowerCase = Annotated[str, AnyCase]


def _write_mode(value: object) -> object:
    word = str(value).strip().lower().replace("_", "-").replace(" ", "-")
    return {"true": "on", "false": "off", "dryrun": "dry-run"}.get(word, word)


class FeedConfig(Section):
    """The `[cocon.feed]` section."""

    listen: Listen = Address("127.0.0.1", 8890)
    allowed_peers: tuple[Network, ...] = ()
    hosts: tuple[LowerCase, ...] = ()
    """Names and addresses by which clients call this machine, other than its own address."""
    origins: tuple[LowerCase, ...] = ()
    """Web pages from these origins may read the feed."""

    @model_validator(mode="after")
    def _names_stay_private(self) -> Self:
        if not (self.listen.is_loopback or self.allowed_peers):
            raise ValueError(
                "the feed carries names and has no token, so an address other than 127.0.0.1 "
                'needs allowed_peers = ["ADDRESS"]'
            )
        return self


class CoconConfig(Section):
    """The `[cocon]` section, which holds only the feed."""

    feed: FeedConfig | None = None


class ControlConfig(Section):
    """The `[control]` section."""

    driver: Annotated[Literal["cocon", "plixus"], AnyCase] = "cocon"
    url: str
    token: SecretStr | None = None
    """Sent as a bearer token, for a Plixus engine that asks for one."""
    write: Annotated[Literal["off", "dry-run", "on"], BeforeValidator(_write_mode)] = "off"
    seating_gives_votes: bool = True
    """Only where this is false may a face alone seat or unseat a delegate."""
    timeout_s: float = Field(default=5.0, ge=0.1, le=60)

    @field_validator("url")
    @classmethod
    def _server_only(cls, text: str, info: ValidationInfo) -> str:
        """Takes a bare host, and an address copied with its path."""
        text = text.strip()
        try:
            url = urlsplit(text if "://" in text else f"http://{text}")
            port = url.port
        except ValueError:
            url, port = urlsplit(""), None
        known_path = url.path.lower().strip("/") in ("", "cocon", "api", "api/v1")
        plain = not (url.username or url.query) and url.netloc.isprintable() and " " not in text
        if url.scheme not in ("http", "https") or not (url.hostname and known_path and plain):
            raise ValueError('write the server and its port, as in "http://192.168.0.10:8890"')
        if port is None and url.scheme == "http":
            return f"http://{url.netloc.rstrip(':')}:{PORTS[info.data.get('driver', 'cocon')]}"
        return f"{url.scheme}://{url.netloc}"
