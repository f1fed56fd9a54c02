import itertools
import random

import av
import pytest

from seatwise.capture import gop_buffer as module
from seatwise.capture.buffers import PacketCue
from seatwise.capture.gop_buffer import GopBuffer
from tests.cards import card, is_sound, number_on
from tests.rtsp import RATE, encode


def packets_of(path):
    with av.open(str(path)) as container:
        stream = container.streams.video[0]
        return GopBuffer(stream.codec_context), [p for p in container.demux(stream) if p.size]


def looks(backlog, packets, every, max_age_s=0.6, start=0):
    """The index and the frame of a look after every so many packets."""
    for index, packet in enumerate(packets, start):
        if packet is not None:
            backlog.add(packet, index / RATE)
        if index % every == every - 1 and (frame := backlog.frame(index / RATE, max_age_s)):
            yield index, frame


@pytest.fixture
def make(tmp_path):
    def make(images, name="clip", **options):
        return packets_of(encode(tmp_path / f"{name}.mkv", images, **options))

    return make


def test_a_calm_look_takes_the_keyframe_and_a_busy_one_the_newest(make):
    backlog, packets = make(map(card, range(60)))
    for index, packet in enumerate(packets[:31]):
        backlog.add(packet, index / RATE)
    assert number_on(backlog.frame(30 / RATE, 0.6).picture) == 25
    assert number_on(backlog.frame(30 / RATE, 0).picture) == 30
    assert backlog.frame(30 / RATE, 0) is None


@pytest.mark.parametrize("gop", [25, 250, 750])
def test_a_cut_inside_any_gop_is_cued_without_decoding_and_then_shown(make, gop):
    backlog, packets = make((card(n % 2, scene=int(n >= 87)) for n in range(95)), gop=gop)
    cues = {index: backlog.add(packet, index / RATE) for index, packet in enumerate(packets)}
    assert [index for index, cue in cues.items() if cue is PacketCue.CHANGE and index > 30] == [90]
    frame = backlog.frame(95 / RATE, 1.5)
    assert frame.stirred
    assert is_sound(frame.picture, scene=1)


def test_a_long_gop_gives_fresh_pictures_between_its_keyframes(make):
    backlog, packets = make(map(card, range(400)), gop=750)
    lags = [index - number_on(frame.picture) for index, frame in looks(backlog, packets, 50)]
    assert len(lags) == 8
    assert max(lags) <= 0.6 * RATE


@pytest.mark.parametrize("codec", ["h264", "h265"])
def test_joining_inside_a_gop_waits_for_a_keyframe(make, codec):
    backlog, packets = make(map(card, range(50)), codec=codec)
    seen = list(looks(backlog, packets[7:], 3, 0, start=7))
    assert seen[0][0] == 26
    assert all(is_sound(frame.picture) for _, frame in seen)


def test_intra_refresh_gives_sound_pictures_when_joined_late(make):
    backlog, packets = make(map(card, range(400)), tuning=":intra-refresh=1:ref=1")
    seen = list(looks(backlog, packets[10:], 20, start=10))
    assert all(is_sound(frame.picture) for _, frame in seen)
    assert [index for index, _ in seen if index > 200] == list(range(219, 400, 20))


@pytest.mark.parametrize("codec", ["h264", "h265"])
def test_damaged_packets_never_raise_and_the_stream_recovers(make, codec):
    backlog, packets = make(map(card, range(200)), codec=codec)
    generator = random.Random(1)
    for index in range(1, 125):
        if index % 25 == 0 or generator.random() < 0.1:
            whole = packets[index]
            packets[index] = av.Packet(bytes(whole)[: whole.size // 3])
            packets[index].is_keyframe = whole.is_keyframe
        elif generator.random() < 0.1:
            packets[index] = None
    seen = list(looks(backlog, packets, 5, 0))
    assert all(is_sound(frame.picture) for index, frame in seen if index > 25)
    assert seen[-1][0] == 199


def test_a_keyframe_that_was_lost_gives_no_grey_picture(make):
    backlog, packets = make(map(card, range(75)), codec="h265")
    packets[25] = None
    assert all(is_sound(frame.picture) for _, frame in looks(backlog, packets, 5, 0))


def test_the_size_may_change_in_the_stream(make):
    backlog, small = make(map(card, range(25)))
    _, large = make((card(n, (640, 384)) for n in range(25)), "large")
    frames = [frame for _, frame in looks(backlog, small + large, 5, 0)]
    assert [frames[0].picture.width, frames[-1].picture.width] == [320, 640]
    assert all(is_sound(frame.picture) for frame in frames)


def test_packets_that_nobody_looks_at_are_bounded(make, monkeypatch):
    monkeypatch.setattr(module, "MAX_PACKETS", 100)
    backlog, packets = make(map(card, range(25)))
    for packet in itertools.chain(packets, packets[1:] * 50):
        backlog.add(packet, 0)
        assert len(backlog._held) <= 101
    backlog.add(packets[0], 1)
    assert is_sound(backlog.frame(1, 0).picture)
