"""A real nats-server, and workers as processes."""

import os
import subprocess
import sys
from contextlib import ExitStack, suppress
from socket import create_connection

from tests.harness import Site, free_port, until

SECRET = "broker-token-for-tests"


class Broker:
    def __init__(self, folder, program="nats-server", options=("-js", "--auth", SECRET)):
        self.port, self.store = free_port(), folder / "nats"
        self.url = f"nats://{SECRET}@127.0.0.1:{self.port}"
        self._command = [program, "-a", "127.0.0.1", "-p", self.port, "-sd", self.store]
        self.options, self.process = options, None

    def start(self, prefix=()):
        command = [*prefix, *map(str, [*self._command, *self.options])]
        self.process = subprocess.Popen(command, stderr=subprocess.DEVNULL)

        def listens():
            assert self.process.poll() is None, "nats-server did not start"
            with suppress(OSError), create_connection(("127.0.0.1", self.port)):
                return True

        until(listens)
        return self

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()


class Worker:
    """`seatwise worker` in a folder of its own. `top` is TOML above `[cluster]`."""

    def __init__(self, folder, url, capacity=10, top="", keys="", prefix=(), command=None):
        folder.mkdir(parents=True, exist_ok=True)
        self.name, self.log = folder.name, folder / "worker.log"
        keys += f"\ncapacity = {capacity}" if capacity else ""
        (folder / "seatwise.toml").write_text(f'{top}\n[cluster]\nname = "{self.name}"\n{keys}\n')
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [*prefix, *(command or [sys.executable, "-m", "seatwise"]), "worker"],
                cwd=folder,
                env=os.environ | {"SEATWISE_CLUSTER_URL": url},
                stderr=log,
            )

    def kill(self):
        self.process.kill()
        self.process.wait()


class Cluster(ExitStack):
    """A broker and a central node, neither started yet, and the workers that are added."""

    def __init__(
        self, folder, sources, program="nats-server", engine="neural", extra="", stills=True
    ):
        super().__init__()
        self.folder, self.workers = folder, {}
        self.broker = self.enter_context(Broker(folder, program))
        self.extra = f'{extra}\n[cluster]\nurl = "{self.broker.url}"'
        self.site = self.enter_context(
            Site(folder / "central", sources, engine, self.extra, stills=stills)
        )

    def add_worker(self, name, url=None, **options):
        worker = self.workers[name] = Worker(self.folder / name, url or self.broker.url, **options)
        self.callback(worker.kill)
        return worker

    def describe(self):
        return self.site.http.get("/api/v1/workers").raise_for_status().json()

    def listed(self, name):
        return next((one for one in self.describe()["workers"] if one["name"] == name), {})

    def holdings(self):
        return {one["name"]: one["seats"] for one in self.describe()["workers"] if one["seats"]}

    def await_shares(self, **counts):
        def dealt():
            holdings = self.holdings()
            return {name: len(seats) for name, seats in holdings.items()} == counts and holdings

        return until(dealt, 90, f"the shares {counts}")
