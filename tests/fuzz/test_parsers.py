"""Spoils good files at random. A parser may accept or refuse each, but never crash or hang."""

import asyncio
import io
import json
import os
import random
import re
import time
import traceback
import zipfile
from contextlib import aclosing, suppress
from pathlib import Path

import numpy as np
import openpyxl
import PIL.Image
import pytest

from seatwise.capture.buffers import JpegBuffer
from seatwise.cluster.wire import ObservationMessage
from seatwise.config.control import ControlConfig
from seatwise.config.file import load_config
from seatwise.config.template import template
from seatwise.control.drivers import DRIVERS
from seatwise.control.http_client import ControlHttpClient
from seatwise.domain.errors import SeatwiseError
from seatwise.enrolment import archives
from seatwise.enrolment.photos import read_photo
from seatwise.enrolment.roster import read_roster
from seatwise.tools.simulator.serve import hall_in_session, simulating
from seatwise.trainer.speech.microphones import parse_microphones
from seatwise.trainer.speech.subtitles import name_from_transcript, parse_subtitles
from tests.harness import free_port
from tests.looks import observation, seen_face

CASES = int(os.environ.get("SEATWISE_FUZZ_CASES", 2000))
SLOWEST_S = 5
ODDITIES = [
    *(bytes([byte]) for byte in b"\0\n\r\"'\\,;:\t<>{}[]-.%@/=\xff"),
    *(b"", b"0", b"-1", b"1e999", b"nan", b"true", b"[]", b"{}", b'""', b"~x", b"\\u0000"),
    *(b"9" * 12, b"9" * 5000, b"a" * 5000, b" " * 5000, b"[" * 2000, "²٣İß\ufeff\u2028".encode()),
]

CONFIG = re.sub(r"(?m)^# (\[|\w+ = )", r"\1", template(paper=True))
CONFIG = re.sub(r"(?m)^#.*\n", "", CONFIG) + '[cluster]\nurl = "nats://token@hub:4222"\n'
ROSTER = """Delegates
First name;Last name;ID;Consent;Consent date;Erase on;Seat;Photo
Place;Holder;7;yes;2027-01-31;31 March 2028;4;a.jpg
"Stand; In";Name;8;no;;46500;5;b.jpg|c.jpg
"""
SRT = """1
00:00:01,000 --> 00:00:03,500
ONE: <i>Hello</i> there. - TWO: [laughs] Yes &amp; no.

2
00:00:04,000 --> 00:00:05,000
{\\an8}(door) and so on
"""
VTT = "WEBVTT\n\n00:01.000 --> 00:02.000 line:0\n<v.loud One>Hello <00:01.500>there<v Two>Yes\n"
ASS = """[Script Info]
ScriptType: v4.00+

[V4+ Styles]

[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:00:01.00,0:00:02.00,Default,One,0,0,0,,{\\i1}Hello\\Nthere
"""
TURNS = "name,start,end\nOne,00:00:01.5,00:00:04\nTwo,75.5,80\n"
SWITCHES = "name;time;state\nOne;2027-01-02 09:30:05;on\nOne;2027-01-02 09:31:00;off\n"


def spoil(good, chance):
    content = bytearray(good)
    for _ in range(chance.choice([1, 1, 2, 5])):
        at = chance.randrange(len(content) + 1)
        match chance.randrange(6):
            case 0:
                content[at : at + 1] = chance.randbytes(1)
            case 1:
                del content[at : at + chance.choice([1, 10, len(content)])]
            case 2:
                content[at:at] = good[(start := chance.randrange(len(good))) : start + 30]
            case 3:
                content[at:at] = chance.choice(ODDITIES)
            case _:
                if word := re.compile(rb'"[^"\n]*"|\w+').search(bytes(content), at):
                    content[word.start() : word.end()] = chance.choice(ODDITIES)
    return bytes(content)


def photo(kind):
    pixels = np.random.default_rng(0).integers(0, 256, (40, 48, 3), np.uint8)
    exif = PIL.Image.Exif()
    exif[274] = 6
    PIL.Image.fromarray(pixels).save(file := io.BytesIO(), kind, exif=exif.tobytes())
    return file.getvalue()


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return file.getvalue()


