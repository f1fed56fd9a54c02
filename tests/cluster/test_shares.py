from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from seatwise.cluster.worker_list import share_out

CAPACITIES = st.dictionaries(st.sampled_from("abcdef"), st.integers(0, 60), max_size=6)
SEATS = st.integers(0, 200).map(lambda count: dict.fromkeys(range(count), 1))
HOLDERS = st.dictionaries(st.integers(0, 200), st.sampled_from("abcdefg"))


def test_seats_are_shared_in_proportion_to_capacity():
    dealt = share_out(dict.fromkeys(range(60), 1), {}, {"small": 20, "large": 100})
    assert Counter(dealt.values()) == {"small": 10, "large": 50}


def test_the_last_seats_are_the_ones_that_move():
    dealt = share_out(
        dict.fromkeys([4, 1, 3, 2], 1), dict.fromkeys(range(1, 5), "a"), {"a": 9, "b": 9}
    )
    assert dealt == {4: "a", 1: "a", 3: "b", 2: "b"}


def test_a_tie_moves_nothing():
    assert share_out({1: 1}, {1: "b"}, {"a": 9, "b": 9}) == {1: "b"}


@given(SEATS, HOLDERS, CAPACITIES)
def test_every_seat_is_dealt_while_there_is_room_and_nobody_is_overfilled(seats, held, capacities):
    dealt = share_out(seats, held, capacities)
    counts = Counter(dealt.values())
    assert dealt.keys() <= set(seats)
    assert len(dealt) == min(len(seats), sum(capacities.values()))
    for worker, count in counts.items():
        assert count <= capacities[worker]
        for other, capacity in capacities.items():
            assert count * capacity <= (counts[other] + 1) * capacities[worker]


@given(SEATS, HOLDERS, CAPACITIES)
def test_dealing_again_changes_nothing(seats, held, capacities):
    dealt = share_out(seats, held, capacities)
    assert share_out(seats, dealt, capacities) == dealt


@given(SEATS, CAPACITIES, st.integers(1, 60))
def test_only_the_seats_of_a_worker_that_comes_or_goes_move(seats, capacities, capacity):
    before = share_out(seats, {}, capacities)
    joined = share_out(seats, before, capacities | {"new": capacity})
    assert all(joined[seat] in (worker, "new") for seat, worker in before.items())
    left = share_out(seats, joined, capacities)
    assert all(left[seat] == worker for seat, worker in joined.items() if worker != "new")


def test_a_wide_camera_counts_for_all_its_seats():
    dealt = share_out({1: 1, 2: 1, 3: 4, 7: 1, 8: 1}, {}, {"a": 9, "b": 9})
    assert [camera for camera, worker in dealt.items() if worker == dealt[3]] == [3]


@given(st.dictionaries(st.integers(0, 200), st.integers(1, 12)), HOLDERS, CAPACITIES)
def test_a_camera_is_left_out_only_if_no_worker_has_room_for_its_seats(cameras, held, capacities):
    dealt, room = share_out(cameras, held, capacities), dict(capacities)
    for camera, worker in dealt.items():
        room[worker] -= cameras[camera]
    assert min(room.values(), default=0) >= 0
    assert all(
        cameras[one] > max(room.values(), default=0) for one in cameras.keys() - dealt.keys()
    )
