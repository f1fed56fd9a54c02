import json
import socket
from contextlib import ExitStack, closing

import cv2
import numpy as np
import pytest

from seatwise.config.file import load_config
from seatwise.domain.picture import to_jpeg
from seatwise.storage.folder import only_daemon
from seatwise.tools.demo.meeting import Unit
from seatwise.tools.demo.stage import Stage
from seatwise.tools.doctor.checks import check_models, examine
from seatwise.tools.doctor.machine import check_disk, check_ports
from seatwise.tools.doctor.results import Installation
from tests.cast import NAMES, actor
from tests.harness import Site, free_port
from tests.rtsp import RATE, Publisher, encode, rtsp_server

PASSWORD = "not-for-logs"


def showing(image):
    jpeg = to_jpeg(image)
    return closing(Unit(lambda _: jpeg))


def test_each_camera_s_fault_is_named_with_its_fix(tmp_path, models, tool):
    stage, sitter = Stage(), actor(NAMES[0])
    good, far = stage.draw(sitter, 0), stage.draw(None, 0)
    far[100:154, 270:366] = cv2.resize(good, (96, 54), interpolation=cv2.INTER_AREA)
    pictures = {
        "ok a face of": good,
        "ok no face in view": stage.draw(None, 0),
        "warn dark": good // 4,
        "warn small": cv2.resize(good, (160, 90), interpolation=cv2.INTER_AREA),
        "fail rotation = 270": cv2.rotate(good, cv2.ROTATE_90_CLOCKWISE),
        "fail rotation = 180": cv2.rotate(good, cv2.ROTATE_180),
        "warn min_face": far,
        "fail Uncover": np.zeros_like(good),
    }
    with ExitStack() as stack:
        sources = {
            expected: stack.enter_context(showing(image)).address
            for expected, image in pictures.items()
        }
        server = stack.enter_context(rtsp_server(tmp_path, tool("mediamtx"), PASSWORD))
        short = encode(tmp_path / "short.mkv", [good] * RATE)
        stack.enter_context(Publisher(f"rtsp://{server}/unit", short))
        sources |= {
            "ok h264, 640 x 360, a keyframe every": f"rtsp://viewer:{PASSWORD}@{server}/unit",
            "warn GOP": encode(tmp_path / "long.mkv", [good[::4, ::4]] * 8 * RATE, gop=8 * RATE),
            "fail user and password": f"rtsp://viewer:{PASSWORD}x@{server}/unit",
            "fail the port": f"rtsp://127.0.0.1:{free_port()}/unit",
            "fail the path": tmp_path / "missing.mp4",
        }
        site = stack.enter_context(Site(tmp_path, sources.values()))
        findings = list(examine(site.config, range(1, len(sources) + 1)))
    for number, expected in enumerate(sources, 1):
        grade, _, words = expected.partition(" ")
        lines = [one for one in findings if one.subject == f"seat {number}"]
        assert any(one.grade == grade and words in f"{one.detail} {one.fix}" for one in lines), (
            lines
        )
    assert all(one.fix for one in findings if one.grade != "ok")
    assert PASSWORD not in str(findings)


def test_missing_models_and_a_taken_port_fail_with_their_fixes(tmp_path):
    with (
        Site(tmp_path, [tmp_path / "missing.mp4"]) as site,
        socket.create_server(("127.0.0.1", site.port)),
    ):
        result = site.run("doctor", "--json", env=site.environment | {"SEATWISE_MODELS": "none"})
    findings = [json.loads(line) for line in result.stdout.splitlines()]
    fixes = {one["subject"]: one["fix"] for one in findings if one["grade"] == "fail"}
    assert result.returncode == 1 and fixes.keys() == {"models", "ports", "seat 1"}
    assert "models fetch" in fixes["models"] and "[http]" in fixes["ports"]
    assert {"configuration", "clock", "disk"} <= {one["subject"] for one in findings}
    assert not (tmp_path / "data").exists()


def test_a_bad_configuration_is_the_only_line(tmp_path):
    (path := tmp_path / "seatwise.toml").write_text("engin = 1")
    (finding,) = examine(path)
    assert finding.grade == "fail" and "Did you mean 'engine'" in finding.fix


def test_a_damaged_database_and_a_daemon_that_does_not_answer_fail(tmp_path):
    with Site(tmp_path) as site:
        installation = Installation(load_config(site.config))
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "seatwise.db").write_bytes(b"worn out" * 1000)
    with only_daemon(tmp_path / "data"):
        findings = [*check_disk(installation), *check_ports(installation)]
    assert [one.subject for one in findings if one.grade == "fail"] == ["database", "service"]


@pytest.mark.parametrize(
    ("folder", "stills", "grade", "words"),
    [
        ("all_models", False, "ok", "loads"),
        ("models", False, "warn", "models fetch"),
        ("models", True, "warn", "off"),
    ],
)
def test_the_picture_check_says_what_it_lacks(
    request, tmp_path, monkeypatch, folder, stills, grade, words
):
    monkeypatch.setenv("SEATWISE_MODELS", str(request.getfixturevalue(folder)))
    with Site(tmp_path, stills=stills) as site:
        _, finding = check_models(Installation(load_config(site.config)))
    assert finding.grade == grade and words in f"{finding.detail} {finding.fix}"
