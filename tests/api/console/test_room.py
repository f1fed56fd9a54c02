import io
import json
import zipfile
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime

from seatwise.storage.database import Database
from seatwise.storage.gallery import Gallery
from tests.cast import NAMES
from tests.drafts import RemoteDraft, files_holding, photo
from tests.harness import name_in, until


def names(site, **query):
    return [one["name"] for one in site.http.get("/api/v1/people", params=query).json()["people"]]


def test_an_operator_confirms_bars_and_clears_a_seat(site, enrol):
    a, b = enrol("A", 0), enrol("B", 1)
    site.cameras[1].show(NAMES[0])
    site.await_seat(1, "A")
    seat = "/api/v1/seats/1"
    assert site.http.post(f"{seat}/confirm", json={"person": b}).status_code == 409
    assert site.http.post(f"{seat}/confirm", json={"person": a}).json()["by"] == "operator"
    assert site.http.post(f"{seat}/bar", json={"person": a}).json()["state"] == "unknown"
    assert site.http.delete(f"{seat}/person").json()["reason"] == "rejected"
    assert name_in(site.http.delete(f"{seat}/bar").json()) == "A"


def test_a_rejection_goes_with_a_person_who_is_merged(site, enrol):
    gone = enrol("Gone", 0)
    kept = site.http.post("/api/v1/people", json={"name": "Kept"}).json()["id"]
    site.cameras[1].show(NAMES[0])
    site.await_seat(1, "Gone")
    site.http.post("/api/v1/seats/1/bar", json={"person": gone}).raise_for_status()
    site.http.post(f"/api/v1/people/{kept}/merge", json={"person": gone}).raise_for_status()
    until(
        lambda: site.http.get("/api/v1/console/room").json()["seats"][0].get("rejected") == "Kept"
    )
    assert site.seat(1)["person"] is None


def test_resuming_the_room_leaves_a_seat_paused_that_was_paused_on_its_own(site):
    def paused():
        seats = site.http.get("/api/v1/console/room").json()["seats"]
        return [seat["seat"] for seat in seats if seat.get("paused")]

    site.http.put("/api/v1/seats/2/pause", json={"paused": True})
    site.http.put("/api/v1/pause", json={"paused": True})
    assert paused() == [1, 2, 3, 4]
    for _ in range(2):
        site.http.put("/api/v1/pause", json={"paused": False})
        assert paused() == [2]
    draft = RemoteDraft(site, name="A")
    draft.capture(seat=2)
    assert "paused" in draft.entries()["A"]["files"][0]["refusal"]


def test_the_whole_room_is_enrolled_from_a_plan_and_can_be_undone(site):
    for seat, camera in site.cameras.items():
        camera.show(NAMES[seat])
    plan = site.folder / "plan.csv"
    plan.write_text("Seat;Name;Consent\n1;A;yes\n02;B;yes\n3;Shy;no\n4;Lost;yes\n9;Astray;yes\n")
    result = site.run("enroll-room", plan, "--consent", "Notice 1", "--yes")
    assert result.returncode == 1 and "no such seat" in result.stdout
    site.await_seat(1, "A", by="face")
    site.await_seat(2, "B", by="face")
    site.await_seat(3, state="unknown")
    ready = site.http.get("/api/v1/ready").json()
    assert [one["name"] for one in ready["lacking_photo"]["people"]] == ["Astray", "Lost"]
    assert (ready["attendees"], ready["declined"], ready["lacking_consent"]["total"]) == (5, 1, 0)
    assert [camera["seat"] for camera in ready["cameras"] if camera["fix"]] == [4]
    (batch,) = site.http.get("/api/v1/batches").json()
    site.http.delete(f"/api/v1/batches/{batch['id']}").raise_for_status()
    assert (names(site), name_in(site.seat(1))) == ([], None)


def test_a_sitter_is_enrolled_by_command_and_the_audit_log_follows_the_draft(site):
    site.cameras[1].show(NAMES[0])
    result = site.run("enroll-seat", 1, "--name", "At the seat")
    assert result.returncode == 0, result.stderr
    site.await_seat(1, "At the seat", by="face")
    stored, captured, started = site.http.get("/api/v1/audit?limit=3").json()
    assert [line["action"] for line in (started, captured, stored)] == [
        "start enrolment",
        "capture faces",
        "store enrolment",
    ]
    assert captured["details"] == {"draft": stored["details"]["batch"], "seat": 1}
    assert stored["names"] == ["At the seat"]