def workbook_parts():
    book = openpyxl.Workbook()
    for row in (["Name", "ID", "Erase on"], ["Place Holder", 7, 46500]):
        book.active.append(row)
    book.save(file := io.BytesIO())
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def config(content):
    Path("seatwise.toml").write_bytes(content)
    return load_config(Path("seatwise.toml"))


def archive(content):
    with archives.open_archive(io.BytesIO(content)) as opened:
        return [archives.read_member(opened, member) for _, member in archives.files_of(opened)]


def camera_frame(content):
    (holder := JpegBuffer()).add(content, 0)
    return (frame := holder.frame(0, 0)) and frame.picture.view()


def text(parse):
    return lambda content: parse(content.decode(errors="replace"), "file")


def transcript(content, source):
    return name_from_transcript(parse_subtitles(SRT, "file"), content, source)


def sighting(content):
    with suppress(ValueError):  # which the central node counts as a dropped message
        return ObservationMessage.model_validate_json(content).observation()


LOOK = observation(1, faces=[seen_face(1, np.ones(4), crop=b"jpeg")], outline=b"outline")
PARTS, SHEET = workbook_parts(), "xl/worksheets/sheet1.xml"
PARSERS = {
    "configuration": (config, CONFIG.encode()),
    "roster": (lambda content: read_roster(content, "file"), ROSTER.encode()),
    "workbook": (lambda sheet: read_roster(zipped(PARTS | {SHEET: sheet}), "file"), PARTS[SHEET]),
    "archive": (archive, zipped({"one/a.jpg": b"a" * 50, "two/é.jpg": b"b"})),
    "srt": (text(parse_subtitles), SRT.encode()),
    "vtt": (text(parse_subtitles), VTT.encode()),
    "ass": (text(parse_subtitles), ASS.encode()),
    "transcript": (text(transcript), b"ONE: Hello there.\nTWO (aside): Yes and no and so on"),
    "sighting": (sighting, ObservationMessage.of(LOOK, 1, 2, 3.0).encode()),
    "turns": (lambda content: parse_microphones(content, "file"), TURNS.encode()),
    "switches": (
        lambda content: parse_microphones(content, "file", starts_at="09:30:00"),
        SWITCHES.encode(),
    ),
    "camera frame": (camera_frame, photo("JPEG")),
    **{kind: (read_photo, photo(kind)) for kind in ("JPEG", "PNG", "TIFF", "WEBP")},
}


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", PARSERS)
def test_a_spoilt_file_is_read_or_refused(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (parse, good), chance, crashes = PARSERS[name], random.Random(name), {}
    assert parse(good)
    for number in range(CASES):
        content, started = spoil(good, chance), time.process_time()
        try:
            with suppress(SeatwiseError):
                parse(content)
            assert time.process_time() - started < SLOWEST_S, "it took too long"
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            place = [one for one in frames if "seatwise" in one.filename][-1:] or frames
            (saved := tmp_path / f"crash-{number}").write_bytes(content)
            where = f"{Path(place[-1].filename).name}:{place[-1].lineno} {type(error).__name__}"
            crashes.setdefault(where, f"{str(error)[:100]} ({saved})")
    assert not crashes, json.dumps(crashes, indent=1)


class SpoilingLine(ControlHttpClient):
    """Asks the simulator once for each reply, and spoils half of those that it gives."""

    def __init__(self, settings):
        super().__init__(settings)
        self.replies, self.chance = {}, None

    async def call(self, method, path, *more):
        if path not in self.replies:
            self.replies[path] = await super().call(method, path, *more)
        reply = self.replies[path]
        return spoil(reply, self.chance) if self.chance and self.chance.random() < 0.5 else reply


@pytest.mark.slow
@pytest.mark.parametrize("name", DRIVERS)
def test_a_control_system_s_spoilt_reply_is_read_or_refused(name):
    async def run():
        port, hall = free_port(), hall_in_session([1, 2], ["Person A", "Person B"])
        line = SpoilingLine(ControlConfig(driver=name, url=f"http://127.0.0.1:{port}"))
        async with simulating(hall, port), aclosing(line):
            driver = DRIVERS[name](line)
            reads = driver.seats, driver.delegates, driver.microphones, driver.read, driver.voting
            assert [await read() for read in reads][0] == {1, 2}  # noqa: RUF015
            line.chance = random.Random(name)
            for _ in range(CASES):
                with suppress(SeatwiseError):
                    await line.chance.choice(reads)()

    asyncio.run(run())
