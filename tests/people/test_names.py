from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seatwise.domain.names import is_found, name_key, plain_words, search_text
from seatwise.domain.people import Person
from seatwise.enrolment.matching import FileMatcher, people_in_paths
from seatwise.enrolment.roster import Listing
from seatwise.people.search import PeopleSearch
from seatwise.storage.database import Database
from seatwise.storage.gallery import Gallery

PLAIN = {
    "Michał": "michal",
    "Søren": "soren",
    "Straße": "strasse",
    "Işık": "isik",
    "Đorđe": "dorde",
}


@pytest.mark.parametrize(("name", "plain"), PLAIN.items())
def test_accents_are_folded_to_search_and_to_match_files_but_not_to_compare(name, plain):
    assert is_found(plain_words(plain), search_text(f"Example {name}"))
    assert FileMatcher([Listing("Other"), Listing(name)]).match(f"{plain}.jpg").row == 1
    assert name_key(name) != name_key(plain) or name == "Straße"


def test_two_names_that_differ_by_an_accent_each_get_their_own_file():
    matcher = FileMatcher([Listing("Rene"), Listing("René")])
    assert [matcher.match(file).row for file in ("Rene.jpg", "René.jpg")] == [0, 1]


def test_names_in_other_scripts_that_sound_alike_stay_apart():
    assert plain_words("李") != plain_words("黎")


@pytest.mark.parametrize("spelling", ["Example, Zoë", "ZOË  EXAMPLE", "zoë_example"])
def test_spellings_of_one_name_are_one_person(spelling):
    assert name_key(spelling) == name_key("Zoë Example")


@given(st.text())
def test_a_key_has_no_comma_or_underscore_and_finds_its_own_name(name):
    assert not {",", "_"} & set(name_key(name))
    assert is_found(plain_words(name), search_text(name))


def test_accented_names_sort_among_the_others_and_words_are_found_in_any_order(tmp_path):
    names = ["Adam", "Émile", "Eva", "Łukasz Example", "Zoe"]
    with closing(Database(tmp_path)) as database:
        gallery = Gallery(database)
        for name in reversed(names):
            gallery.save(Person(name))
        search = PeopleSearch(gallery).search
        assert [person.name for person in search()] == names
        assert [person.name for person in search("example luk")] == ["Łukasz Example"]


@pytest.mark.parametrize(
    ("files", "people"),
    [
        (["Jo Doe.jpg", "Jo_Doe_2.jpg", "Doe, Jo (3).jpg"], {"Jo Doe": 3}),
        (["Jo Doe_1.jpg", "Jo Doe_2.jpg", "Al_Lee_0001.jpg"], {"Jo Doe": 2, "Al_Lee": 1}),
        (["Known_2.jpg"], {"Known": 1}),
        (["Subject 1.jpg", "Subject 2.jpg"], {"Subject 1": 1, "Subject 2": 1}),
        (["Jo/1.jpg", "Jo 2/1.jpg"], {"Jo": 1, "Jo 2": 1}),
    ],
)
def test_a_numbered_photo_makes_no_second_person(files, people):
    found = people_in_paths({file: file.split("/") for file in files}, lambda name: name == "Known")
    assert {name: len(own) for name, own in found.items()} == people