def test_people_seated_by_hand_are_enrolled_unless_they_declined(site):
    for seat, declined in ((1, False), (2, True)):
        site.cameras[seat].show(NAMES[seat])
        person = site.http.post("/api/v1/people", json={"name": f"P{seat}", "declined": declined})
        site.http.put(f"/api/v1/seats/{seat}/person", json={"person": person.json()["id"]})
    draft = RemoteDraft(site, start_with="seated")
    draft.capture().raise_for_status()
    entries = draft.entries()
    assert entries["P1"]["files"][0]["faces"] and entries["P2"]["files"] == []
    plan = RemoteDraft(site).roster("Name,Seat\nPlanned,1")
    plan.capture()
    assert "someone else in this seat" in plan.entries()["Planned"]["files"][0]["refusal"]
    other = RemoteDraft(site, name="Another name")
    other.capture(seat=2)
    assert "declined" in other.entries()["Another name"]["files"][0]["refusal"]


def test_photos_find_people_who_are_known_already_and_touch_no_others(site):
    for name in "AB":
        site.http.post("/api/v1/people", json={"name": name, "external_id": f"id-{name}"})
    draft = RemoteDraft(site, start_with="known")
    draft.send("id-B.pgm", photo(0))
    assert len(draft.store(notice="Notice 1")["person_ids"]) == 1
    ready = site.http.get("/api/v1/ready").json()
    assert [one["name"] for one in ready["lacking_consent"]["people"]] == ["A"]
    RemoteDraft(site).roster("Name\nB").store(whole_list=True)
    assert site.http.get("/api/v1/ready").json()["lacking_photo"]["total"] == 0


def test_a_rename_and_a_merge_reach_the_seat_and_keep_the_attendance(site, enrol):
    first = enrol("Misspelt", 0)
    site.http.post("/api/v1/meetings")
    site.cameras[1].show(NAMES[0])
    site.await_seat(1, "Misspelt")
    site.http.patch(f"/api/v1/people/{first}", json={"name": "Zoë "}).raise_for_status()
    assert (name_in(site.seat(1)), names(site, q="ZOE")) == ("Zoë ", ["Zoë "])
    kept = site.http.post("/api/v1/people", json={"name": "Kept"}).json()["id"]
    site.http.post(f"/api/v1/people/{kept}/merge", json={"person": first}).raise_for_status()
    site.await_seat(1, "Kept")

    def attended():
        report = site.http.get("/api/v1/meetings/latest/attendance").json()
        return [name_in(row) for row in report["people"]]

    until(lambda: attended() == ["Kept"])
    export = zipfile.ZipFile(io.BytesIO(site.http.get(f"/api/v1/people/{kept}/export").content))
    assert len(export.namelist()) == 3 and json.loads(export.read("person.json"))["events"]


def test_forgetting_from_the_command_line_reaches_the_running_daemon_and_every_file(site, enrol):
    person = enrol("Unmistakable Name", 0)
    (sample, _) = site.http.get(f"/api/v1/people/{person}").json()["samples"]
    piece = site.http.get(f"/api/v1/samples/{sample}").content[700:760]
    site.cameras[1].show(NAMES[0])
    site.await_seat(1, "Unmistakable Name")
    assert site.run("people", "forget", "unmistakable name", input="").returncode == 2
    assert files_holding(site.folder, piece)
    assert site.run("people", "forget", "--yes", "unmistakable name").returncode == 0
    site.await_seat(1, None)
    assert files_holding(site.folder, "Unmistakable", "unmistakable", piece) == []


def test_a_person_is_erased_at_their_end_date(site, enrol):
    passing, _ = (
        enrol("Passing", 0, erase_on="2099-01-01"),
        enrol("Staying", 1, erase_on="2099-01-01"),
    )
    with closing(Database(site.folder / "data")) as database:
        gallery = Gallery(database)
        gallery.save(replace(gallery.person(passing), erase_at=datetime.now(UTC)))
    until(lambda: names(site) == ["Staying"])
    until(lambda: site.http.get("/api/v1/audit").json()[0]["operator"] == "end date")


def test_someone_who_was_renamed_and_declined_is_not_captured_from_the_old_plan(site, enrol):
    person = enrol("Old Name", 0)
    site.http.patch(f"/api/v1/people/{person}", json={"name": "New Name"}).raise_for_status()
    site.http.patch(f"/api/v1/people/{person}", json={"declined": True}).raise_for_status()
    site.cameras[1].show(NAMES[0])
    draft = RemoteDraft(site).roster("Name,Seat\nOld Name,1\n")
    draft.capture().raise_for_status()
    assert draft.store(notice="Notice 1")["samples_added"] == 0
    (stored,) = site.http.get("/api/v1/people").json()["people"]
    assert (stored["name"], stored["declined"], stored["consent"]) == ("New Name", True, None)
