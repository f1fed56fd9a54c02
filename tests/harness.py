"""Runs Seatwise as its users do: as a process, over real sockets."""

import json
import os
import socket
import subprocess
import sys
import threading
import time

import httpx
import zmq

TOKEN = "operator-token-for-tests"
_ports = iter(range(10**9))


def free_port():
    """Under the kernel's range for outgoing connections, and apart from other test processes."""
    while True:
        port = 10_000 + (os.getpid() % 110 * 200 + next(_ports)) % 22_000
        try:
            socket.create_server(("127.0.0.1", port)).close()
        except OSError:
            continue
        return port


def until(condition, timeout_s=40, what="the condition"):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, f"{what} did not come within {timeout_s} s"
        time.sleep(0.05)
    return value


def name_in(seat):
    return seat["person"] and seat["person"]["name"]


class Site:
    """A folder with a configuration, in which commands and the daemon run."""

    def __init__(self, folder, sources=(), engine="neural", extra="", command=None, stills=True):
        """Seats are numbered from 1. `extra` is TOML that starts with a section.

        Most simulated cameras show `stills`, for which the picture check must be off.
        """
        self.folder, self.engine, self.stills = folder, engine, stills
        self.command = command or [sys.executable, "-m", "seatwise"]
        self.port, self.events_port = free_port(), free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.config, self.log = folder / "seatwise.toml", folder / "serve.log"
        self.environment = os.environ | {"SEATWISE_OPERATOR_TOKEN": TOKEN}
        headers = {"Authorization": f"Bearer {TOKEN}"}
        self.http = httpx.Client(base_url=self.url, headers=headers, timeout=30, trust_env=False)
        self.process = None
        folder.mkdir(parents=True, exist_ok=True)
        self.configure(sources, extra)

    def configure(self, sources, extra=""):
        """A source is an address, or a dict of a seat's keys."""
        text = (
            f'engine = "{self.engine}"\nhttp.listen = "127.0.0.1:{self.port}"\n'
            f'events.listen = "tcp://127.0.0.1:{self.events_port}"\n'
            f"{'recognition.picture_check = false' * self.stills}\n{extra}\n"
        )
        for number, source in enumerate(sources, 1):
            keys = {"id": number} | (
                source if isinstance(source, dict) else {"source": str(source)}
            )
            text += "[[seats]]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in keys.items())
        self.config.write_text(text)

    def run(self, *arguments, **options):
        return subprocess.run(
            [*self.command, *map(str, arguments)],
            **{"cwd": self.folder, "env": self.environment, "timeout": 200} | options,
            capture_output=True,
            text=True,
        )

    def start(self, prefix=()):
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*prefix, *self.command, "serve"], cwd=self.folder, env=self.environment, stderr=log
            )
        until(self._answers, 90, "the daemon")
        return self

    def stop(self):
        """The exit code after SIGTERM."""
        self.process.terminate()
        try:
            return self.process.wait(20)
        finally:
            self.process.kill()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process and self.process.poll() is None:
            self.stop()
        self.http.close()

    @property
    def read_only_token(self):
        return (self.folder / "data" / "read-only.token").read_text().strip()

    def seat(self, number):
        seats = self.http.get("/api/v1/seats").raise_for_status().json()["seats"]
        return next(seat for seat in seats if seat["seat"] == number)

    def await_seat(self, number, name=..., timeout_s=40, **fields):
        """The seat's record, once it has this name (None for nobody) and these fields."""

        def matches():
            seat = self.seat(number)
            return name in (..., name_in(seat)) and fields.items() <= seat.items() and seat

        try:
            return until(matches, timeout_s, f"seat {number} with {name} and {fields}")
        except AssertionError as error:
            raise AssertionError(f"{error}: {self.seat(number)}\n{self.log.read_text()}") from None

    def metric(self, name):
        lines = self.http.get("/metrics").text.splitlines()
        return sum(float(line.split()[-1]) for line in lines if line.startswith(name))

    def _answers(self):
        assert self.process.poll() is None, self.log.read_text()
        try:
            return self.http.get("/healthz").status_code == 200
        except httpx.TransportError:
            return False


class Subscriber:
    """Collects a site's ZeroMQ events, each with `received_at` on the monotonic clock."""

    def __init__(self, site):
        self.events = []
        self._stopping = False
        self._thread = threading.Thread(target=self._run, args=(site.events_port,), daemon=True)
        self._thread.start()

    def seat_events(self, number=None):
        return [e for e in self.events if e["type"] == "seat" and number in (None, e["seat"])]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stopping = True
        self._thread.join()

    def _run(self, port):
        with zmq.Context.instance().socket(zmq.SUB) as subscription:
            subscription.linger, subscription.reconnect_ivl = 0, 10
            subscription.subscribe(b"")
            subscription.connect(f"tcp://127.0.0.1:{port}")
            while not self._stopping:
                if subscription.poll(100):
                    self.events.append(subscription.recv_json() | {"received_at": time.monotonic()})
