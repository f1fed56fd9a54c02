import io
import multiprocessing
import os
import signal
import unicodedata
from contextlib import closing

import PIL.Image
import PIL.ImageFilter
import pytest

from seatwise.enrolment.review import Review
from seatwise.enrolment.roster import read_roster
from seatwise.enrolment.storing import Terms, store_draft
from seatwise.people import erasure
from seatwise.people.editing import PersonChange, change_person
from seatwise.people.undo import undo_batch
from seatwise.storage.database import Database
from seatwise.storage.gallery import Gallery
from tests.drafts import drafted, files_holding, photo


@pytest.fixture
def gallery(tmp_path):
    with closing(Database(tmp_path)) as database:
        yield Gallery(database)


@pytest.fixture
def store(gallery, neural):
    def store(roster, photos=None, **terms):
        draft = drafted(neural, roster, photos or {})
        return store_draft(gallery, neural.fingerprint, draft, Terms(**terms), "Operator")

    return store


@pytest.fixture
def preview(gallery, neural):
    def preview(roster, photos):
        review = Review(gallery, neural.fingerprint)
        review.add_lookalikes(proposals := review.of_draft(drafted(neural, roster, photos)))
        return proposals

    return preview


def faces_by_name(gallery):
    return sorted((one.name, len(gallery.samples(one.id))) for one in gallery.people())


def edited(change):
    change(PIL.Image.open(io.BytesIO(photo(0)))).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def beside(*subjects):
    sheet = PIL.Image.new("L", (150 * len(subjects), 150), 60)
    for place, subject in enumerate(subjects):
        sheet.paste(PIL.Image.open(io.BytesIO(photo(subject))), (29 + 150 * place, 19))
    return edited(lambda _: sheet)


def test_names_in_any_script_are_kept_as_typed(gallery, store):
    names = [
        "Zoë O'Example",
        unicodedata.normalize("NFD", "Renée A/B"),
        "مثال واحد",
        "示例",
        "उदाहरण",
    ]
    roster = "Id,Name\n" + "".join(f"{index},{name} \n" for index, name in enumerate(names, 1))
    store(roster, {f"{index + 1}.pgm": photo(index) for index in range(len(names))})
    assert faces_by_name(gallery) == sorted((name, 1) for name in names)
    assert store(f"Name\n{unicodedata.normalize('NFC', names[1])}").people_added == 0
    assert faces_by_name(gallery) == sorted((name, 1) for name in names)


@pytest.mark.parametrize(
    "roster",
    ["Id,Name,Photo\n1,Same,a.pgm\n2,Same,b.pgm", "Country,Name,Photo\nN,Same,a\nS,Same,b"],
)
def test_two_people_of_one_name_stay_two_and_importing_again_changes_nothing(
    gallery, store, roster
):
    photos = {"a.pgm": photo(0), "b.pgm": photo(1)}
    store(roster, photos, notice="Notice 1")
    revision = gallery.revision()
    again = store(roster, photos, notice="Notice 1")
    assert faces_by_name(gallery) == [("Same", 1), ("Same", 1)]
    assert (gallery.revision(), again.left_out) == (revision, 0)


def test_of_two_rows_with_a_known_name_the_face_says_which_is_the_known_person(gallery, store):
    (known,) = store("Name\nSame", {"Same.pgm": photo(1)}).person_ids
    store("Id,Name\n1,Same\n2,Same", {"1.pgm": photo(0), "2.pgm": photo(1, 1)})
    assert gallery.person(known).external_id == "2"
    assert faces_by_name(gallery) == [("Same", 1), ("Same", 2)]


@pytest.mark.parametrize(
    ("decision", "expected"),
    [(None, [("A", 1)]), ("approve", [("A", 2)]), ("new", [("A", 1), ("A", 1)])],
)
def test_a_known_name_with_another_face_waits_for_a_decision(gallery, store, decision, expected):
    store("Name\nA", {"A.pgm": photo(0)})
    store("Name\nA", {"A.pgm": photo(1)}, decisions={0: decision} if decision else {})
    assert faces_by_name(gallery) == expected


