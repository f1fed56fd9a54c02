import pytest

from seatwise.config.file import Config
from seatwise.domain.errors import SeatwiseError
from seatwise.domain.workers import BrokerRecord, ClusterRecord, WorkerRecord, WorkerState
from seatwise.tools.doctor.results import Installation
from seatwise.tools.doctor.workers import check_workers, judge
from tests.broker import Broker

BROKER = BrokerRecord("nats://hub:4222", True, None)


def worker(capacity, state=WorkerState.WORKING):
    return WorkerRecord("board", state, "1", [1, 2], capacity, 0.25, 0, "Do this.")


@pytest.mark.parametrize(
    ("capacities", "unwatched", "grade"),
    [([], [1], "fail"), ([9], [10], "fail"), ([9, 50], [], "warn"), ([5, 5, 50], [], "ok")],
)
def test_a_room_should_bear_the_loss_of_its_largest_worker(capacities, unwatched, grade):
    *_, last = judge(ClusterRecord(BROKER, [*map(worker, capacities)], unwatched), 10)
    assert (last.subject, last.grade) == ("workers", grade)


def test_each_worker_gets_a_line_with_its_seats_and_load_or_its_fix():
    workers = [worker(9, state) for state in WorkerState]
    _, working, *troubled, _ = judge(ClusterRecord(BROKER, workers, []), 2)
    assert working.detail == "board: 2 of 9 seats, load 25%"
    assert [(one.grade, one.fix) for one in troubled] == [("warn", "Do this.")] * 3


def test_before_serving_the_broker_itself_is_tried(tmp_path, tool):
    with Broker(tmp_path, tool("nats-server")) as broker:
        config = Config.model_validate({"data_dir": tmp_path, "cluster": {"url": broker.url}})
        broker.start()
        assert [one.grade for one in check_workers(Installation(config))] == ["ok", "warn"]
    with pytest.raises(SeatwiseError, match="does not answer"):
        list(check_workers(Installation(config)))


def test_a_single_node_has_nothing_to_check():
    assert list(check_workers(Installation(Config()))) == []
