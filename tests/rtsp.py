"""A real RTSP server, and cameras that publish prepared video to it."""

import random
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from fractions import Fraction

import av

from tests.harness import free_port, until

RATE = 25
ENCODERS = {"h264": "libx264", "h265": "libx265", "mjpeg": "mjpeg"}


def encode(path, images, codec="h264", gop=RATE, bitrate=2_000_000, preset="veryfast", tuning=""):
    """Encode BGR images as a camera does: a capped rate, a fixed GOP and no B-frames."""
    with av.open(str(path), "w", format="matroska") as container:
        stream = container.add_stream(ENCODERS[codec], rate=RATE)
        encoder = stream.codec_context
        encoder.bit_rate, encoder.pix_fmt = bitrate, "yuv420p"
        rate = f"vbv-maxrate={bitrate // 1000}:vbv-bufsize={bitrate // 1000}"
        common = f"keyint={gop}:min-keyint={gop}:scenecut=0:bframes=0:repeat-headers=1:{rate}"
        if codec == "mjpeg":
            # RTP carries neither optimised tables nor the slices that threads make.
            encoder.pix_fmt, encoder.thread_count = "yuvj420p", 1
            encoder.options = {"huffman": "default", "force_duplicated_matrix": "1", "qmax": "6"}
        elif codec == "h265":
            parameters = f"{common}:open-gop=0:log-level=none:pools=1{tuning}"
            encoder.options = {"preset": "ultrafast", "x265-params": parameters}
        else:
            encoder.options = {"preset": preset, "x264-params": common + tuning}
        for index, image in enumerate(images):
            if index == 0:
                encoder.height, encoder.width = image.shape[:2]
            frame = av.VideoFrame.from_ndarray(image, "bgr24")
            frame.pts = index
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


@contextmanager
def rtsp_server(folder, program="mediamtx", password=None, prefix=()):
    """Gives `127.0.0.1:PORT`. With a password, readers log in as `viewer`."""
    port, rtp_port = free_port(), next(port for port in iter(free_port, 0) if port % 2 == 0)
    free_port()
    reader = f"{{user: viewer, pass: '{password}'," if password else "{user: any,"
    (folder / "mediamtx.yml").write_text(
        f"logLevel: error\nrtspAddress: 127.0.0.1:{port}\nrtspTransports: [tcp, udp]\n"
        f"rtpAddress: 127.0.0.1:{rtp_port}\nrtcpAddress: 127.0.0.1:{rtp_port + 1}\n"
        "rtmp: no\nhls: no\nwebrtc: no\nsrt: no\npaths:\n  all_others:\nauthInternalUsers:\n"
        "- {user: any, permissions: [{action: publish}]}\n"
        f"- {reader} permissions: [{{action: read}}]}}\n"
    )
    server = subprocess.Popen([*prefix, program, "mediamtx.yml"], cwd=folder)

    def listens():
        assert server.poll() is None, "mediamtx did not start"
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return True

    try:
        until(listens)
        yield f"127.0.0.1:{port}"
    finally:
        server.kill()
        server.wait()


@contextmanager
def relay(target=None, loss=0.0):
    """Passes TCP on to `target` while `flowing` is set; without one, it accepts and is silent.

    `loss` is the share of the RTP packets from `target` that are dropped.
    """
    listener, flowing, accepted = socket.create_server(("127.0.0.1", 0)), threading.Event(), []
    flowing.set()

    def pump(source, sink):
        with suppress(OSError):
            while (data := source.recv(65536)) and flowing.wait():
                sink.sendall(data)

    def pump_with_loss(source, sink):
        chance = random.Random(0)
        with suppress(OSError), source.makefile("rb") as stream:
            while first := stream.read(1):
                # Within RTSP, a packet is "$", a channel, a length and that many bytes.
                head = stream.read(3) if first == b"$" else b""
                packet = first + head + stream.read(int.from_bytes(head[1:]))
                if not head or chance.random() >= loss:
                    sink.sendall(packet)

    def accept():
        with suppress(OSError):
            while True:
                near = listener.accept()[0]
                accepted.append(near)
                if target:
                    far = socket.create_connection(("127.0.0.1", int(target.partition(":")[2])))
                    back = pump_with_loss if loss else pump
                    for job, ends in ((pump, (near, far)), (back, (far, near))):
                        threading.Thread(target=job, args=ends, daemon=True).start()

    threading.Thread(target=accept, daemon=True).start()
    try:
        yield f"127.0.0.1:{listener.getsockname()[1]}", flowing, accepted
    finally:
        flowing.set()
        listener.shutdown(socket.SHUT_RDWR)
        for connection in [listener, *accepted]:
            connection.close()


class Publisher:
    """Plays a file from `encode` over and over, in real time. `play` switches at a keyframe."""

    def __init__(self, url, path):
        self.url = url
        self.started_at = {}
        """When each file's first packet first went out, on the monotonic clock."""
        self._path, self._stopping = path, False
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()
        until(lambda: self.started_at, what="the stream")

    def play(self, path):
        self.started_at.pop(path, None)
        self._path = path

    def close(self):
        self._stopping = True
        self._thread.join()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def _run(self):
        with av.open(self.url, "w", "rtsp", options={"rtsp_transport": "tcp"}) as output:
            with av.open(str(self._path)) as first:
                stream = output.add_stream_from_template(first.streams.video[0])
            start, sent = time.monotonic(), 0
            while not self._stopping:
                path, offset = self._path, sent
                with av.open(str(path)) as clip:
                    for packet in clip.demux(video=0):
                        switch = packet.is_keyframe and path != self._path
                        if self._stopping or switch or not packet.size:
                            break
                        shown = offset + round(packet.pts * packet.time_base * RATE)
                        packet.stream, packet.time_base = stream, Fraction(1, RATE)
                        packet.pts, packet.dts, packet.duration = shown + 4, sent, 1
                        time.sleep(max(start + sent / RATE - time.monotonic(), 0))
                        output.mux(packet)
                        self.started_at.setdefault(path, time.monotonic())
                        sent += 1
