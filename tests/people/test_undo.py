import tempfile
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seatwise.domain.people import Person, Sample
from seatwise.enrolment.draft import Draft, Entry, Source
from seatwise.enrolment.roster import Listing
from seatwise.enrolment.storing import Terms, store_draft
from seatwise.people.audit_trail import read_audit_log
from seatwise.people.editing import PersonChange, change_person, merge_people
from seatwise.people.erasure import erase_person
from seatwise.people.undo import preview_undo, undo_batch
from seatwise.storage.database import Database
from seatwise.storage.gallery import Gallery
from tests.drafts import files_holding
from tests.population import FINGERPRINT, Population

WORLD = Population()
FACES = {name: WORLD.face(WORLD.person()) for name in "ABCD"}


@pytest.fixture
def gallery(tmp_path):
    with closing(Database(tmp_path)) as database:
        yield Gallery(database)


def entry(name, photo="1", **details):
    samples = [Sample(b"", 1.0, FACES[name[0]], FINGERPRINT, f"{name[0]}{photo}")]
    return Entry(
        Listing(name, **details), sources={"photo": Source("photo", samples)} if photo else {}
    )


def store(gallery, *entries, source="list.csv", **terms):
    draft = Draft([entry(one) if isinstance(one, str) else one for one in entries], source=source)
    return store_draft(gallery, FINGERPRINT, draft, Terms(**terms), "Operator").batch


def state(gallery):
    return {
        one.name: (
            one.title,
            one.consent and one.consent.notice,
            one.erase_at,
            sorted(sample.digest for sample in gallery.samples(one.id)),
        )
        for one in gallery.people()
    }


def test_undoing_a_wrong_list_after_the_corrected_one_erases_only_whom_that_lacks(gallery):
    first = store(gallery, "A", "B", "C")
    store(gallery, "A", "B", "D")
    before = state(gallery)
    effect = preview_undo(gallery, first)
    assert (effect.erased, effect.kept, state(gallery)) == (["C"], ["A", "B"], before)
    undo_batch(gallery, first, "Operator")
    assert state(gallery) == {name: before[name] for name in "ABD"}


def test_details_consent_end_date_and_todays_attendees_are_put_back(gallery):
    store(gallery, entry("A", title="Dr"), "B", notice="Notice 1")
    before = gallery.people()
    wrong = entry("A", None, title="Wrong"), "C"
    batch = store(gallery, *wrong, notice="Notice 2", erase_on="2199-01-01", whole_list=True)
    effect = undo_batch(gallery, batch, "Operator")
    assert (gallery.people(), gallery.absent()) == (before, set())
    assert 'A: title: "Wrong" → "Dr", consent: "Notice 2" → "Notice 1"' in effect.restored[0]


def test_an_import_that_only_changes_people_is_listed_with_its_file_and_operator(gallery):
    gallery.save(Person("A"))
    store(gallery, entry("A", None, title="Dr"), source="titles.csv")
    (batch,) = gallery.batches.all()
    assert (batch.source, batch.operator, batch.people) == ("titles.csv", "Operator", 1)


def test_a_wrong_refusal_is_undone_but_its_faces_cannot_come_back(gallery):
    store(gallery, "A", notice="Notice 1")
    effect = undo_batch(gallery, store(gallery, entry("A", declined=True)), "Operator")
    assert (effect.faces_lost, state(gallery)) == (["A"], {"A": (None, "Notice 1", None, [])})


def test_what_an_operator_has_since_set_by_hand_stays(gallery):
    store(gallery, "A")
    batch, (person,) = store(gallery, entry("A", title="Wrong", declined=True)), gallery.people()
    change_person(gallery, person.id, PersonChange(title="Right", declined=True), "Operator")
    undo_batch(gallery, batch, "Operator")
    assert gallery.people() == [replace(person, title="Right")]


