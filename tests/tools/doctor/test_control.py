import pytest
from pydantic import ValidationError

from seatwise.config.control import ControlConfig
from seatwise.config.file import Config
from seatwise.control.system import LoginMode
from seatwise.tools.doctor.control import check_control
from seatwise.tools.doctor.results import Installation
from tests.stand import Simulator


def examine(simulator, control_ids=(1, 2), **control):
    seats = [{"id": n, "source": "/dev/video0", "control_id": n} for n in control_ids]
    config = Config.model_validate({"control": {"url": simulator.url} | control, "seats": seats})
    return {one.subject: one for one in check_control(Installation(config))}


@pytest.mark.parametrize("driver", ["cocon", "plixus"])
def test_the_doctor_finds_seats_that_do_not_map(driver):
    with Simulator(seats=2) as simulator:
        assert [one.grade for one in examine(simulator, driver=driver).values()] == ["ok"] * 3
        assert examine(simulator, (1,), driver=driver)["seat mapping"].grade == "warn"
        wrong = examine(simulator, (1, 77), driver=driver)["seat mapping"]
        assert wrong.grade == "fail" and "77" in wrong.detail and "control_id" in wrong.fix
    absent = examine(simulator, driver=driver)["control system"]
    assert absent.grade == "fail" and "`url`" in absent.fix
    assert not simulator.hall.writes


def test_the_doctor_finds_a_login_mode_that_does_not_suit_the_settings():
    with Simulator() as simulator:
        simulator.do(simulator.hall.add_delegate, "A", "Voter", True)
        assert examine(simulator, write="on")["login mode"].grade == "ok"
        by_face = examine(simulator, write="on", seating_gives_votes=False)["login mode"]
        assert by_face.grade == "fail" and "vote" in by_face.detail
        simulator.hall.meeting.login = LoginMode.FREE
        assert "free seating" in examine(simulator, write="on")["login mode"].detail
        assert examine(simulator)["login mode"].grade == "ok"


@pytest.mark.parametrize("url", ["hall", " hall:8890 ", "http://hall:8890/CoCon/", "HTTP://hall/"])
def test_a_url_is_taken_as_people_write_it(url):
    assert ControlConfig(url=url).url == "http://hall:8890"
    assert ControlConfig(url="hall", driver="Plixus", write="Dry run").url == "http://hall:9012"


@pytest.mark.parametrize("url", ["", "ftp://hall", "hall:port", "http://me:secret@hall", "hall/x"])
def test_a_bad_url_is_refused_without_being_repeated(url):
    with pytest.raises(ValidationError, match="server and its port") as caught:
        ControlConfig(url=url)
    assert "secret" not in str(caught.value)
