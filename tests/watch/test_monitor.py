import time

from seatwise.capture.buffers import PacketCue
from seatwise.config.seats import CameraConfig
from seatwise.domain.looks import Attention
from seatwise.domain.picture import to_jpeg
from seatwise.live.replay import SEAT
from seatwise.vision.observer import LookTools
from seatwise.watch.monitor import CameraMonitor
from tests.cards import card


def test_false_alarms_stop_bringing_looks_forward_until_the_seat_changes(classic):
    monitor = CameraMonitor(CameraConfig((SEAT,)), LookTools(classic), lambda: None)

    def wait_after_an_alarm_s():
        monitor.camera.buffer.add(to_jpeg(card(0)), now := time.monotonic())
        monitor._cue(PacketCue.CHANGE)
        monitor.look(time.monotonic(), full=False)
        monitor._cue(PacketCue.CHANGE)
        return round(monitor.plan() - now)

    monitor.attend({SEAT.id: Attention(3, 10, occupied=True, sitter=7)})
    assert wait_after_an_alarm_s() == 3
    monitor.attend({SEAT.id: Attention(3, 10)})
    assert wait_after_an_alarm_s() == 1
