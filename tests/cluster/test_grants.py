import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seatwise.cluster import grants as rules
from seatwise.cluster.grants import Grants
from seatwise.cluster.wire import ObservationMessage, Orders
from seatwise.config.seats import SeatConfig
from seatwise.domain.looks import Attention, CameraHealth
from tests.looks import observation, seen_face

CALM = Attention(2, 10)
VECTOR = np.ones(4, np.float32)


def seat(number, **keys):
    return SeatConfig.model_validate({"id": number, "source": f"tcp://unit-{number}:1"} | keys)


def room(count=2, capacities=None, outlines=None):
    """The grants, and the number under which each seat was given."""
    grants = Grants("engine", {} if outlines is None else outlines)
    grants.set_seats(map(seat, range(1, count + 1)), 0)
    for number in range(1, count + 1):
        grants.attend(number, CALM)
    grants.deal({"a": 9} if capacities is None else capacities, 0)
    return grants, {number: grant.number for number, grant in given_by(grants).items()}


def given_by(grants, now=0):
    return {one.config.id: one for _, orders in grants.orders(now) for one in orders.grants}


def sighting(grant, sequence=1, clock=0.0, by="engine", vector=VECTOR):
    face = seen_face(1, vector, unchanged=vector is None)
    return ObservationMessage.of(
        observation(1, faces=[face], fingerprint=by), grant, sequence, clock
    )


def problems(grants, now, outage=None):
    lost = grants.lost(now, outage)
    assert all(one.camera is CameraHealth.LOST and not one.seats[0].usable for one in lost)
    return {view.seat: one.problem for one in lost for view in one.seats}


def test_duplicate_late_and_foreign_observations_are_dropped_and_counted():
    grants, numbers = room()
    assert grants.admit(sighting(numbers[1], 5), 0.1)
    assert grants.admit(sighting(numbers[1], 5), 0.1) is None
    assert grants.admit(sighting(numbers[1], 4), 0.1) is None
    assert grants.admit(sighting(numbers[1], 6), rules.LATE_S + 0.1) is None
    assert grants.admit(sighting(numbers[1], 7, clock=float("nan")), 0.1) is None
    assert grants.admit(sighting(numbers[2], 8), 0.1) is None
    assert grants.admit(sighting(numbers[1], 9, by="other engine"), 0.1) is None
    assert +grants.dropped == {"duplicate": 2, "late": 2, "superseded": 1, "damaged": 1}
    assert grants.admit(sighting(numbers[1], 10), 0.1)


def test_a_seats_former_worker_is_not_believed_even_when_it_gets_the_seat_back():
    grants, numbers = room(1)
    grants.deal({"b": 9}, 0)
    assert grants.admit(sighting(numbers[1]), 0) is None
    grants.deal({"a": 9}, 0)
    assert grants.admit(sighting(numbers[1]), 0) is None
    assert grants.admit(sighting(given_by(grants)[1].number), 0)


def test_a_familiar_face_is_no_evidence_after_an_observation_went_missing():
    grants, numbers = room()
    looks = [grants.admit(sighting(numbers[1], n, vector=None), 0) for n in (1, 2, 4, 5)]
    assert [look.faces[0].unchanged for look in looks] == [False, True, False, True]


def test_the_next_worker_gets_the_sitters_outline():
    grants, _ = room(1, outlines=(outlines := {}))
    outlines[1] = b"outline"
    grants.deal({"b": 9}, 0)
    assert given_by(grants)[1].outlines == outlines


def test_seats_that_share_a_camera_go_to_one_worker_together():
    grants = Grants("engine", {})
    grants.set_seats([seat(1), *(seat(n, source="tcp://wide:1") for n in (2, 3, 4)), seat(5)], 0)
    grants.deal({"a": 9, "b": 9}, 0)
    assert sorted(grants.by_worker().values()) == [[1, 5], [2, 3, 4]]
    assert given_by(grants)[2].config.seat_ids == [2, 3, 4]
    grants.deal({"a": 2}, 0)
    assert problems(grants, 0) == dict.fromkeys((2, 3, 4), rules.NO_WORKER)


