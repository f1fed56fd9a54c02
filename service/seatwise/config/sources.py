"""Camera addresses. They hold passwords, so only `CameraSource.address` ever has the whole text."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from urllib.parse import quote, unquote, urlsplit

FORMS = "rtsp://host/path, tcp://host:port for ZeroMQ, /dev/video0, or a video file"


@dataclass(frozen=True, slots=True)
class CameraSource:
    """A camera's address. Printing it leaves the password out."""

    kind: Literal["rtsp", "zeromq", "device", "file"]
    address: str = field(repr=False)
    shown: str
    """Safe for logs. It leaves out the path too, where some makes put the password."""

    def __str__(self) -> str:
        return self.shown


def parse_source(text: str, folder: Path = Path()) -> CameraSource:
    """Raises `ValueError`, whose message never repeats the text."""
    text = text.strip()
    scheme, is_url, rest = text.partition("://")
    scheme = scheme.lower()
    if not is_url:
        if not text or re.match(r"(?i)(rtsps?|tcp)[:/;]|.*:.*@", text):
            raise ValueError(f"this is not an address; write {FORMS}")
        path = str((folder / os.path.expanduser(text)).absolute())  # noqa: PTH111
        return CameraSource("device" if re.match("/dev/(?!shm/)", path) else "file", path, path)
    if scheme not in ("rtsp", "rtsps", "tcp"):
        raise ValueError(f"unknown kind of address; write {FORMS}")

    login, _, place = rest.rpartition("@")
    user, _, password = login.partition(":")
    if "/" in user or re.match(r"\d+/", password):
        raise ValueError("it is unclear where the password ends; write its / as %2F, and @ as %40")
    try:
        parts = urlsplit(f"//{place}")
        valid = bool(parts.hostname) and " " not in parts.netloc and parts.port != 0
    except ValueError:
        valid = False
    if not valid:
        raise ValueError(f"the host or port is missing or mistyped; write {FORMS}")
    shown = f"{scheme}://{parts.netloc}"
    if scheme == "tcp":
        if (
            login
            or not parts.port
            or not re.fullmatch(r"\w[\w.-]*|[\da-f:]+", parts.hostname or "", re.ASCII)
        ):
            raise ValueError("write a ZeroMQ camera as tcp://host:port, with the unit's address")
        return CameraSource("zeromq", shown, shown)
    login = login and f"{quote(unquote(user), safe='')}:{quote(unquote(password), safe='')}@"
    return CameraSource("rtsp", f"{scheme}://{login}{place}", shown)
