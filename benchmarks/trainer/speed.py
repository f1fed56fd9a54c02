"""Time and peak memory of the whole command, from nothing."""

import os
import shutil
import subprocess
import sys
import time
from itertools import pairwise

import av
import cv2
import numpy as np

from benchmarks.accuracy.tables import print_table
from benchmarks.capacity.footage import CACHE, DATA, cached, duration_s
from benchmarks.trainer import episode as tv
from seatwise.trainer.speech.reading import SpeechFiles, TextFile, read_cues
from tests.trainer.recordings import FPS, clip, listening, write_srt, write_video


def measure(video, subtitles, out, *options):
    shutil.rmtree(out, ignore_errors=True)
    command = [sys.executable, "-m", "seatwise", "train", video, "--subtitles", subtitles]
    started = time.monotonic()
    process = subprocess.Popen([*command, "--out", out, *options], stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    wall_s, video_s = time.monotonic() - started, duration_s(video)
    assert status == 0, "the trainer failed"
    figures = video_s, wall_s, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    print_table(
        ("Video, s", "Wall, s", "CPU, s", "Peak, MB", "Times real time"),
        [(*map(round, figures), f"{video_s / wall_s:.1f}")],
    )


def episode(engine):
    measure(tv.VIDEO, tv.SUBTITLES, tv.out_folder(engine), "--engine", engine)


def hour():
    cues = [
        (cue.start_s, cue.end_s, cue.speaker)
        for cue in read_cues(SpeechFiles(TextFile.at(tv.SUBTITLES)))
    ]
    measure(*repeated(tv.VIDEO, cues, 10, "trainer-hour"), CACHE / "trainer-hour")


def meeting():
    """Nine people in one unbroken 1080p shot, who speak in turn for five minutes."""
    people = sorted((DATA / "grid").iterdir())[:9]

    def frames():
        seats = [clip(min(folder.iterdir())) for folder in people]
        for speaker in seats:
            tiles = [own if own is speaker else listening(own, len(speaker)) for own in seats]
            for images in zip(*tiles, strict=True):
                grid = np.vstack([np.hstack(images[at : at + 3]) for at in (0, 3, 6)])
                yield cv2.copyMakeBorder(cv2.resize(grid, (1350, 1080)), 0, 0, 285, 285, 0)

    turns = pairwise(np.arange(len(people) + 1) * 75 / FPS)
    cues = [(*turn, folder.name.upper()) for turn, folder in zip(turns, people, strict=True)]
    once = cached("trainer-round.mp4", lambda path: write_video(path, frames()))
    measure(*repeated(once, cues, 11, "trainer-meeting"), CACHE / "trainer-meeting")


def repeated(video, cues, times, name):
    """The video and its subtitles, so many times over."""
    with av.open(str(video)) as source:
        stream = source.streams.video[0]
        ticks, length_s = stream.duration, float(stream.duration * stream.time_base)

    def make(path):
        with av.open(str(path), "w") as copy:
            for turn in range(times):
                with av.open(str(video)) as source:
                    if not turn:
                        stream = copy.add_stream_from_template(source.streams.video[0])
                    for packet in source.demux(video=0):
                        if packet.size:
                            packet.pts += turn * ticks
                            packet.dts += turn * ticks
                            packet.stream = stream
                            copy.mux(packet)

    path = cached(f"{name}.mp4", make)
    shifts_s = length_s * np.arange(times)
    cues = [(start_s + at, end_s + at, who) for at in shifts_s for start_s, end_s, who in cues]
    return path, write_srt(path.with_suffix(".srt"), cues)
