import os
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import pytest

from seatwise.daemon.supervision import notify
from tests.cast import SeatCamera
from tests.harness import Site, until

STALLING = """
import pathlib, sys
from seatwise.cli import main
if sys.argv[1] != "serve":
    main()
from seatwise.daemon.signals import Signals
signals, file = Signals(), pathlib.Path("seatwise.toml")
from seatwise.config.file import load_config
from seatwise.daemon import cameras, serve
from seatwise.live import recogniser

def stalling(live, engine, report, registry):
    unless_stalled = lambda look: pathlib.Path("stall").exists() or report(look)
    return cameras.local_cameras(live, engine, unless_stalled, registry)

recogniser.STALLED_S = 1
serve.serve(load_config(file), file, signals, stalling)
"""
"""The daemon, with looks that get lost while a file called `stall` exists."""


class Manager:
    """systemd's end of the notify socket."""

    def __init__(self):
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._socket.bind("")  # the kernel picks an abstract name
        self.address = "@" + self._socket.getsockname()[1:].decode()

    def drain(self):
        lines = []
        with suppress(BlockingIOError):
            while True:
                lines += self._socket.recv(4096, socket.MSG_DONTWAIT).decode().splitlines()
        return lines

    def close(self):
        self._socket.close()


def test_systemd_hears_of_readiness_and_is_fed_only_while_looks_go_on(tmp_path):
    command, pace = [sys.executable, "-c", STALLING], "[attention]\ncalm_s = 0.1"
    with (
        closing(Manager()) as manager,
        SeatCamera() as camera,
        Site(tmp_path, [camera.address], "classic", pace, command) as site,
    ):
        site.environment |= {"NOTIFY_SOCKET": manager.address, "WATCHDOG_USEC": "800000"}
        assert until(site.start() and manager.drain)[0] == "READY=1"
        until(lambda: "WATCHDOG=1" in manager.drain())

        (tmp_path / "stall").touch()
        until(lambda: site.http.get("/healthz").status_code == 503)
        manager.drain()
        assert site.run("health").returncode == 1
        time.sleep(0.5)
        assert manager.drain() == []
        assert site.metric("seatwise_working") == 0

        (tmp_path / "stall").unlink()
        until(lambda: "WATCHDOG=1" in manager.drain())
        heard = []
        site.process.send_signal(signal.SIGHUP)
        until(lambda: heard.extend(manager.drain()) or "READY=1" in heard)
        assert heard.index("RELOADING=1") < heard.index("READY=1")
        assert site.stop() == 0
        assert "STOPPING=1" in manager.drain()


def test_a_notify_socket_may_be_a_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind("notify")
        monkeypatch.setenv("NOTIFY_SOCKET", "notify")
        notify("READY=1")
        assert manager.recv(100) == b"READY=1"


def test_repeated_stops_end_it_cleanly_with_stalled_cameras_and_clients(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        place = f"127.0.0.1:{silent.getsockname()[1]}"
        sources = [f"rtsp://{place}/{number}" for number in range(8)] + [f"tcp://{place}"]
        with Site(tmp_path, sources, "classic").start() as site:
            with site.http.stream("GET", "/api/v1/events"):
                for number in (signal.SIGTERM, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
                    site.process.send_signal(number)
                    time.sleep(0.05)
                assert site.process.wait(5) == 0
            assert '"error"' not in site.log.read_text()
            assert "without waiting" not in site.log.read_text()


def test_a_stop_does_not_wait_for_a_disk_that_hangs(tmp_path):
    with (
        Site(tmp_path, engine="classic").start() as site,
        closing(sqlite3.connect(tmp_path / "data" / "events.db")) as other,
    ):
        other.execute("BEGIN IMMEDIATE")
        site.process.terminate()
        assert site.process.wait(10) == 0  # SQLite would wait for 15 s
        assert "without waiting" in site.log.read_text()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
def test_a_stop_during_start_up_exits_0(tmp_path, number):
    os.mkfifo(config := tmp_path / "seatwise.toml")
    daemon = subprocess.Popen([sys.executable, "-m", "seatwise", "serve", "-c", config])
    with config.open("w"):  # opens once the daemon reads it, and then holds start-up there
        daemon.send_signal(number)
        assert daemon.wait(5) == 0
