"""Each operation on people, by command and over HTTP, must leave the same thing stored."""

import json
import re
from contextlib import ExitStack
from dataclasses import asdict, replace
from types import SimpleNamespace

import pytest
from typer.testing import CliRunner

from seatwise.cli.app import app
from seatwise.domain.people import LEARNED, Person, Sample
from seatwise.people.audit_trail import read_audit_log
from tests.drafts import RemoteDraft, photo
from tests.harness import name_in, until
from tests.stand import Stand

A, B = Person("Zoë A", "a" * 32, "1"), Person("B", "b" * 32, title="Chair")
ROSTER = "Id,Name,Fonction,Accord RGPD\n1,Zoë A,Dr,oui\n2,New,,oui\n3,B,,non\n"


class ByCommand:
    def __init__(self, stand):
        self.stand, self.folder = stand, stand.data_dir.parent
        (self.folder / "seatwise.toml").write_text('engine = "classic"')

    def run(self, *arguments):
        result = CliRunner().invoke(
            app, [*map(str, arguments), "-c", str(self.folder / "seatwise.toml")]
        )
        return result.exit_code == 0

    def change(self, person, **changes):
        options = []
        for key, value in changes.items():
            if key == "declined":
                options.append("--declined" if value else "--not-declined")
            else:
                options += [{"notice": "--consent"}.get(key, f"--{key.replace('_', '-')}"), value]
        return self.run("people", "change", person.id, *options)

    def merge(self, kept, other):
        return self.run("people", "merge", kept.id, other.id)

    def erase(self, person):
        return self.run("people", "forget", person.id, "--yes")

    def purge(self):
        return self.run("people", "purge", "--yes")

    def export(self, person):
        return self.run("people", "export", person.id, "--out", self.folder / "export.zip")

    def exempt(self, person):
        return self.run("learning", "exempt", person.id)

    def unlearn(self):
        return self.run("learning", "undo", "first")

    def import_roster(self, notice):
        (self.folder / "roster.csv").write_text(ROSTER)
        (self.folder / "2.pgm").write_bytes(photo(0))
        files = self.folder / "roster.csv", self.folder / "2.pgm"
        return self.run("enroll-roster", *files, "--consent", notice, "--whole-list", "--yes")

    def enrol(self, name, subject):
        (file := self.folder / f"{subject}.pgm").write_bytes(photo(subject))
        return self.run("enroll", file, "--name", name, "--consent", "Notice 1")

    def undo(self):
        return self.run("people", "undo", self.stand.gallery.batches.all()[0].id)


class OverHttp:
    def __init__(self, stand):
        self.stand = stand

    def call(self, method, path, body=None):
        return self.stand.http.request(method, f"/api/v1/{path}", json=body).is_success

    def change(self, person, **changes):
        return self.call("PATCH", f"people/{person.id}", changes)

    def merge(self, kept, other):
        return self.call("POST", f"people/{kept.id}/merge", {"person": other.id})

    def erase(self, person):
        return self.call("DELETE", f"people/{person.id}")

    def purge(self):
        return self.call("POST", "people/purge", {"erase": "everyone"})

    def export(self, person):
        return self.call("GET", f"people/{person.id}/export")

    def exempt(self, person):
        return self.call("PUT", f"learning/exempt/{person.id}")

    def unlearn(self):
        return self.call("DELETE", "learning/meetings/first")

    def import_roster(self, notice):
        draft = RemoteDraft(self.stand).roster(ROSTER)
        draft.send("2.pgm", photo(0))
        return self.call("POST", f"drafts/{draft.id}/store", {"notice": notice, "whole_list": True})

    def enrol(self, name, subject):
        draft = RemoteDraft(self.stand, name=name)
        draft.send(f"{subject}.pgm", photo(subject))
        return not draft.store(notice="Notice 1")["left_out"]

    def undo(self):
        return self.call("DELETE", f"batches/{self.stand.get('batches')[0]['id']}")


@pytest.fixture
def ways(tmp_path):
    with ExitStack() as stack:
        stands = [stack.enter_context(Stand(tmp_path / name, [A, B])) for name in ("cli", "http")]
        for stand in stands:
            learned = Sample(b"", 1.0, stand.gallery.faces("hog-1", A.id).vectors[0], "hog-1", "m")
            stand.gallery.add(A, [learned], LEARNED, "meeting-first")
        yield ByCommand(stands[0]), OverHttp(stands[1])


