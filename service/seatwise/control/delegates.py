"""The control system's delegates, and which person in the gallery each of them is."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace

from seatwise.control.system import Delegate
from seatwise.domain.errors import Refused
from seatwise.domain.names import check_name, name_words, shared_words
from seatwise.domain.people import Person
from seatwise.people.editing import save_imported
from seatwise.people.erasure import changing_people
from seatwise.storage.gallery import Gallery


class DelegateLinks:
    """Which person in the gallery each delegate is.

    A link takes the same id and a like name, since a roster may number people differently.
    """

    def __init__(self, delegates: Mapping[str, Delegate], people: Mapping[str, Person]) -> None:
        self.delegates, self.people = delegates, people
        self.person_of = {
            delegate.id: person.id
            for person in people.values()
            if (delegate := delegates.get(person.external_id or ""))
            and _alike(person.name, delegate.name)
        }
        self.delegate_of = {person: delegate for delegate, person in self.person_of.items()}


def to_import(
    delegates: Collection[Delegate], people: Iterable[Person], seen_before: Collection[str]
) -> list[Person]:
    """The people to add or link.

    A name links only if it is unique on both sides. A delegate is added only when first seen,
    so that someone who was erased stays erased.
    """
    by_name, external_ids = defaultdict[frozenset[str], list[Person]](list), set()
    names = {delegate.id: delegate.name for delegate in delegates}
    for person in people:
        external_ids.add(person.external_id)
        if not _alike(person.name, names.get(person.external_id or "", "")):
            by_name[name_words(person.name)].append(person)
    bearers = Counter(spelling for delegate in delegates for spelling in _spellings(delegate))
    changes = []
    for delegate in delegates:
        if delegate.id in external_ids:
            continue
        matches = [person for key in _spellings(delegate) for person in by_name.get(key, ())]
        if len(matches) == 1 and bearers[name_words(matches[0].name)] == 1:
            if matches[0].external_id is None:  # another id is for an operator to replace
                changes.append(_linked(matches[0], delegate))
        elif not matches and delegate.id not in seen_before:
            with suppress(Refused):
                check_name(delegate.name)
                changes.append(_linked(Person(delegate.name), delegate))
    return changes


def import_delegates(
    gallery: Gallery, delegates: Collection[Delegate], seen_before: Collection[str]
) -> None:
    with changing_people(gallery):
        people = to_import(delegates, gallery.people(), seen_before)
        save_imported(gallery, people, "control system")


def _linked(person: Person, delegate: Delegate) -> Person:
    return replace(
        person,
        external_id=delegate.id,
        title=person.title or delegate.title or None,
        delegation=person.delegation or delegate.delegation or None,
    )


def _alike(one: str, other: str) -> bool:
    """The same words, or two or more with others added, such as a middle name or a title."""
    return shared_words(one, other) > 1 or name_words(one) == name_words(other)


def _spellings(delegate: Delegate) -> set[frozenset[str]]:
    return {
        name_words(delegate.name),
        name_words(f"{delegate.first_name} {delegate.last_name}"),
    } - {frozenset()}
