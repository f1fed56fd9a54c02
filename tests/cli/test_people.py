import json

from tests.drafts import files_holding, photo, zipped
from tests.harness import Site


def test_a_roster_is_previewed_stored_changed_exported_and_purged(tmp_path, models):
    (tmp_path / "roster.csv").write_text("Name,Id\nZoë Example,1\nSecond Example,2\n")
    (tmp_path / "photos.zip").write_bytes(zipped({"1.pgm": photo(0), "2.pgm": photo(0, 2)}))
    command = "enroll-roster", "../roster.csv", "../photos.zip"
    with Site(tmp_path / "site") as site:
        unanswered = site.run(*command, input="")
        assert unanswered.returncode == 2 and "the face of Zoë Example" in unanswered.stdout
        assert not files_holding(site.folder, "Example")
        assert "People added: 2" in site.run(*command, input="y\n").stdout
        site.run("people", "merge", "1", "Second Example")
        site.run("people", "change", "1", "--name", "Renamed Example", "--consent", "Notice 1")
        dossier = json.loads(site.run("people", "export", "renamed example").stdout)
        assert (len(dossier["samples"]), dossier["person"]["consent"]["notice"]) == (2, "Notice 1")
        assert [one["action"] for one in dossier["operators_actions"]] == [
            *("store enrolment", "merge people", "change person", "export person")
        ]
        assert site.run("people", "purge", "--yes").stdout == "People erased: 1.\n"
        assert not files_holding(site.folder, "Example", "example")
