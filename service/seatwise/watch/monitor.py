"""One camera, what its seats need from it, and when the next look at it is due."""

import math
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import reduce
from operator import or_

from seatwise.capture.buffers import PacketCue
from seatwise.capture.kinds import make_camera
from seatwise.config.seats import CameraConfig
from seatwise.domain.looks import Attention, Observation
from seatwise.vision.observer import CameraObserver, LookTools

CHANGE_GAP_S = 0.8
"""Packet sizes may bring a look forward only this often, which limits the cost of a busy scene."""
GAP_GROWTH, MAX_CHANGE_GAP_S = 8, 30.0
"""While a sitter stays, each such look was a false alarm, so the next must wait longer. Some
streams raise one every few seconds. A change that is passed over shows at the next regular look."""
CALM_FROM_S = 0.75
"""Looks at least this far apart wait for keyframes."""
UNDECODABLE_S = 12
IDLE_S = 2.0
IDLE = Attention(IDLE_S, 0, occupied=True)
"""For a seat of which the room has said nothing yet."""


class CameraMonitor:
    """A camera's connection and its observer. One thread at a time may call `look`."""

    def __init__(self, config: CameraConfig, tools: LookTools, wake: Callable[[], None]) -> None:
        """`wake` is called, from any thread, when `plan` may have changed."""
        self.config = config
        self.camera = make_camera(config, self._cue)
        self.attention = IDLE
        """What all its seats need together."""
        self.due_at = 0.0
        """Kept by the scheduler."""
        self._observer = CameraObserver(tools)
        self._by_seat: Mapping[int, Attention] = {}
        self._outlines: Mapping[int, bytes] = {}
        self._wake = wake
        self._looked_at = self._hurried_at = self._retry_at = -math.inf
        self._pictured_at = time.monotonic()
        self._cheap_at = self._change_at = math.inf
        self._change_gap_s = CHANGE_GAP_S

    def set_seats(self, config: CameraConfig, outlines: Mapping[int, bytes]) -> None:
        """It takes effect at the next look."""
        self._outlines = {seat: outlines[seat] for seat in config.seat_ids if seat in outlines}
        self.config = config

    def attend(self, by_seat: Mapping[int, Attention]) -> None:
        self._by_seat = {seat: by_seat.get(seat, IDLE) for seat in self.config.seat_ids}
        paused = all(one.paused for one in self._by_seat.values())
        attention = replace(reduce(or_, self._by_seat.values()), paused=paused)
        if attention.urgent and not self.attention.urgent:
            self.camera.retry_now()
        self.attention = attention
        if attention.look_every_s < CALM_FROM_S or not attention.occupied:
            self._change_gap_s = CHANGE_GAP_S
        self.camera.relaxed = attention.look_every_s >= CALM_FROM_S and not attention.urgent
        self._wake()

    def plan(self) -> float:
        """When the next look should be."""
        regular = min(self._looked_at + self._gaps()[1], self._cheap_at)
        return min(max(regular, self._retry_at), self._hurried_due())

    def look(self, now: float, full: bool) -> Observation | None:
        """None if there is no new picture yet. A `full` node takes older, cheaper pictures."""
        every_s, config = self.attention.look_every_s, self.config
        self._observer.set_seats(config, self._outlines)
        if self._hurried_due() <= now:
            self._hurried_at = now
            if self.attention.sitter is not None and every_s >= CALM_FROM_S:
                self._change_gap_s = min(GAP_GROWTH * self._change_gap_s, MAX_CHANGE_GAP_S)
        self._cheap_at = self._change_at = math.inf

        problem, frame = self.camera.problem(now), None
        if problem:
            self._change_gap_s = CHANGE_GAP_S
        if problem is None and self.attention.paused and not self.attention.preview:
            self._looked_at = self._pictured_at = now
            return self._observer.without_picture()
        if problem is None:
            max_age_s = 1.5 if full else 0.35 if every_s >= CALM_FROM_S else 0.0
            frame = self.camera.frame(now, max_age_s)
        if frame is None:
            if problem is None and now - self._pictured_at > UNDECODABLE_S:
                problem = (
                    f"{self.config.source} sends no picture that can be decoded; check the "
                    "network, and set a keyframe every one or two seconds"
                )
            self._retry_at = now + (IDLE_S if problem else min(every_s, 0.2) / 2)
            return self._observer.without_picture(problem) if problem else None

        self._looked_at = self._pictured_at = now
        self._retry_at = -math.inf
        if frame.stirred:
            self._observer.distrust()
        by_seat = {seat: self._by_seat.get(seat, IDLE) for seat in config.seat_ids}
        observation = self._observer.look(frame.picture, now, by_seat, self._gaps()[1])
        return replace(observation, age_s=time.monotonic() - frame.received_at)

    def fail(self, now: float) -> Observation:
        """A look raised an error."""
        self._retry_at = now + IDLE_S
        problem = f"{self.config.source} sends pictures that cannot be used; check its settings"
        return self._observer.without_picture(problem)

    def _hurried_due(self) -> float:
        return max(self._change_at, self._hurried_at + self._change_gap_s)

    def _gaps(self) -> tuple[float, float]:
        """How soon after a look a keyframe brings the next, and when the next comes without one.

        Packet sizes miss some changes, so a long GOP is decoded rather than waited for.
        """
        every_s, gop_s = self.attention.look_every_s, self.camera.buffer.cheap_every_s
        if every_s < CALM_FROM_S:
            return every_s, every_s
        latest_s = every_s + min(gop_s / 2, every_s / 4)
        if gop_s > latest_s:
            return every_s / 4, 1.1 * every_s  # so that a keyframe just due comes first
        return max(latest_s - gop_s, every_s / 4), latest_s

    def _cue(self, cue: PacketCue) -> None:
        now = time.monotonic()
        if cue is PacketCue.CHANGE:
            self._change_at = min(self._change_at, now)
        else:
            if now < self._looked_at + self._gaps()[0]:
                return
            self._cheap_at, self._retry_at = min(self._cheap_at, now), -math.inf
        self._wake()
