import csv
import io

import pytest

from seatwise.domain.people import Person
from tests.harness import Site
from tests.stand import A, B, Stand, plain_client


@pytest.fixture
def stand(tmp_path):
    with Stand(tmp_path, [Person(A, external_id="7"), B]) as stand:
        yield stand


def lines(stand, search=""):
    found = stand.get(f"audit?q={search}")
    return [(line["operator"], line["action"], line["about"]) for line in reversed(found)]


def test_every_route_that_changes_something_declares_its_action(stand):
    for path, methods in stand.http.get("/openapi.json").json()["paths"].items():
        for method in methods.keys() - {"get"}:
            before = len(lines(stand))
            url = path.format(
                seat=9, person="x", sample=9, draft="x", batch="x", meeting="x", key=0
            )
            if (method, url) != ("post", "/api/v1/sign-in"):
                stand.http.request(method, url, json={})
                silent = "microphone" in path
                repeated = path.endswith(
                    ("{key}", "{key}/files")
                )  # one line for all edits of a draft
                assert len(lines(stand)) == before + (not silent and not repeated), (method, path)


def test_a_line_says_to_whom_even_for_a_cleared_seat_a_face_and_a_refusal(stand):
    person = stand.people[A]
    sample = stand.get(f"people/{person.id}")["samples"][0]
    stand.assign(1, A, "Desk")
    stand.http.delete("/api/v1/seats/1/person")
    stand.http.post("/api/v1/seats/2/confirm", json={"person": person.id})
    stand.http.get(f"/api/v1/samples/{sample}")
    stand.http.delete(f"/api/v1/samples/{sample}")
    stand.microphones(1)
    assert lines(stand) == [
        ("Desk", "correct seat", f"{A} (id 7) · seat 1"),
        ("operator token", "clear seat", f"{A} (id 7) · seat 1"),
        ("operator token", "confirm seat", f"refused (409) · {A} (id 7) · seat 2"),
        ("operator token", "view faces", f"{A} (id 7)"),
        ("operator token", "remove sample", f"{A} (id 7) · sample {sample}"),
    ]


def test_a_line_about_many_names_them_all_and_can_be_searched_and_exported(stand):
    names = [f"Michał {letter}" for letter in "VWXY"] + ["=SUM(1)"]
    ids = [stand.http.post("/api/v1/people", json={"name": name}).json()["id"] for name in names]
    stand.http.post("/api/v1/people/consent", json={"notice": "N1", "people": ids[::-1]})
    ((_, action, about),) = lines(stand, "consent michal y")
    assert action == "record consent" and all(name in about for name in names)
    table = stand.http.get("/api/v1/audit.csv?q=sum").content.decode("utf-8-sig")
    assert [row["about"][:8] for row in csv.DictReader(io.StringIO(table))] == ["'=SUM(1)"] * 2


def test_every_export_and_each_token_shown_leaves_a_line(stand):
    stand.http.post("/api/v1/meetings")
    with plain_client(stand.url) as reader:
        for _ in range(2):
            reader.get(
                "/api/v1/meetings/latest/attendance.csv", params={"token": stand.tokens.read_only}
            )
            stand.http.get(f"/api/v1/people/{stand.people[B].id}/export")
    with Site(stand.data_dir.parent, engine="classic") as site:
        site.environment["SUDO_USER"] = "clerk"
        site.run("meetings", "attendance")
        site.run("token", "show", "read-only")
        assert f"  export person  {B}\n" in site.run("audit", "--search", "export").stdout
    assert [line[:2] for line in lines(stand)[1:]] == [
        *[("read-only token", "export attendance csv"), ("operator token", "export person")] * 2,
        ("clerk (command line)", "export attendance csv"),
        ("clerk (command line)", "show token"),
    ]


def test_a_copy_of_the_cookie_ends_with_the_sign_in_even_after_a_restart(tmp_path):
    def status(cookies):
        with plain_client(stand.url) as copy:
            copy.cookies.update(cookies)
            return copy.get("/api/v1/people").status_code

    with Stand(tmp_path) as stand, plain_client(stand.url) as browser:
        body = {"token": stand.tokens.operator}
        other, copied = (dict(browser.post("/api/v1/sign-in", json=body).cookies) for _ in range(2))
        assert status(copied) == 200
        browser.delete("/api/v1/sign-in").raise_for_status()
        assert (status(copied), status(other)) == (401, 200)
    with stand:
        assert (status(copied), status(other)) == (401, 200)
