"""Enrolling from a recording, in the console and through its API."""

import psutil
import pytest
from playwright.sync_api import expect

from tests.drafts import RemoteDraft
from tests.harness import until
from tests.trainer.recordings import clip, gallery_view, write_srt, write_video

SPEAKER, MARKUP = "Zoë Example", "<b>Guest</b>"


@pytest.fixture(scope="module")
def meeting(data, tmp_path_factory):
    """A speaker with a name, one with a label, and two who say nothing."""
    folder = tmp_path_factory.mktemp("recording")
    people = {SPEAKER: "s1", "Speaker 2": "s30", "known": "s34", "guest": "s2"}
    seats = {name: clip(data / "grid" / who / "1.mp4") for name, who in people.items()}
    frames, cues = gallery_view(seats, [(name, seats[name]) for name in list(seats)[:2]] * 2)
    return write_video(folder / "meeting.mp4", frames), write_srt(folder / "meeting.srt", cues)


def send(draft, part, name, content):
    return draft.http.put(f"{draft.url}/{part}", params={"name": name}, content=content, timeout=60)


def finished(draft):
    def status():
        found = draft.http.get(f"{draft.url}/recording").json()
        return found if found["state"] != "working" else None

    return until(status, 180)


def trainers(site):
    children = psutil.Process(site.process.pid).children()
    return [one for one in children if one.status() != "zombie" and "trainer" in str(one.cmdline())]


def samples_by_name(site):
    return {one["name"]: one["samples"] for one in site.http.get("/api/v1/people").json()["people"]}


def test_an_operator_names_the_people_of_a_recording(page, site, meeting, data):
    known = RemoteDraft(site, name="Known Before")
    known.send("1.mp4", (data / "grid" / "s34" / "1.mp4").read_bytes())
    known.store()
    before = samples_by_name(site)
    page.goto("#/enrol/recording")
    page.locator("[name=video]").set_input_files(meeting[0])
    page.locator("[name=subtitles]").set_input_files(meeting[1])
    page.get_by_role("button", name="Find the people").click()
    expect(cards := page.locator(".found")).to_have_count(4, timeout=180_000)

    def name_of(text):
        return cards.filter(has_text=text).get_by_label("Name of person")

    expect(name_of(f"Speaks as {SPEAKER}")).to_have_value(SPEAKER)
    expect(name_of("Speaks as Speaker 2")).to_have_value("")
    name_of("Speaks as Speaker 2").fill(MARKUP)
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_text(MARKUP)).to_be_visible()
    page.go_back()
    expect(name_of("Speaks as Speaker 2")).to_have_value(MARKUP)
    page.get_by_role("button", name="Preview").click()
    assert samples_by_name(site) == before
    page.get_by_role("button", name="Store").click()
    after = until(lambda: len(found := samples_by_name(site)) > 1 and found)
    assert after.keys() == {SPEAKER, MARKUP, "Known Before"}
    assert after["Known Before"] > before["Known Before"]


def test_without_subtitles_people_are_found_and_can_be_merged_or_skipped(site, meeting):
    send(
        draft := RemoteDraft(site), "recording", "m.mp4", meeting[0].read_bytes()
    ).raise_for_status()
    assert finished(draft)["state"] == "done"
    people = draft.http.get(f"{draft.url}/recording/people").json()["people"]
    assert [(one["speaker"], one["known"], one["maybe"]) for one in people] == [
        (None, None, [])
    ] * 4
    left_out = people[0]["faces"][1:]
    namings = [{"key": 0, "name": "Aa", "leave_out": left_out}, {"key": 1, "name": "AA"}]
    draft.http.put(f"{draft.url}/recording/people", json={"people": namings}).raise_for_status()
    (entry,) = draft.entries().values()
    assert [len(one["faces"]) for one in entry["files"]] == [1, len(people[1]["faces"])]
    assert "does not match" in entry["doubt"], "two people were merged by mistake"


def test_the_trainer_gives_way_and_can_be_cancelled(site, meeting):
    send(
        draft := RemoteDraft(site), "recording", "m.mp4", meeting[0].read_bytes()
    ).raise_for_status()
    until(lambda: [one.nice() for one in trainers(site)] == [19])
    refusal = send(RemoteDraft(site), "recording", "other.mp4", b"x")
    assert "Another recording" in refusal.json()["detail"]
    draft.http.delete(draft.url).raise_for_status()
    until(lambda: not trainers(site), 5)
    assert site.http.get("/api/v1/recordings").json() == []


def test_wrong_files_are_refused_by_their_own_names(site):
    draft = RemoteDraft(site)
    assert "notes.srt is not an SRT" in send(draft, "subtitles", "notes.srt", b"x").json()["detail"]
    send(draft, "recording", "notes.mp4", b"x").raise_for_status()
    assert finished(draft)["fault"].startswith("Cannot use notes.mp4: it is damaged")
