import pytest

from seatwise.control.delegates import DelegateLinks, to_import
from seatwise.control.system import Delegate
from seatwise.domain.people import Person

FIRST = Delegate("7", "First", "Middle", "Läst", title="Dr", delegation="Group 1")


@pytest.mark.parametrize("typed", ["First Läst", "LÄST, First", "first_middle_la\u0308st"])
def test_an_enrolled_person_is_linked_however_their_name_was_typed(typed):
    person = Person(typed, title="Prof")
    (linked,) = to_import([FIRST], [person], ())
    assert (linked.id, linked.name, linked.external_id) == (person.id, typed, "7")
    assert (linked.title, linked.delegation) == ("Prof", "Group 1")


@pytest.mark.parametrize(
    ("name", "linked"),
    [
        ("Dr First Middle Läst", True),
        ("Läst First", True),
        ("First Other", False),
        ("First", False),
    ],
)
def test_the_same_id_links_only_a_like_name(name, linked):
    person = Person(name, external_id="7")
    assert bool(DelegateLinks({"7": FIRST}, {person.id: person}).person_of) == linked


def test_a_namesake_with_another_id_is_neither_changed_nor_doubled():
    assert not to_import([FIRST], [Person("First Läst", external_id="R-100")], ())


def test_a_name_that_two_bear_links_nobody():
    assert not to_import([FIRST], [Person("First Läst"), Person("First Läst")], ())
    assert not to_import([FIRST, Delegate("8", "First", "", "Läst")], [Person("First Läst")], ())


def test_a_delegate_is_added_once_so_that_an_erasure_lasts():
    (added,) = to_import([FIRST, Delegate("9")], [], ())
    assert added.name == "First Middle Läst"
    assert not to_import([FIRST], [added], ())
    assert not to_import([FIRST], [], {"7"})