def test_a_refusal_recorded_by_hand_outlasts_the_import_that_added_the_person(gallery):
    batch, (person,) = store(gallery, "A"), gallery.people()
    change_person(gallery, person.id, PersonChange(declined=True), "Operator")
    undo_batch(gallery, batch, "Operator")
    store(gallery, "A", notice="Notice 1")
    assert state(gallery) == {"A": (None, None, None, [])}


def test_someone_whose_earlier_end_date_has_passed_is_listed_as_erased(gallery):
    gallery.save(Person("A", erase_at=datetime(2020, 1, 1, tzinfo=UTC)))
    batch = store(gallery, "A", erase_on="2199-01-01")
    assert preview_undo(gallery, batch).erased == ["A, whose end date has passed"]


def test_a_merged_person_is_expected_if_either_was(gallery):
    store(gallery, "A old")
    store(gallery, "A new", whole_list=True)
    merge_people(gallery, gallery.named("A old")[0].id, gallery.named("A new")[0].id, "Operator")
    assert gallery.absent() == set()


def test_erasure_reaches_a_name_that_a_wrong_row_gave_to_someone_else(gallery, tmp_path):
    store(gallery, entry("Ann", external_id="1"))
    wrong = store(gallery, entry("Bob Wrongrow", None, external_id="1"), decisions={0: "approve"})
    undo_batch(gallery, wrong, "Operator")
    store(gallery, entry("Bob Wrongrow", external_id="2"))
    erase_person(gallery, gallery.with_external_id("2").id, "Operator")
    assert files_holding(tmp_path, "Wrongrow") == []


def test_erasure_reaches_the_old_values_and_file_names_of_undo_and_the_audit_log(gallery, tmp_path):
    store(gallery, entry("Ann Firstname", external_id="1", title="Oldtitle"), source="IMG_77.jpg")
    store(gallery, entry("Ann Second", None, external_id="1"), "B", decisions={0: "approve"})
    store(
        gallery, entry("Ann Merged", None, delegation="Olddelegation"), "C", source="merged+c.csv"
    )
    kept, other = gallery.with_external_id("1"), gallery.named("Ann Merged")[0]
    change_person(gallery, other.id, PersonChange(title="Othertitle"), "Operator")
    merge_people(gallery, kept.id, other.id, "Operator")
    traces = "Firstname", "Oldtitle", "Olddelegation", "Othertitle", "erged+c", "IMG_77", "Ann "
    assert all(files_holding(tmp_path, trace) for trace in traces)
    erase_person(gallery, kept.id, "Operator")
    assert [trace for trace in traces if files_holding(tmp_path, trace)] == []
    assert any("list.csv" in line.about for line in read_audit_log(gallery))


imports = st.tuples(
    st.dictionaries(
        st.sampled_from("ABC"),
        st.tuples(st.sampled_from([None, "1", "2"]), st.sampled_from([None, "Dr", "Prof"])),
        min_size=1,
    ),
    st.sampled_from([None, "Notice 1", "Notice 2"]),
    st.booleans(),
)


@given(st.lists(imports, min_size=1, max_size=4), st.data())
def test_undoing_any_imports_in_any_order_is_as_if_they_had_never_been(lists, data):
    def store_all(gallery, lists):
        gallery.save(Person("A", title="Known"))
        return [
            store(
                gallery,
                *(entry(name, photo, title=title) for name, (photo, title) in rows.items()),
                notice=notice,
                whole_list=whole,
            )
            for rows, notice, whole in lists
        ]

    def outcome(gallery):
        return state(gallery), {one.name for one in gallery.people(gallery.absent())}

    undone = data.draw(st.lists(st.sampled_from(range(len(lists))), unique=True))
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Database(Path(folder, "undone"))) as one,
        closing(Database(Path(folder, "never"))) as other,
    ):
        batches = store_all(with_undo := Gallery(one), lists)
        for index in undone:
            undo_batch(with_undo, batches[index], "Operator")
        store_all(never := Gallery(other), [x for i, x in enumerate(lists) if i not in undone])
        assert outcome(with_undo) == outcome(never)