def stored(stand):
    """Without what must differ: new ids, times, operators, and the steps of a draft."""
    gallery, people = stand.gallery, {}
    for person in gallery.people():
        people[person.name] = asdict(replace(person, id="")) | {
            "consent": person.consent and person.consent.notice,
            "samples": [sample.digest for sample in gallery.samples(person.id)],
            "former_names": gallery.former_names(person.id),
            "expected": gallery.is_expected(person.id),
        }
    steps = "start enrolment", "upload roster", "upload photos", "enroll", "store enrolment"
    lines = [
        (line.action, re.sub(r"batch [^·]*|erased: \w+", "", line.about))
        for line in read_audit_log(gallery)
        if line.action not in steps and "refused" not in line.details
    ]
    return SimpleNamespace(people=people, audit=lines[::-1])


CASES = {
    "rename": (
        lambda way: way.change(A, name="Renamed", title="Dr"),
        lambda got: (
            got.audit
            == [("change person", 'Renamed (id 1): name: "Zoë A" → "Renamed", title: none → "Dr"')]
        ),
    ),
    "an end date": (
        lambda way: (
            way.change(A, erase_on="2199-01-31") and not way.change(B, erase_on="2020-01-31")
        ),
        lambda got: (
            (got.people["Zoë A"]["erase_at"].day, got.people["B"]["erase_at"]) == (31, None)
        ),
    ),
    "an id that is taken": (
        lambda way: not way.change(B, external_id="1"),
        lambda got: got.audit == [],
    ),
    "the same notice again, and a newer one": (
        lambda way: all(way.change(B, notice=notice) for notice in ("N1", "N1", "N2")),
        lambda got: (
            [about for _, about in got.audit]
            == ['B: consent: none → "N1"', "B", 'B: consent: "N1" → "N2"']
        ),
    ),
    "a blank notice": (
        lambda way: not way.change(A, notice="  ") and not way.import_roster("  "),
        lambda got: got.audit == [] and len(got.people) == 2,
    ),
    "a refusal": (
        lambda way: way.change(B, declined=True) and not way.change(B, notice="N1"),
        lambda got: (
            got.audit == [("change person", "B: declined face recognition · samples erased 1")]
        ),
    ),
    "a refusal with consent": (
        lambda way: not way.change(A, declined=True, notice="N1"),
        lambda got: len(got.people["Zoë A"]["samples"]) == 2,
    ),
    "a refusal taken back": (
        lambda way: way.change(B, declined=True) and way.change(B, declined=False, notice="N1"),
        lambda got: (got.people["B"]["declined"], got.people["B"]["consent"]) == (False, "N1"),
    ),
    "merge": (
        lambda way: way.merge(A, B) and not way.merge(A, A),
        lambda got: "merged with B" in got.audit[0][1] and got.people["Zoë A"]["title"] == "Chair",
    ),
    "erase": (
        lambda way: way.change(A, title="Dr") and way.erase(A) and not way.erase(A),
        lambda got: [about for _, about in got.audit] == ["erased person aaaaaaaa"] * 2,
    ),
    "purge": (lambda way: way.purge(), lambda got: got.people == {}),
    "export": (lambda way: way.export(B), lambda got: got.audit == [("export person", "B")]),
    "exempt": (lambda way: way.exempt(A), lambda got: got.people["Zoë A"]["samples"] == ["digest"]),
    "unlearn": (
        lambda way: way.unlearn(),
        lambda got: got.people["Zoë A"]["samples"] == ["digest"],
    ),
    "import": (
        lambda way: way.import_roster("N1"),
        lambda got: (
            [(p["title"], p["consent"], len(p["samples"])) for p in got.people.values()]
            == [("Chair", None, 0), (None, "N1", 1), ("Dr", "N1", 2)]
        ),
    ),
    "import and undo": (
        lambda way: way.import_roster("N1") and way.undo(),
        lambda got: (
            [(p["title"], p["consent"], p["declined"]) for p in got.people.values()]
            == [("Chair", None, False), (None, None, False)]
        ),
    ),
    "one photo, then another face under that name": (
        lambda way: way.enrol("New", 0) and not way.enrol("NEW", 1),
        lambda got: (
            (len(got.people["New"]["samples"]), got.people["New"]["consent"]) == (1, "Notice 1")
        ),
    ),
    "one photo and undo": (
        lambda way: way.enrol("New", 0) and way.undo(),
        lambda got: "New" not in got.people,
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_a_command_and_a_route_store_the_same(ways, case):
    operate, is_right = CASES[case]
    assert [bool(operate(way)) for way in ways] == [True, True]
    by_command, over_http = (stored(way.stand) for way in ways)
    assert by_command == over_http
    assert is_right(by_command), json.dumps(vars(by_command), default=str, ensure_ascii=False)


def test_a_merge_keeps_an_operators_correction_either_way(ways):
    for way in ways:
        way.stand.assign(1, B.name)
        assert way.merge(A, B)
        until(lambda way=way: name_in(way.stand.seat(1)) == A.name)
        assert way.stand.seat(1)["by"] == "operator"