def test_a_reused_id_renames_nobody_unless_approved(gallery, store):
    store("Id,Name\n1,Before", {"1.pgm": photo(0)})
    assert store("Id,Name\n1,After").left_out == 1
    assert faces_by_name(gallery) == [("Before", 1)]
    store("Id,Name\n1,After", decisions={0: "approve"})
    assert faces_by_name(gallery) == [("After", 1)]


def test_a_stray_photo_and_one_face_under_two_names_are_pointed_out(store, preview):
    store("Name\nKnown", {"Known.pgm": photo(0)})
    photos = {"A/1.pgm": photo(1), "A/2.pgm": photo(1, 1), "A/3.pgm": photo(2)}
    a, again, plain = preview("Name\nA\nB\nC", photos | {"B.pgm": photo(0, 2), "C.pgm": photo(3)})
    assert "A/3.pgm does not match" in a.doubt
    assert "the face of Known" in again.warnings[0]
    assert not (plain.warnings or plain.doubt)


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (edited(lambda image: image.resize((28, 34))), "too small|no face"),
        (edited(lambda image: image.filter(PIL.ImageFilter.GaussianBlur(4))), "blurred"),
        (edited(lambda image: image.point(lambda _: 90)), "no face"),
        (beside(0, 1), "several faces"),
        (b"text", "not a photo"),
    ],
    ids=range(5),
)
def test_a_refused_photo_says_why_and_what_to_do(preview, content, reason):
    (source,) = preview("Name\nA", {"A.png": content})[0].sources
    cause, fix = source.refusal.split("; ")
    assert fix and any(word in cause for word in reason.split("|"))


def test_consent_is_recorded_or_lacking_and_who_declines_is_not_looked_at(gallery, store):
    roster = "Name,Consent\nA,2026-11-30\nB,\nC,no"
    stored = store(roster, {f"{n}.pgm": photo(i) for i, n in enumerate("ABC")}, notice="Notice 1")
    a, b, c = gallery.people()
    assert (a.consent.notice, a.consent.recorded_by) == ("Notice 1", "Operator")
    assert a.consent.given_at.date().isoformat() == "2026-11-30"
    assert (b.consent, stored.lacking_consent, c.declined) == (None, 1, True)
    store("Name,Consent\nC,yes", {"C.pgm": photo(2)}, notice="Notice 1")
    assert faces_by_name(gallery) == [("A", 1), ("B", 1), ("C", 0)]


def test_a_roster_that_says_no_erases_the_stored_face(gallery, store, tmp_path):
    (person_id,) = store("Name\nA", {"A.pgm": photo(0)}).person_ids
    piece = gallery.crop(gallery.samples(person_id)[0].id)[700:760]
    store("Name,Opt out\nA,x")
    assert faces_by_name(gallery) == [("A", 0)] and not files_holding(tmp_path, piece)


@pytest.mark.parametrize("read_again", [False, True])
def test_an_open_draft_does_not_bring_back_someone_erased(gallery, store, neural, read_again):
    (person_id,) = store("Name\nA").person_ids
    draft = drafted(neural, "Name\nA", {"A.pgm": photo(0)})
    Review(gallery, neural.fingerprint).of_draft(draft)
    erasure.erase_person(gallery, person_id, "Operator")
    if read_again:
        Review(gallery, neural.fingerprint).of_draft(draft)
        draft.reread_roster(read_roster(b"Name\nA", "roster.csv"))
    store_draft(gallery, neural.fingerprint, draft, Terms(), "Operator")
    assert gallery.people() == []


