"""The console in Chromium, with 750 seats that keep changing and 10,000 people."""

import shutil
import sys
import time

from playwright.sync_api import sync_playwright

from benchmarks.capacity import footage
from benchmarks.capacity.gallery import resize_gallery
from benchmarks.capacity.rig import enrolled
from tests.cast import NAMES, enrolment_folder
from tests.drafts import RemoteDraft
from tests.harness import TOKEN

SEATS, PEOPLE = 750, 10_000
SIZES = {"desktop": (1440, 900), "tablet": (820, 1180)}
FRAME_GAPS = """async () => {
    const gaps = [];
    for (let last = await new Promise(requestAnimationFrame); gaps.length < 240; ) {
        const now = await new Promise(requestAnimationFrame);
        gaps.push(Math.round(now - last));
        last = now;
        scrollBy(0, 12);
    }
    gaps.sort((a, b) => a - b);
    return { median_ms: gaps[120], p99_ms: gaps[237], worst_ms: gaps[239] };
}"""


def measure(screenshots):
    results = {}

    def timed(name, action, until=None):
        start = time.monotonic()
        action()
        if until:
            page.locator(until).first.wait_for()
        results[f"{name}, ms"] = round(1000 * (time.monotonic() - start))
        for size, (width, height) in reversed(SIZES.items()) if screenshots and until else ():
            page.set_viewport_size({"width": width, "height": height})
            page.wait_for_timeout(700)
            page.screenshot(path=screenshots / f"{size} {name}.png")

    with enrolled(None, stills=True) as site, sync_playwright() as playwright:
        site.run("enroll", enrolment_folder(site.folder / "one", NAMES[:1]))
        resize_gallery(site, PEOPLE)
        never_opened = [f"rtsp://127.0.0.1:{site.port}/seat-{seat}" for seat in range(SEATS)]
        site.configure(never_opened, "[room]\nvacant_s = 0")
        site.environment["PYTHONPATH"] = str(footage.ROOT)
        site.command = [sys.executable, "-m", "benchmarks.console.crowd"]
        site.start()
        site.http.post("/api/v1/meetings")
        site.http.put("/api/v1/microphones", json={"speakers": [12, 412]})
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 900})

        def opening(path):
            return lambda: page.goto(f"{site.url}/console/#{path}")

        timed("room", opening(f"token={TOKEN}"), ".seat.good")
        results["room's frames"] = page.evaluate(FRAME_GAPS)
        timed("names", page.get_by_label("Names").check, "[data-size=small]")
        results["frames with names, scrolling"] = page.evaluate(FRAME_GAPS)
        timed("seat", page.locator(".seat").nth(20).click, ".screen img:visible")
        timed("cameras", opening("/cameras"), ".camera img:visible")
        results["cameras' frames, scrolling"] = page.evaluate(FRAME_GAPS)
        timed("people", opening("/people"), "td .name")
        search = page.get_by_label("Find a person")
        timed("search", lambda: search.fill("dom 4321"), "text='1 person'")
        timed("ready", opening("/ready"), ".rows")
        timed("attendance", opening("/attendance"), "td .name")

        roster = "Name\n" + "".join(f"Listed {index}\n" for index in range(PEOPLE))
        draft = RemoteDraft(site).roster(roster)
        timed("preview of 10,000 rows", opening(f"/draft/{draft.id}"), ".entries li")
        person = site.http.get("/api/v1/people").json()["people"][0]["id"]
        timed(
            "erasing one", lambda: site.http.delete(f"/api/v1/people/{person}").raise_for_status()
        )
        timed("storing 10,000 rows", draft.store)
    return results
