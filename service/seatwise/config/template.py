"""The commented configuration that `seatwise init` writes."""

import json
from collections.abc import Sequence
from pathlib import Path

from seatwise.config.recognition import PAPER_PRESET

HEAD = """\
# Seatwise. Every key but a seat's id and source has a default; docs/configuration.md lists them.

# The gallery, the event log and the tokens. A relative path starts at this file's folder.
data_dir = {data_dir}

# "neural" (YuNet and SFace) or "classic" (Haar; needs no download, and names fewer people).
engine = "{engine}"
"""

LOCAL = """
[http]
listen = "127.0.0.1:8800"

[events]
listen = "tcp://127.0.0.1:8801"  # ZeroMQ PUB

# For software that expects Televic's CoCon API.
# [cocon.feed]
# listen = "127.0.0.1:8890"
"""

LAN = """
# The console and the API, on every network of this machine. The certificate is self-signed.
[http]
listen = "0.0.0.0:8800"
certificate = {certificate}
private_key = {private_key}

# ZeroMQ PUB. Events carry names and need no token, so only these addresses may subscribe.
# To let others in, list them, and listen on 0.0.0.0.
[events]
listen = "tcp://{host}:8801"
allowed_peers = {peers}

# For software that expects Televic's CoCon API.
# [cocon.feed]
# listen = "{host}:8890"
# allowed_peers = {peers}
"""

PAPER = f"""
# The method of De Mûelenaere's paper, with a test for strangers added.
{PAPER_PRESET}
[window]
looks = 10
min_looks = 10
spacing = 10  # detections between two looks in the window
weighted = false

[attention]  # detect on every frame at 25 frames a second
busy_s = 0.04
calm_s = 0.04
verify_s = 0
"""

CONTROL = """
# The conference system, for microphones and badges, and to seat people there.
# [control]
# driver = "cocon"  # or "plixus"
# url = "http://192.168.0.10:8890"
# write = "off"     # or "dry-run", or "on"
"""

BACKUP = """
# An encrypted backup each night, best on another disk.
# [backup]
# folder = "/media/usb/seatwise"
"""

SEATS = """
# One block a seat. The source is rtsp://..., tcp://unit-1:5555 (ZeroMQ), /dev/video0 or a file.
# [[seats]]
# id = 1
# source = "rtsp://user:password@unit-1/stream"
# label = "Chair"
# rotation = 0           # 90, 180 or 270 degrees clockwise
# region = [0, 0, 1, 1]  # left, top, width and height of the part to watch

# Or one block for many seats.
# [[seats]]
# ids = "2-200"
# source = "rtsp://user:password@unit-{id}/stream"
"""


def template(
    engine: str = "neural", paper: bool = False, data_dir: Path = Path("data"), outputs: str = LOCAL
) -> str:
    head = HEAD.format(engine="classic" if paper else engine, data_dir=_quoted(data_dir))
    return head + outputs + PAPER * paper + CONTROL + BACKUP + SEATS


def lan_outputs(certificate: Path, private_key: Path, peers: Sequence[str]) -> str:
    return LAN.format(
        certificate=_quoted(certificate),
        private_key=_quoted(private_key),
        host="0.0.0.0" if peers else "127.0.0.1",
        peers=json.dumps(["127.0.0.1", *peers]),
    )


def _quoted(path: Path) -> str:
    return json.dumps(str(path), ensure_ascii=False)
