import json

import jsonschema_rs

from seatwise.api.app import chair_documents
from tests.conftest import ROOT
from tests.stand import A, Stand

DOCS = ROOT / "docs"


def test_the_committed_files_are_current():
    for name, text in chair_documents().items():
        committed = json.loads((DOCS / name).read_text())
        assert committed == json.loads(text), "run `seatwise schemas docs`"


def test_real_events_and_replies_fit_their_description(tmp_path):
    events = jsonschema_rs.validator_for(json.loads((DOCS / "events.schema.json").read_text()))
    api = json.loads((DOCS / "openapi.json").read_text())
    with Stand(tmp_path) as stand:
        stand.show(1, A)
        stand.http.post("/api/v1/meetings")
        stand.microphones(1, 2, requests=[3])
        stand.http.post("/api/v1/meetings/latest/end")
        stand.http.put("/api/v1/seats/1/pause", json={"paused": True}).raise_for_status()
        kinds, epoch = set(), stand.get("seats")["epoch"]
        for after in (f"{epoch}:0", "stale:0"):
            with stand.http.stream("GET", "/api/v1/events", params={"after": after}) as stream:
                for line in filter(lambda line: line.startswith("data: "), stream.iter_lines()):
                    events.validate(event := json.loads(line[6:]))
                    assert not events.is_valid(event | {"seq": "1"})
                    kinds.add(event["type"])
                    if event["type"] == "heartbeat":
                        break
        assert kinds == {"seat", "speaker", "meeting", "pause", "heartbeat", "reset"}

        checked = 0
        for path, methods in api["paths"].items():
            content = methods["get"]["responses"]["200"]["content"] if "get" in methods else {}
            if "application/json" in content:
                schema = content["application/json"]["schema"] | {"components": api["components"]}
                jsonschema_rs.validate(schema, stand.http.get(path.format(meeting="latest")).json())
                checked += 1
        assert checked >= 7
