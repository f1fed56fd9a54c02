"""What is still to be put right about today's attendees before a meeting."""

from dataclasses import dataclass

from seatwise.domain.people import Person
from seatwise.enrolment.resemblance import LookalikePairs
from seatwise.people.search import PeopleSearch
from seatwise.storage.gallery import Gallery


@dataclass(frozen=True, slots=True)
class AttendeeReport:
    """Today's attendees, and those of them who need an operator."""

    attendees: int
    declined: int
    lacking_photo: list[Person]
    lacking_consent: list[Person]
    same_face: list[list[Person]]
    """Pairs who seem to have one face, so that a seat would name neither."""
    lookalikes: list[list[Person]]
    """Other pairs whom a seat would confuse."""
    faces_to_compare: int
    """How many people have not been searched for such pairs yet."""


class AttendeeCheck:
    """Makes an `AttendeeReport`. It waits on the disk."""

    def __init__(self, gallery: Gallery, search: PeopleSearch, fingerprint: str) -> None:
        self._gallery, self._search, self._fingerprint = gallery, search, fingerprint
        self._lookalikes = LookalikePairs(gallery, fingerprint)

    def report(self) -> AttendeeReport:
        absent, faceless = self._gallery.absent(), self._gallery.faceless(self._fingerprint)
        expected = [person for person in self._search.search() if person.id not in absent]
        willing = [person for person in expected if not person.declined]
        pairs, waiting = self._lookalikes.search()
        found = [(self._gallery.people(ids), pairs[ids]) for ids in pairs if not ids <= absent]
        found = [(pair, same) for pair, same in found if len(pair) == 2]
        return AttendeeReport(
            attendees=len(expected),
            declined=len(expected) - len(willing),
            lacking_photo=[person for person in willing if person.id in faceless],
            lacking_consent=[person for person in willing if not person.consent],
            same_face=[pair for pair, same in found if same],
            lookalikes=[pair for pair, same in found if not same],
            faces_to_compare=waiting,
        )
