import json
import random
import re
import shutil
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime

import numpy as np
import pytest

from seatwise.domain.people import Consent, Person, Sample
from seatwise.people import erasure
from seatwise.people.editing import PersonChange, change_person, merge_people
from seatwise.people.export import export_json
from seatwise.storage.database import Database
from seatwise.storage.events import EventLog, StoredEvent
from seatwise.storage.formats import GALLERY_FILE
from seatwise.storage.gallery import Gallery
from tests.drafts import files_holding

NOW = datetime.now(UTC)


@pytest.fixture
def gallery(tmp_path):
    with closing(Database(tmp_path / "data")) as database:
        yield Gallery(database)


def enrol(gallery, name, **details):
    chance = random.Random(name)
    vector = np.array([chance.random() for _ in range(128)], np.float32)
    sample = Sample(chance.randbytes(chance.randrange(500, 9000)), 1.0, vector, "engine", name)
    gallery.add(
        person := Person(name, f"{chance.getrandbits(128):032x}", **details), [sample], "photo"
    )
    return person, [name, name.lower(), sample.crop[:32], sample.crop[-32:], vector.tobytes()[:32]]


def forget(gallery, person_ids):
    with erasure.changing_people(gallery):
        erasure.remove_people(gallery, person_ids)


def sit(gallery, person, previous=None):
    log = EventLog(gallery.database)
    event = StoredEvent(
        len(log.read()) + 1, NOW, "seat", json.dumps({"person": person.id, "previous": previous})
    )
    log.append(log.next_run(NOW), [event], {})


def test_no_name_crop_or_vector_remains_in_any_file(gallery, tmp_path):
    people = [enrol(gallery, f"Name{index}X") for index in range(20)]
    gone, (kept, *_) = people[::2], people[1::2]
    with closing(Database(tmp_path / "data")):  # as a daemon would hold it
        forget(gallery, [person.id for person, _ in gone])
        traces = [trace for _, traces in gone for trace in traces]
        assert files_holding(tmp_path, *traces) == []
        assert all(files_holding(tmp_path, trace) for trace in kept[1])


@pytest.mark.parametrize("seed", range(4))
def test_no_copy_remains_of_a_row_that_sqlite_had_moved(gallery, seed):
    """With `secure_delete` alone, SQLite 3.40 keeps a name under seeds 0 and 1."""
    chance = random.Random(seed)
    people = [
        Person(
            f"Name{chance.randrange(10**9):09}" + "x" * chance.randrange(30),
            f"{chance.getrandbits(128):032x}",
        )
        for _ in range(1500)
    ]
    with gallery.database.writing():
        for person in people:
            gallery.save(person)
    forget(gallery, [person.id for person in people[::2]])
    left = set(re.findall(rb"ame(\d{9})", gallery.database.path.read_bytes()))
    assert left == {person.name[4:13].encode() for person in people[1::2]}


def test_an_old_database_brings_back_nobody_erased_merged_or_declined(gallery, tmp_path):
    (a, _), (b, traces), (c, _), (d, _) = (enrol(gallery, f"Person {letter}") for letter in "ABCD")
    gallery.database.rows("PRAGMA wal_checkpoint(TRUNCATE)")
    old = tmp_path / "old"
    old.mkdir()
    shutil.copy(gallery.database.path, old / GALLERY_FILE)
    merge_people(gallery, a.id, b.id, "Operator")
    forget(gallery, [a.id])
    change_person(gallery, c.id, PersonChange(declined=True), "Operator")
    shutil.copy(tmp_path / "data" / erasure.RECORD_NAME, old)
    with closing(Database(old)) as database:
        restored = Gallery(database)
        assert erasure.erase_again(restored) == 3
        assert restored.people() == [replace(c, declined=True), d]
        assert restored.sample_counts() == {d.id: 1}
    assert not files_holding(old, *traces)


def test_merging_joins_samples_details_and_history(gallery):
    consent = Consent(NOW, "Notice 1", "Operator")
    a, _ = enrol(gallery, "A", title="Chair")
    b, _ = enrol(gallery, "B", external_id="7", consent=consent, erase_at=NOW)
    sit(gallery, b)
    merge_people(gallery, a.id, b.id, "Operator")
    assert gallery.people() == [replace(a, external_id="7", consent=consent, erase_at=NOW)]
    assert gallery.sample_counts() == {a.id: 2}
    exported = json.loads(export_json(gallery, a.id, "Operator"))
    assert [event["person"] for event in exported["events"]] == exported["person"]["former_ids"]
    assert exported["person"]["former_ids"] == [b.id]


def test_merging_with_someone_who_declined_keeps_no_face(gallery):
    a, _ = enrol(gallery, "A")
    gallery.save(b := Person("B", declined=True))
    assert merge_people(gallery, a.id, b.id, "Operator").declined and gallery.sample_counts() == {}


def test_an_export_holds_everything_on_the_person_and_nothing_on_others(gallery):
    (a, _), (b, _) = enrol(gallery, "Zoë A", delegation="North"), enrol(gallery, "Other B")
    sit(gallery, b)
    sit(gallery, a, previous=b.id)
    text = export_json(gallery, a.id, "Operator")
    dossier = json.loads(text)
    assert (dossier["person"]["name"], dossier["person"]["delegation"]) == ("Zoë A", "North")
    assert len(dossier["samples"][0]["vectors"]["engine"]) == 128
    assert len(dossier["events"]) == 1
    assert b.id not in text and b.name not in text


def test_a_refusal_that_was_taken_back_is_not_repeated(gallery):
    (a, _), (b, _) = enrol(gallery, "A"), enrol(gallery, "B")
    change_person(gallery, a.id, PersonChange(declined=True), "Operator")
    gallery.save(a)
    merge_people(gallery, a.id, b.id, "Operator")
    assert (erasure.erase_again(gallery), gallery.sample_counts()) == (0, {a.id: 1})
