import time

import pytest

from seatwise.cluster.grants import Grants
from seatwise.cluster.wire import ObservationMessage, Orders
from seatwise.cluster.worker_cameras import WorkerCameras
from seatwise.config.seats import SeatConfig
from seatwise.domain.looks import Attention
from seatwise.vision.observer import LookTools
from tests.cast import NAMES, SeatCamera
from tests.harness import until

AHEAD_S = 1e7
"""The central node's clock, against this one."""


@pytest.fixture
def outlines():
    return {}


@pytest.fixture
def sides(classic, outlines):
    grants, sent = Grants(classic.fingerprint, outlines), []
    allotment = WorkerCameras(
        LookTools(classic), 1, lambda one: sent.append((one, time.monotonic()))
    )

    def order():
        for _, orders in grants.orders(time.monotonic() + AHEAD_S):
            allotment.take_orders(Orders.model_validate_json(orders.encode()), time.monotonic())

    def admit(delay_s=0):
        until(lambda: sent)
        payload, sent_at = sent.pop(0)
        return grants.admit(
            ObservationMessage.model_validate_json(payload), sent_at + AHEAD_S + delay_s
        )

    with SeatCamera(NAMES[0]) as camera:
        grants.set_seats([SeatConfig.model_validate({"id": 1, "source": camera.address})], 0)
        grants.attend(1, Attention(0.1, 0))
        grants.deal({"a": 1}, 0)
        order()
        yield grants, allotment, order, admit
        allotment.scheduler.stop()


def test_lateness_is_told_although_the_clocks_disagree(sides):
    grants, _, _, admit = sides
    assert admit().faces[0].vector is not None
    assert admit(delay_s=3) is None
    assert +grants.dropped == {"late": 1}


def test_a_camera_that_is_opened_again_does_not_look_like_a_duplicate(sides):
    grants, allotment, order, admit = sides
    assert admit() and admit()
    allotment.release_all()
    assert allotment.scheduler.monitors == {}
    grants.reconcile("a", allotment.grants, False, 0)
    order()
    assert all(admit() for _ in range(4))


def test_the_next_worker_knows_the_sitters_body_before_the_room_names_a_face(sides, outlines):
    grants, allotment, order, admit = sides
    track = admit().faces[0].track
    grants.attend(1, Attention(0.1, 0, occupied=True, sitter=track))
    order()
    outlines[1] = until(lambda: admit().seats[0].outline)
    allotment.release_all()
    grants.deal({"b": 1}, 0)
    order()
    assert until(admit).seats[0].body is not None


def test_the_end_of_an_earlier_grant_leaves_the_present_one_alone(sides):
    _, allotment, _, _ = sides
    grant = allotment.grants[1]
    allotment.take_orders(Orders(clock=0, releases={1: grant + 1}), 0)
    assert len(allotment.scheduler.monitors) == 1
    allotment.take_orders(Orders(clock=0, releases={1: grant}), 0)
    assert allotment.grants == allotment.scheduler.monitors == {}
