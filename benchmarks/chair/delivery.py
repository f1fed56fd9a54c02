"""From a seat's decision to each of 100 subscribers, one of which has stopped reading."""

import json
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import numpy as np
import zmq

from tests.harness import free_port
from tests.stand import A, Stand, plain_client

SUBSCRIBERS, SEATS = 100, 16
EVENTS, APART_S = 100, 0.1
BACKLOG = {"sse": 30_000, "zeromq": 30_000, "cocon": 1000}
"""Events before the timing starts. They fill the stuck subscriber's buffers."""


def measure(folder):
    feed = {"listen": f"127.0.0.1:{free_port()}"}
    with Stand(folder, seats=SEATS, cocon={"feed": feed}) as stand:
        config = stand.config
        listening = {"cocon": config.cocon.feed, "sse": config.http, "zeromq": config.events}
        for transport, section in listening.items():
            ms = _delays(stand, transport, section.listen.port) * 1000
            median, p99, worst = np.percentile(ms, (50, 99, 100))
            print(f"{transport:7} median {median:.1f} ms, p99 {p99:.1f} ms, worst {worst:.1f} ms")


def _delays(stand, transport, port):
    def decide(number):
        started = time.monotonic()
        if number % 2:
            stand.live.set_badges({})
        else:
            stand.live.set_badges({1: stand.people[A].id})
        return started

    token = stand.tokens.read_only
    with _stuck(transport, port, token):
        for _ in range(BACKLOG[transport] // 500):
            stand.do(lambda: [decide(number) for number in range(500)])
        arguments = map(str, (transport, port, token, SUBSCRIBERS - 1, EVENTS))
        command = [sys.executable, "-m", "benchmarks.chair.subscribers", *arguments]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as subscribers:
            subscribers.stdout.readline()
            decided = [time.sleep(APART_S) or stand.do(decide, n) for n in range(EVENTS)]
            return np.array(json.loads(subscribers.stdout.readline())) - decided


@contextmanager
def _stuck(transport, port, token):
    if transport == "cocon":
        with plain_client(f"http://127.0.0.1:{port}") as http:
            yield http.get("/CoCon/Connect")
    elif transport == "zeromq":
        with zmq.Context() as context, context.socket(zmq.SUB) as subscription:
            subscription.rcvhwm, subscription.rcvbuf, subscription.linger = 1, 4096, 0
            subscription.subscribe(b"")
            subscription.connect(f"tcp://127.0.0.1:{port}")
            yield subscription.recv()
    else:
        with socket.socket() as line:
            line.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            line.connect(("127.0.0.1", port))
            line.sendall(f"GET /api/v1/events?token={token} HTTP/1.0\r\n\r\n".encode())
            yield line.recv(1)
