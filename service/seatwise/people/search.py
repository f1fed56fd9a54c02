"""Finds people by id, by name, or by what an operator types."""

import threading
from operator import itemgetter

from seatwise.domain.errors import NotFound, SeatwiseError
from seatwise.domain.names import is_found, plain_words, search_text
from seatwise.domain.people import Person
from seatwise.storage.gallery import Gallery, Revision


class PeopleSearch:
    """An index of the gallery, in which only the people who have changed are read again."""

    def __init__(self, gallery: Gallery) -> None:
        self._gallery, self._revision = gallery, Revision()
        self._rows: list[tuple[tuple[str, str, str], str, Person]] = []
        """Each person with their sort key and their searched text, in order."""
        self._lock = threading.Lock()

    def search(self, typed: str = "") -> list[Person]:
        """Sorted by name. Case, accents and the order of the words do not matter."""
        with self._lock:
            if (revision := self._gallery.revision()) != self._revision:
                self._take_up(*self._gallery.changes_since(self._revision))
                self._revision = revision
        words = plain_words(typed)
        return [person for _, text, person in self._rows if is_found(words, text)]

    def _take_up(self, changed: list[Person], gone: set[str] | None) -> None:
        outdated = {person.id for person in changed} | (gone or set())
        rows = [] if gone is None else [row for row in self._rows if row[2].id not in outdated]
        rows += [
            (one.sort_key, search_text(one.name, one.external_id, one.title, one.delegation), one)
            for one in changed
        ]
        self._rows = sorted(rows, key=itemgetter(0))


def person_with_id(gallery: Gallery, person_id: str) -> Person:
    if person := gallery.person(person_id):
        return person
    raise NotFound("Nobody has that id. They may have been erased or merged.")


def one_person(gallery: Gallery, name_or_id: str) -> Person:
    """Raises `SeatwiseError` unless exactly one person has that id, or that whole name."""
    if person := gallery.person(name_or_id):
        return person
    by_id = gallery.with_external_id(name_or_id)
    people = {one.id: one for one in [by_id, *gallery.named(name_or_id)] if one}
    if len(people) == 1:
        return people.popitem()[1]
    if people:
        raise SeatwiseError(
            f"{len(people)} people fit {name_or_id}. Use an id: {', '.join(people)}."
        )
    raise NotFound(f"Nobody has the name or id {name_or_id}. See `seatwise people list`.")
