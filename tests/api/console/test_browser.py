"""The console as an operator uses it, in Chromium."""

from contextlib import closing

import cv2
import pytest
from playwright.sync_api import expect

from seatwise.domain.picture import to_jpeg
from seatwise.tools.demo.meeting import Unit
from tests.cast import NAMES
from tests.drafts import files_holding, photo, zipped
from tests.harness import TOKEN, Site, until
from tests.scenes import with_noise

MARKUP = "<img src=x onerror=alert(1)>"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def seat(page, number):
    return page.get_by_role("button", name=f"Seat {number},")


def test_signing_out_and_in(page):
    assert TOKEN not in page.url
    press(page, "Sign out")
    page.get_by_label("Your token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.get_by_text("not an operator's token")).to_be_visible()
    page.get_by_label("Your token").fill(TOKEN)
    page.keyboard.press("Enter")
    expect(seat(page, 4)).to_contain_text("Camera lost")


def test_importing_a_roster_with_photos(page, site, tmp_path):
    (tmp_path / "roster.csv").write_text(f"Id;Name\n1;Zoë Example\n2;{MARKUP}\n3;No Face\n")
    photos = {"1.pgm": photo(0), "2.pgm": photo(1), "3.jpg": b"text", "stray.pgm": photo(2)}
    (tmp_path / "photos.zip").write_bytes(zipped(photos))
    page.get_by_role("link", name="Enrol", exact=True).click()
    page.locator("[name=roster]").set_input_files(tmp_path / "roster.csv")
    page.get_by_label("Photos or a ZIP").set_input_files(tmp_path / "photos.zip")
    press(page, "Preview")
    for text in ("2 with a face", "3.jpg: it is not a photo", "stray.pgm: it fits nobody", MARKUP):
        expect(page.get_by_text(text)).to_be_visible()
    assert site.http.get("/api/v1/people").json()["total"] == 0
    page.get_by_label("They agreed to this").check()
    page.get_by_role("textbox", name="Privacy notice").fill("Notice 1")
    press(page, "Store")
    expect(page.get_by_text("Nobody lacks consent")).to_be_visible()
    expect(page.get_by_role("listitem").filter(has_text="No Face")).to_contain_text("Add a photo")
    site.cameras[2].show(NAMES[1])
    page.get_by_role("link", name="Room", exact=True).click()
    expect(seat(page, 2)).to_contain_text(MARKUP)


def test_enrolling_live_from_a_seat(page, site):
    site.cameras[3].show(NAMES[2])
    seat(page, 3).click()
    page.get_by_role("link", name="Enrol from camera").click()
    page.get_by_label("Name").fill("Live Example")
    press(page, "Capture")
    expect(page.get_by_text("1 with a face")).to_be_visible()
    press(page, "Store")
    expect(page.get_by_text("No consent is recorded")).to_be_visible()
    site.await_seat(3, "Live Example", by="face")


def test_correcting_a_seat_by_keyboard_and_erasing_the_person(page, site, enrol):
    enrol("By Face", 0)
    enrol("Handpicked Example", 1)
    site.cameras[2].show(NAMES[0])
    expect(seat(page, 2)).to_contain_text("By Face")
    seat(page, 1).focus()
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(page.get_by_alt_text("The camera's picture")).to_be_visible()
    page.get_by_label("Find a person").fill("handp")
    expect(page.locator(".picks button")).to_have_count(1)
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    site.await_seat(2, "Handpicked Example", by="operator")
    page.get_by_role("link", name="Handpicked Example").click()
    press(page, "Erase…")
    press(page, "Erase for good")
    expect(page.get_by_text("1 person", exact=True)).to_be_visible()
    site.await_seat(2, "By Face")
    assert files_holding(site.folder, "Handpicked") == []


def test_a_pressed_microphone_lights_its_camera_and_counts_as_speaking(page, site, enrol):
    enrol("Speaker Example", 0)
    site.cameras[1].show(NAMES[0])
    press(page, "Start meeting")
    press(page, "Start")
    site.await_seat(1, "Speaker Example")
    page.get_by_role("link", name="Cameras").click()
    site.http.put("/api/v1/microphones", json={"speakers": [1]}).raise_for_status()
    expect(page.locator(".camera.speaking")).to_contain_text("Seat 1")
    expect(page.locator(".camera img:visible")).to_have_count(3)
    report = "/api/v1/meetings/latest/attendance"
    until(lambda: any(row["speaking_s"] for row in site.http.get(report).json()["people"]))
    site.http.put("/api/v1/microphones", json={"speakers": []})
    page.get_by_role("link", name="Attendance").click()
    expect(page.locator(".chart")).to_contain_text("Speaker Example")
    with page.expect_download() as download:
        page.get_by_role("link", name="Export CSV").click()
    assert "Speaker Example" in download.value.path().read_text()
    page.get_by_role("link", name="Audit log").click()
    expect(page.get_by_role("cell", name="export attendance csv")).to_be_visible()


def test_the_console_recovers_from_a_restart_by_itself(page, site, enrol):
    enrol("Returning Example", 0)
    assert site.stop() == 0
    expect(page.get_by_text("Seatwise does not answer")).to_be_visible()
    site.cameras[1].show(NAMES[0])
    site.start()
    expect(seat(page, 1)).to_contain_text("Returning Example")
    expect(page.get_by_text("Seatwise does not answer")).to_be_hidden()


def test_a_refused_picture_needs_help_and_an_operator_overrules_it(browser, tmp_path, data, models):
    still = cv2.imread(str(data / "webcam" / "04" / "photo-1.jpg"))
    pictures = [to_jpeg(image) for image in with_noise([still] * 9)]
    with (
        closing(Unit(lambda time_s: pictures[int(time_s * 8) % 9])) as unit,
        Site(tmp_path, [unit.address], stills=False) as site,
        browser.new_context(base_url=f"{site.url}/console/") as context,
    ):
        site.run("enroll", data / "webcam" / "04" / "photo-1.jpg", "--name", "Still Example")
        site.start().await_seat(1, state="empty", reason="picture")
        page = context.new_page()
        page.goto(f"#token={TOKEN}")
        expect(page.get_by_role("button", name="Need help")).to_contain_text("1")
        seat(page, 1).click()
        expect(page.get_by_text("seems to be a photo")).to_be_visible()
        press(page, "This is a real person")
        site.await_seat(1, "Still Example", by="face", reason=None)
        press(page, "Not this person")
        expect(page.get_by_text("said that this is not Still Example")).to_be_visible()
        press(page, "Undo rejection")
        site.await_seat(1, "Still Example")
        page.get_by_role("link", name="Ready").click()
        expect(page.get_by_text("MiniFASNetV2 is missing")).to_be_visible()


def test_a_preview_maps_columns_takes_stray_photos_and_keeps_decisions(page, site, enrol, tmp_path):
    enrol("Known Example", 2)
    roster = "Name;Rôle;Remarks\nKnown Example;Chair;\nNew Example;;x\nLeft Out;;\n"
    (tmp_path / "roster.csv").write_text(roster)
    (tmp_path / "IMG_1.pgm").write_bytes(photo(0))
    page.goto("#/enrol")
    page.locator("[name=roster]").set_input_files(tmp_path / "roster.csv")
    page.get_by_label("Photos or a ZIP").set_input_files(tmp_path / "IMG_1.pgm")
    press(page, "Preview")
    expect(page.get_by_text("Ignored: Rôle, Remarks")).to_be_visible()
    expect(page.get_by_text("No photo, so no seat can name them")).to_have_count(2)
    press(page, "Give to…")
    page.get_by_label("Person", exact=True).select_option(label="New Example · Row 3")
    press(page, "It is theirs")
    expect(page.get_by_text("1 with a face")).to_be_visible()
    with page.expect_response(lambda reply: "/entries/" in reply.url):
        page.get_by_label("Include Left Out").uncheck()
    page.get_by_label("Rôle").select_option("title")
    expect(page.get_by_text('Title: none → "Chair"')).to_be_visible()
    page.reload()
    expect(page.get_by_label("Include Left Out")).not_to_be_checked()
    press(page, "Store")
    expect(page.get_by_text("Added 1 person and 1 face")).to_be_visible()

    page.goto("#/enrol")
    page.get_by_role("row", name="roster.csv operator token").get_by_role("button").click()
    for text in ("Erased for good", "New Example", 'Known Example: title: "Chair" → none'):
        expect(page.get_by_role("dialog")).to_contain_text(text)
    press(page, "Undo it")
    until(lambda: site.http.get("/api/v1/people").json()["total"] == 1)


def test_photos_can_give_the_names_without_a_roster(page, tmp_path):
    for index, name in enumerate(["Jo Doe.pgm", "Jo Doe_2.pgm"]):
        (tmp_path / name).write_bytes(photo(0, index))
    page.goto("#/enrol")
    page.get_by_label("Names come from").select_option("names")
    page.get_by_label("Photos or a ZIP").set_input_files(sorted(tmp_path.iterdir()))
    press(page, "Preview")
    press(page, "Store")
    expect(page.get_by_text("Added 1 person and 2 faces")).to_be_visible()


def test_a_failed_live_capture_can_be_repeated(page, site):
    page.goto("#/enrol/live/3")
    page.get_by_label("Name").fill("Late Example")
    press(page, "Capture")
    expect(page.get_by_text("nobody is in the seat")).to_be_visible()
    site.cameras[3].show(NAMES[2])
    press(page, "Capture again")
    expect(page.get_by_text("1 with a face")).to_be_visible()


def test_saving_keeps_another_operators_changes_and_consent_keeps_what_is_typed(page, site, enrol):
    path = f"/api/v1/people/{enrol('Before', 0)}"
    page.goto(f"#/person/{path.rpartition('/')[2]}")
    page.get_by_label("Title").fill("Typed")
    site.http.patch(path, json={"name": "Renamed", "exempt_from_learning": True})
    press(page, "Record consent")
    page.get_by_role("textbox", name="Privacy notice").fill("Notice 1")
    press(page, "Record")
    expect(page.get_by_text("To “Notice 1”")).to_be_visible()
    press(page, "Save")
    expect(page.get_by_text("Saved.")).to_be_visible()
    saved = site.http.get(path).json()
    assert (saved["name"], saved["title"], saved["exempt_from_learning"]) == (
        "Renamed",
        "Typed",
        True,
    )


def test_ready_lists_one_face_under_two_names_until_they_are_merged(page, site, enrol):
    for name in ("First Name", "Second Name"):
        enrol(name, 0, notice="Notice 1")
    page.goto("#/ready")
    expect(page.get_by_role("heading", name="One face under two names")).to_be_visible()
    press(page, "Merge…")
    expect(page.get_by_role("dialog").locator("img")).to_have_count(2)
    expect(page.get_by_role("dialog")).to_contain_text("Record ")
    press(page, "Keep the other one instead")
    press(page, "Merge")
    expect(page.get_by_text("No face has two names")).to_be_visible()
    (kept,) = site.http.get("/api/v1/people").json()["people"]
    assert kept["name"] == "Second Name"


@pytest.mark.parametrize("typed", ["seat 2", "example michal"])
def test_the_room_is_searched_as_people_are(page, site, enrol, typed):
    site.http.put("/api/v1/seats/2/person", json={"person": enrol("Michał Example", 0)})
    page.get_by_label("Find a name or seat").fill(typed)
    expect(page.locator(".seats button:visible")).to_have_count(1)
    expect(seat(page, 2)).to_be_visible()


def test_a_page_loses_its_names_when_the_token_is_rotated(page, site, enrol):
    enrol("Shown Example", 0)
    token = site.run("operators", "add", "Tablet").stdout.split()[1]
    page.goto(f"#token={token}")
    expect(page.locator("#operator")).to_have_text("Tablet")
    page.get_by_role("link", name="People").click()
    expect(page.get_by_text("Shown Example")).to_be_visible()
    site.run("token", "rotate", "Tablet")
    expect(page.get_by_text("Sign in again")).to_be_visible()
    expect(page.get_by_text("Shown Example")).to_have_count(0)


def test_a_technician_keeps_the_key_and_downloads_a_backup_and_others_cannot(page, site):
    page.get_by_role("link", name="Backups").click()
    press(page, "Show the key")
    expect(page.get_by_role("dialog")).to_contain_text("AGE-SECRET-KEY-1")
    press(page, "I keep a copy elsewhere")
    expect(page.get_by_text("Nobody keeps the recovery key")).to_have_count(0)
    with page.expect_download() as download:
        press(page, "Download a backup")
    assert download.value.suggested_filename.endswith(".zip.age")
    assert download.value.path().read_bytes().startswith(b"age-encryption.org/v1")

    site.run("operators", "add", "First")
    page.goto(f"#token={site.run('operators', 'add', 'Second').stdout.split()[1]}")
    expect(page.locator("#operator")).to_have_text("Second")
    expect(page.get_by_role("link", name="Backups")).to_have_count(0)
