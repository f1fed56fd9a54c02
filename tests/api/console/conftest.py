"""One running room for all the console's tests, emptied before each."""

from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.cast import SeatCamera
from tests.drafts import RemoteDraft, photo
from tests.harness import TOKEN, Site, free_port

expect.set_options(timeout=40_000)


@pytest.fixture(scope="package")
def running(tmp_path_factory, models):
    with ExitStack() as stack:
        cameras = [stack.enter_context(SeatCamera()) for _ in range(3)]
        sources = [camera.address for camera in cameras] + [f"tcp://127.0.0.1:{free_port()}"]
        folder = tmp_path_factory.mktemp("console")
        site = stack.enter_context(
            Site(folder, sources, extra="[room]\nvacant_s = 0\n[attention]\ncalm_s = 0.5")
        )
        site.cameras = dict(enumerate(cameras, 1))
        yield site.start()


@pytest.fixture
def site(running):
    """Seats 1 to 3 have `cameras`, and seat 4's is lost."""
    for camera in running.cameras.values():
        camera.show(None)
    running.http.post("/api/v1/people/purge", json={"erase": "everyone"}).raise_for_status()
    running.http.put("/api/v1/seats/2/pause", json={"paused": False})
    running.http.post("/api/v1/meetings/latest/end")
    for seat in running.cameras:
        running.await_seat(seat, state="empty")
    yield running
    assert "Traceback" not in running.log.read_text()


@pytest.fixture
def enrol(site):
    """Enrols one of the demo's subjects under a name, and gives their id."""

    def enrol(name, subject, **terms):
        draft = RemoteDraft(site, name=name)
        for index in range(2):
            draft.send(f"{index}.pgm", photo(subject, index)).raise_for_status()
        return draft.store(**terms)["person_ids"][0]

    return enrol


@pytest.fixture(scope="module")
def browser(tool):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=tool("chromium"))


@pytest.fixture
def page(browser, site):
    """Signed in by the link. A script error, a broken policy or an outside request fails."""
    faults = []
    with browser.new_context(base_url=f"{site.url}/console/") as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: is_fault(line) and faults.append(line.text))
        page.on("request", lambda request: site.url in request.url or faults.append(request.url))
        page.goto(f"#token={TOKEN}")
        expect(page.get_by_role("heading", name="Room")).to_be_visible()
        yield page
    assert faults == []


def is_fault(line):
    return line.type == "error" and "Failed to load resource" not in line.text