def test_undoing_a_batch_keeps_what_was_there_before(gallery, store):
    store("Name\nA", {"A.pgm": photo(0)})
    stored = store("Name\nA\nB\nC", {"A.pgm": photo(0, 1), "B.pgm": photo(1)})
    assert undo_batch(gallery, stored.batch, "Operator").samples == 2
    assert faces_by_name(gallery) == [("A", 1)]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_an_import_that_is_killed_while_storing_leaves_nobody_half_made(tmp_path, neural):
    draft = drafted(neural, "Name\nA\nB", {"A.pgm": photo(0), "B.pgm": photo(1)})

    class Doomed(Gallery):
        def add(self, person, *rest):
            if person.name == "B":
                os.kill(os.getpid(), signal.SIGKILL)
            return super().add(person, *rest)

    def run(kind):
        with closing(Database(tmp_path)) as database:
            store_draft(kind(database), neural.fingerprint, draft, Terms(), "Operator")

    process = multiprocessing.get_context("fork").Process(target=run, args=(Doomed,))
    process.start()
    process.join()
    with closing(Database(tmp_path)) as database:
        assert (process.exitcode, Gallery(database).people()) == (-signal.SIGKILL, [])
        run(Gallery)
        assert faces_by_name(Gallery(database)) == [("A", 1), ("B", 1)]


@pytest.mark.parametrize("other", ["photos/B/2.pgm", "photos/Also unlisted/1.pgm"])
def test_a_photos_number_in_a_strangers_folder_is_no_id(gallery, store, other):
    store("Id,Name\n1,A\n2,B", {"photos/Unlisted/1.pgm": photo(0), other: photo(1)})
    assert faces_by_name(gallery)[0] == ("A", 0)
    store("Id,Name\n1,A\n2,B", {"export/photos/1.pgm": photo(2)})
    assert faces_by_name(gallery)[0] == ("A", 1)


def test_someone_who_declined_gets_no_face_under_another_id(gallery, store):
    store("Id,Name,Consent\n7,A,no")
    assert store("Id,Name\n101,A", {"101.pgm": photo(0)}).left_out == 1
    assert faces_by_name(gallery) == [("A", 0)]


@pytest.mark.parametrize("heading", ["Accord RGPD", "Akkoord AVG", "Zustimmung"])
def test_a_no_in_another_language_is_obeyed(gallery, store, heading):
    store(f"Nom;Fonction;Parti;{heading}\nA;Maire;Nord;non", {"A.pgm": photo(0)})
    (person,) = gallery.people()
    assert (person.title, person.delegation, person.declined) == ("Maire", "Nord", True)


def test_namesakes_are_told_apart_in_messages(neural):
    draft = drafted(neural, "Id,Name\n1,Same\n2,Same", {"Same.pgm": photo(0)})
    assert "Same (id 1) or Same (id 2)" in draft.unmatched["Same.pgm"]


def test_a_former_name_with_another_face_is_not_taken_for_that_person(gallery, store):
    (person_id,) = store("Name\nMistyped", {"Mistyped.pgm": photo(0)}).person_ids
    change_person(gallery, person_id, PersonChange(name="Right"), "Operator")
    assert store("Name\nMistyped", {"Mistyped.pgm": photo(1)}).left_out == 1
    store("Name\nMistyped", {"Mistyped.pgm": photo(0, 1)})
    assert faces_by_name(gallery) == [("Right", 2)]


def test_a_former_name_with_another_id_is_another_person(gallery, store):
    (person_id,) = store("Id,Name\n1,Old", {"Old.pgm": photo(0)}).person_ids
    change_person(gallery, person_id, PersonChange(name="Right"), "Operator")
    store("Id,Name\n2,Old", {"Old.pgm": photo(1)})
    assert faces_by_name(gallery) == [("Old", 1), ("Right", 1)]


def test_someone_else_of_a_name_that_declined_gets_their_own_face(gallery, store):
    (person_id,) = store("Name\nOld").person_ids
    change_person(gallery, person_id, PersonChange(name="Right", declined=True), "Operator")
    store("Name\nOld", {"Old.pgm": photo(1)}, decisions={0: "new"})
    assert faces_by_name(gallery) == [("Old", 1), ("Right", 0)]


def test_a_photo_that_fits_only_after_a_column_is_chosen_says_if_it_was_not_examined(neural):
    roster = "Name,Matricule\nA,77"
    draft = drafted(neural, roster, {"77.pgm": photo(0)})
    draft.reread_roster(read_roster(roster.encode(), "roster.csv", chosen={"Matricule": "id"}))
    assert "add it again" in draft.entries[0].sources["77.pgm"].refusal