def test_a_restarted_central_node_leaves_seats_with_the_workers_that_have_them():
    grants, _ = room(2, {})
    grants.reconcile("a", {2: 71, 99: 72}, True, 0)
    grants.reconcile("b", {1: 73, 2: 74}, True, 0)
    grants.deal({"a": 9, "b": 9}, 0)
    assert grants.by_worker() == {"a": [2], "b": [1]}
    releases = {worker: orders.releases for worker, orders in grants.orders(0) if orders.releases}
    assert releases == {"a": {99: 72}, "b": {2: 74}}


def test_a_reload_touches_only_the_seats_that_changed():
    grants, numbers = room(3)
    grants.set_seats([seat(1), seat(2, rotation=90)], 0)
    grants.deal({"a": 9}, 0)
    first, second = (orders for _, orders in grants.orders(0))
    assert first.releases == {3: numbers[3]}
    assert [grant.config.seats for grant in second.grants] == [(seat(2, rotation=90),)]
    assert second.grants[0].number != numbers[2]
    assert grants.admit(sighting(numbers[1]), 0)


def test_a_speakers_seat_is_not_the_one_that_moves():
    grants, _ = room(2)
    grants.attend(2, Attention(1, 10, urgent=True))
    grants.deal({"a": 9, "b": 9}, 0)
    assert grants.by_worker() == {"a": [2], "b": [1]}


def test_a_seat_without_a_worker_is_lost_at_once_and_again_every_few_seconds():
    grants, _ = room(2, {"a": 1})
    assert problems(grants, 0) == {2: rules.NO_WORKER}
    assert problems(grants, 1) == {}
    assert problems(grants, rules.REPEAT_S) == {2: rules.NO_WORKER}
    assert problems(grants, rules.SILENT_S + 1) == {1: rules.NO_LOOKS, 2: rules.NO_WORKER}
    assert problems(grants, 60, "no broker") == {1: "no broker", 2: "no broker"}


def test_a_lost_workers_seat_is_lost_until_the_next_worker_reports():
    grants, _ = room(1)
    grants.orphan("a")
    grants.deal({"b": 9}, 0)
    assert problems(grants, 0) == {1: rules.HANDING_OVER}
    grants.admit(sighting(given_by(grants)[1].number), 0)
    assert problems(grants, rules.REPEAT_S) == {}


def test_a_plugged_in_camera_goes_to_no_worker():
    grants, _ = room(1)
    grants.set_seats([seat(1, source="/dev/video0")], 0)
    grants.deal({"a": 9}, 0)
    assert given_by(grants) == {}
    assert problems(grants, 0) == {1: rules.ATTACHED}


def test_a_large_share_goes_out_in_messages_that_the_broker_takes():
    grants, _ = room(1000, {"a": 1000}, dict.fromkeys(range(1001), bytes(10_000)))
    grants.deal({"b": 1000}, 0)
    messages = [orders for _, orders in grants.orders(0)]
    assert sum(len(orders.grants) for orders in messages) == 1000
    assert max(len(orders.encode()) for orders in messages) < 2**20


@pytest.mark.parametrize("vector", [b"abc", np.full(4, np.nan, "<f4").tobytes()])
def test_a_damaged_vector_is_an_error(vector):
    grants, numbers = room()
    with pytest.raises(ValueError):
        grants.admit(sighting(numbers[1]).model_copy(update={"vectors": {1: vector}}), 0)


STEPS = st.tuples(st.sets(st.sampled_from("abc")), st.integers(0, 12), st.booleans())


@given(st.lists(STEPS, min_size=1, max_size=8))
def test_whatever_orders_are_lost_one_renewal_leaves_each_seat_with_one_worker(steps):
    grants, held = Grants("engine", {}), {worker: {} for worker in "abc"}

    def deliver():
        for worker, sent in grants.orders(0):
            orders = Orders.model_validate_json(sent.encode())
            held[worker] = dict(held[worker].items() - orders.releases.items())
            held[worker] |= {grant.config.id: grant.number for grant in orders.grants}

    for workers, count, arrives in steps:
        grants.set_seats(map(seat, range(count)), 0)
        for number in range(count):
            grants.attend(number, CALM)
        grants.deal(dict.fromkeys(workers, 20), 0)
        deliver() if arrives else grants.orders(0)
    for worker in workers:
        grants.reconcile(worker, held[worker], False, 0)
    deliver()
    watched = sorted(number for worker in workers for number in held[worker])
    assert watched == list(range(count if workers else 0))
