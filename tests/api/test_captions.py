"""The lower third and the JavaScript example, in a real browser."""

import io
import logging
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from seatwise.domain.people import Person
from tests.conftest import ROOT
from tests.stand import STRANGER, A, Stand

MARKUP = "<b>x</b>"
PATIENT = {"timeout": 30_000}


@pytest.fixture(scope="module")
def browser(tool):
    path = tool("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


def test_the_lower_third_shows_the_speaker_as_text_and_clears_when_unsure(
    browser, tmp_path, caplog
):
    caplog.set_level(logging.DEBUG)
    page = browser.new_page()
    plate = page.locator("#plate")
    people = [Person(MARKUP, title="=1+1", delegation="<i>y</i>")]
    with Stand(tmp_path, people, [{"id": 1}, {"id": 12}]) as stand:
        page.goto(f"{stand.url}/captions?token={stand.tokens.read_only}")
        stand.show(12, STRANGER)
        stand.microphones(12)
        expect(plate).to_have_text("Seat 12", **PATIENT)
        stand.show(1, MARKUP)
        stand.microphones(12, 1)
        expect(plate).to_have_text(f"{MARKUP} =1+1 · <i>y</i>", **PATIENT)
        assert page.locator("b, i").count() == 0
        alpha = Image.open(io.BytesIO(page.screenshot(omit_background=True))).getchannel("A")
        assert alpha.getbbox()[1] > alpha.height * 2 / 3, "all but the lower third is clear"
    expect(plate).to_be_hidden(**PATIENT)
    with stand:
        expect(page.locator("#caption")).to_have_text("Seat 1", **PATIENT)
        expect(plate).to_be_visible(**PATIENT)
        stand.microphones()
        expect(plate).to_be_hidden(**PATIENT)
    assert stand.tokens.read_only not in caplog.text


def test_the_javascript_example_works_from_a_configured_origin_only(browser, tmp_path):
    files = partial(SimpleHTTPRequestHandler, directory=ROOT / "docs" / "examples")
    follow = """async ([url, token]) => {
        window.seen = {};
        const { follow } = await import("/follow.js");
        await follow(url, token, (seat) => { seen[seat.seat] = seat.person?.name });
        return (await fetch(`${url}/api/v1/captions.csv?token=${token}`)).status;
    }"""
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as site:
        threading.Thread(target=site.serve_forever, args=(0.05,), daemon=True).start()
        origin, page = f"http://127.0.0.1:{site.server_port}", browser.new_page()
        with Stand(tmp_path, http={"origins": [origin]}) as stand:
            stand.show(1, A)
            page.goto(origin)
            assert page.evaluate(follow, [stand.url, stand.tokens.read_only]) == 200
            assert page.evaluate("seen[1]") == A
            stand.show(1, None)
            stand.show(2, A)
            page.wait_for_function(f"!seen[1] && seen[2] === '{A}'")

            page.goto(origin.replace("127.0.0.1", "localhost"))
            with pytest.raises(Exception, match="Failed to fetch"):
                page.evaluate(follow, [stand.url, stand.tokens.read_only])
        site.shutdown()
