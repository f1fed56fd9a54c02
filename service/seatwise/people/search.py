"""Finds people by id, by name, or by what an operator types."""

import threading

from seatwise.domain.errors import NotFound, SeatwiseError
from seatwise.domain.names import is_found, plain_words, search_text
from seatwise.domain.people import Person
from seatwise.storage.gallery import Gallery


class PeopleSearch:
    """An index of the gallery, which is read again only when the gallery has changed."""

    def __init__(self, gallery: Gallery) -> None:
        self._gallery, self._revision = gallery, -1
        self._texts: list[tuple[str, Person]] = []
        self._lock = threading.Lock()

    def search(self, typed: str = "") -> list[Person]:
        """Sorted by name. Case, accents and the order of the words do not matter."""
        with self._lock:
            if (revision := self._gallery.revision()) != self._revision:
                self._texts = [
                    (search_text(one.name, one.external_id, one.title, one.delegation), one)
                    for one in self._gallery.people()
                ]
                self._revision = revision
        words = plain_words(typed)
        return [person for text, person in self._texts if is_found(words, text)]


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
