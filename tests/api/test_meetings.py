import csv
import io
import json
from datetime import datetime, timedelta

import openpyxl
import pytest
from typer.testing import CliRunner

from seatwise.cli.app import app
from seatwise.domain.people import Person
from tests.stand import STRANGER, Stand, plain_client

ODD = ("=1+1", "<b>x</b>", ' @SUM(1;2), "Zoë";=2+2')
PATH = "/api/v1/meetings/latest/attendance"


@pytest.fixture(scope="module")
def stand(tmp_path_factory):
    people = [Person(name, title="-2+3", delegation="bell\a\uffff") for name in ODD]
    with Stand(tmp_path_factory.mktemp("meetings"), people) as stand:
        assert stand.http.get(PATH).status_code == 404
        stand.show(1, ODD[0])
        stand.http.post("/api/v1/meetings", json={"title": "=2+2"}).raise_for_status()
        for seat, name in enumerate((*ODD[1:], STRANGER), 2):
            stand.show(seat, name)
        stand.microphones(4, 1)
        yield stand


def test_the_report_counts_those_seated_before_the_start(stand):
    report = stand.http.get(PATH).json()
    turns = {one["person"]["name"]: one["turns"] for one in report["people"]}
    assert turns == {ODD[0]: 1, ODD[1]: 0, ODD[2]: 0}
    assert [one["label"] for one in report["unnamed"]] == ["4"]


@pytest.mark.parametrize("path", [f"{PATH}.csv", "/api/v1/captions.csv"])
def test_no_csv_cell_is_a_formula(stand, path):
    rows = list(csv.DictReader(io.StringIO(stand.http.get(path).content.decode("utf-8-sig"))))
    assert ("'=1+1", "'-2+3") in [(row["name"], row["title"]) for row in rows]
    cells = [part for row in rows for cell in row.values() for part in cell.split(";")]
    assert not any(cell.lstrip()[:1] in set("=+-@") for cell in cells)


def test_the_workbook_keeps_text_as_text_and_times_as_times(stand):
    book = openpyxl.load_workbook(io.BytesIO(stand.http.get(f"{PATH}.xlsx").content))
    assert not [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"]
    header, *rows = book["Attendance"].values
    assert {row[0] for row in rows} == {*ODD, None}
    first = dict(zip(header, rows[0], strict=True))
    assert isinstance(first["Arrived (UTC)"], datetime) and isinstance(first["Seen"], timedelta)
    assert book["Meeting"]["A2"].value == "=2+2"


def test_reading_takes_a_token_and_changing_takes_an_operators(stand):
    reads = ("speaker", "captions.json", "captions.csv", "meetings", "meetings/latest/attendance")
    token = {"token": stand.tokens.read_only}
    with plain_client(f"{stand.url}/api/v1") as http:
        for path in reads:
            assert http.get(path).status_code == 401
            assert http.get(path, params=token).status_code == 200
        for method, path in [
            ("POST", "meetings"),
            ("POST", "meetings/latest/end"),
            ("PUT", "microphones"),
            ("PUT", "seats/1/microphone"),
            ("GET", "control"),
            ("GET", "control/delegates"),
        ]:
            assert http.request(method, path, params=token).status_code == 403


def test_one_meeting_runs_at_a_time(stand):
    assert stand.http.post("/api/v1/meetings").status_code == 409
    assert stand.http.post("/api/v1/meetings/other/end").status_code == 409
    assert stand.http.get("/api/v1/meetings/other/attendance").status_code == 404


def test_the_commands_run_a_meeting_and_export_it_after_the_daemon_stops(tmp_path):
    stand, config, out = Stand(tmp_path, ODD), tmp_path / "seatwise.toml", tmp_path / "list.JSON"
    config.write_text(f'http.listen = "{stand.url.removeprefix("http://")}"')

    def run(*arguments):
        command = ["meetings", *map(str, arguments), "-c", str(config)]
        return CliRunner().invoke(app, command, catch_exceptions=False).output

    with stand:
        first = run("start", "Morning").strip()
        stand.show(1, ODD[1])
        assert run("end").strip() == first
        stand.show(1, None)
        run("start")
    assert [line.split()[-1] for line in run("list").splitlines()] == ["Meeting", "Morning"]
    assert ODD[1] in run("attendance", first) and ODD[1] not in run("attendance")
    run("attendance", first, "--out", out)
    assert json.loads(out.read_text())["people"][0]["person"]["name"] == ODD[1]
    assert out.stat().st_mode & 0o077 == 0
