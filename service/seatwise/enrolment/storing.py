"""Stores reviewed entries as one batch, which can be undone."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from pydantic import Field

from seatwise.domain.errors import SeatwiseError
from seatwise.domain.people import Person
from seatwise.enrolment.draft import Decision, Draft
from seatwise.enrolment.review import Proposal, Review
from seatwise.people import undo
from seatwise.people.dates import end_of
from seatwise.people.editing import EndDate, Notice, StrictModel, consent_to, save_person
from seatwise.people.erasure import changing_people
from seatwise.people.values import Differences
from seatwise.storage.audit import Action
from seatwise.storage.gallery import Gallery


class Terms(StrictModel):
    """What an operator says of all the people in an enrolment."""

    notice: Notice = Field(
        default=None, description="The privacy notice that these people agreed to."
    )
    erase_on: EndDate = None
    whole_list: bool = Field(default=False, description="These are all of today's attendees.")
    decisions: Mapping[int, Decision] = Field(default={}, description="By an entry's key.")


@dataclass(slots=True)
class Stored:
    """What an enrolment did."""

    batch: str
    person_ids: list[str] = field(default_factory=list)
    people_added: int = 0
    people_changed: int = 0
    samples_added: int = 0
    lacking_consent: int = 0
    left_out: int = 0


def store_draft(
    gallery: Gallery, fingerprint: str, draft: Draft, terms: Terms, operator: str
) -> Stored:
    """All of it, or none."""
    writer = BatchWriter(gallery, draft.id, draft.source, terms, operator)
    with changing_people(gallery):
        writer.add(Review(gallery, fingerprint).of_draft(draft))
        writer.record(Action.STORE_ENROLMENT)
    return writer.stored


class BatchWriter:
    """Writes one batch, at once or in parts. Call its methods inside `changing_people`."""

    def __init__(
        self, gallery: Gallery, batch: str, source: str | None, terms: Terms, operator: str
    ) -> None:
        self.stored = Stored(batch)
        self._gallery, self._source, self._terms, self._operator = gallery, source, terms, operator
        self._changes: dict[str, Differences] = {}

    def add(self, proposals: Iterable[Proposal]) -> dict[int, Person]:
        """Returns the people who were stored, by their entry's key."""
        gallery, batch = self._gallery, self.stored.batch
        gallery.batches.begin(batch, self._operator, self._source)
        people, attendees = {}, []
        for proposal in proposals:
            decision = self._terms.decisions.get(proposal.key, proposal.decision)
            if proposal.listing.problem or decision == "skip" or (proposal.doubt and not decision):
                self.stored.left_out += 1
                attendees += [proposal.known.id] if proposal.known else []
                continue
            if decision == "new" and proposal.known:
                if not proposal.by_name:
                    raise SeatwiseError(f"The id of {proposal.listing.name} is taken. Change it.")
                proposal = replace(proposal, known=None, stored_samples=())
            people[proposal.key] = self._store(proposal)
            attendees.append(people[proposal.key].id)
        undo.set_attendees(gallery, batch, attendees, only=self._terms.whole_list)
        return people

    def record(self, action: Action) -> None:
        """Write the batch's line in the audit log."""
        self._gallery.audit.record(
            self._operator,
            action,
            people=self.stored.person_ids,
            changes=self._changes,
            batch=self.stored.batch,
            people_added=self.stored.people_added,
            samples_added=self.stored.samples_added,
        )

    def _store(self, proposal: Proposal) -> Person:
        gallery, stored, known = self._gallery, self.stored, proposal.known
        person, fields = self._on_terms(proposal)
        if changes := save_person(gallery, known, person):
            self._changes[person.id] = changes
        undo.note_person(gallery, stored.batch, known, person, fields)
        for source in proposal.fresh:
            stored.samples_added += gallery.add(person, source.samples, source.origin, stored.batch)
        digests = {digest for source in proposal.sources for digest in source.digests}
        again = [one.id for one in proposal.stored_samples if one.file_digest in digests]
        gallery.batches.note_brought_again(stored.batch, again)
        stored.person_ids.append(person.id)
        stored.people_added += known is None
        stored.people_changed += bool(changes)
        stored.lacking_consent += not (person.consent or person.declined)
        return person

    def _on_terms(self, proposal: Proposal) -> tuple[Person, set[str]]:
        """The person to store, and the fields that this batch gives a value."""
        person, listing, fields = proposal.person, proposal.listing, set(proposal.given)
        if self._terms.erase_on and not listing.erase_at:
            person = replace(person, erase_at=end_of(self._terms.erase_on))
            fields.add("erase_at")
        notice = listing.notice or self._terms.notice
        if listing.declined:
            person = replace(person, consent=None)
            fields.add("consent")
        elif notice and listing.consents and not person.declined:
            consent = consent_to(notice, person, self._operator, listing.consent_at)
            person = replace(person, consent=consent)
            fields.add("consent")
        return person, fields
