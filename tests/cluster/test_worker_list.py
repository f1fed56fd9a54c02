from seatwise.cluster.wire import LEASE_S, Build, LeaseHeader, WorkerLease
from seatwise.cluster.worker_list import SHOWN_S, WorkerList

BUILD = Build.of("neural", "sface-1")


def lease(name="board", build=BUILD, **fields):
    return WorkerLease(name=name, build=build, connection="1", capacity=5, **fields).encode()


def states(roster):
    return {record.name: record.state for record in roster.records({})}


def test_a_worker_is_lost_when_its_lease_is_not_renewed_and_forgotten_much_later():
    roster = WorkerList(BUILD)
    roster.renew("a", lease(), 0)
    roster.renew("a", lease(), 3)
    assert roster.expire(3 + LEASE_S) == []
    assert roster.expire(3.1 + LEASE_S) == ["a"]
    assert (roster.capacities, states(roster)) == ({}, {"board": "lost"})
    roster.expire(10 + SHOWN_S)
    assert states(roster) == {}


def test_time_in_which_renewals_could_not_be_seen_does_not_count():
    roster = WorkerList(BUILD)
    roster.renew("a", lease(), 0)
    roster.resume(100)
    assert roster.expire(101) == []


def test_workers_of_one_name_are_told_apart():
    roster = WorkerList(BUILD)
    roster.renew("a", lease(), 0)
    roster.renew("b", lease(full=True), 0)
    roster.renew("a", lease(), 2)
    assert states(roster) == {"board": "working", "board (2)": "full"}
    roster.expire(LEASE_S + 1)
    assert states(roster) == {"board": "working", "board (2)": "lost"}


def test_a_restarted_worker_is_listed_once_however_soon_it_is_back():
    for back_at in (2, 60):
        roster = WorkerList(BUILD)
        roster.renew("before", lease(), 0)
        roster.expire(back_at)
        roster.renew("after", lease(), back_at)
        roster.expire(back_at + LEASE_S - 0.5)
        assert states(roster) == {"board": "working"}


def test_other_models_or_another_protocol_are_refused_with_the_reason():
    roster = WorkerList(BUILD)
    future = BUILD.model_copy(update={"protocol": "9", "version": "9.0"})
    assert roster.renew("a", lease("a", Build.of("classic", "hog-1")), 0) is None
    assert roster.renew("b", LeaseHeader(name="b", build=future).encode(), 0) is None
    models, protocol = roster.records({})
    assert roster.capacities == {}
    assert models.state == protocol.state == "refused"
    assert "classic (hog-1)" in models.problem and "neural (sface-1" in models.problem
    assert "protocol 9 (Seatwise 9.0)" in protocol.problem


def test_a_value_that_is_no_lease_is_ignored():
    roster = WorkerList(BUILD)
    for value in (b"", b"\xff", b"[]", LeaseHeader(name="a", build=BUILD).encode()):
        assert roster.renew("a", value, 0) is None
    assert states(roster) == {}
