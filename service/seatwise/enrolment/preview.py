"""A draft as the operator sees it before it is stored."""

from collections.abc import Sequence
from datetime import date
from typing import Literal

from pydantic import BaseModel, Field

from seatwise.enrolment.draft import Decision, Draft, Source
from seatwise.enrolment.review import Proposal, Review
from seatwise.enrolment.roster import RosterColumn
from seatwise.people.values import differences, in_words
from seatwise.storage.gallery import Gallery


class FileJson(BaseModel):
    """One file or live capture in a preview."""

    name: str
    faces: list[str] = Field(description="For `GET /drafts/{draft}/faces/{key}/{face}`.")
    refusal: str | None


class EntryJson(BaseModel):
    """One person in a preview."""

    key: int
    line: int | None
    name: str
    external_id: str | None
    delegation: str | None
    seat: str | None
    person: str | None = Field(description="The known person whom this is.")
    change: Literal["new", "changed", "unchanged", "unusable"]
    changes: list[str] = Field(description="Of a known person's details, with old and new values.")
    has_stored_face: bool
    declined: bool
    consents: bool = Field(description="False if the roster leaves their consent blank.")
    erase_on: date | None = Field(description="The end date that the roster gives.")
    problem: str | None
    doubt: str | None = Field(description="It is left out unless the operator decides otherwise.")
    decision: Decision | None
    can_be_new: bool = Field(description="They may be stored as someone else of that name.")
    warnings: list[str]
    files: list[FileJson]


class Preview(BaseModel):
    """What storing a draft would do."""

    id: str
    columns: Sequence[RosterColumn]
    retry_seat: int | None = Field(description="For a draft of one: the seat of its last capture.")
    entries: list[EntryJson]
    unmatched: list[FileJson] = Field(description="Their faces have the key -1.")


def preview_of(gallery: Gallery, fingerprint: str, draft: Draft) -> Preview:
    review = Review(gallery, fingerprint)
    review.add_lookalikes(proposals := review.of_draft(draft))
    with_faces = gallery.sample_counts().keys()
    return Preview(
        id=draft.id,
        columns=draft.columns,
        retry_seat=draft.retry_seat,
        entries=[_entry(one, bool(one.known and one.known.id in with_faces)) for one in proposals],
        unmatched=[_file(draft.stray(name), why) for name, why in sorted(draft.unmatched.items())],
    )


def _entry(proposal: Proposal, has_stored_face: bool) -> EntryJson:
    listing, person, known = proposal.listing, proposal.person, proposal.known
    return EntryJson(
        key=proposal.key,
        line=listing.line,
        name=person.name,
        external_id=person.external_id,
        delegation=person.delegation,
        seat=listing.seat,
        person=known.id if known else None,
        change=proposal.change,
        changes=in_words(differences(known, person)) if known and known != person else [],
        has_stored_face=has_stored_face,
        declined=proposal.declined,
        consents=listing.consents,
        erase_on=listing.erase_at.date() if listing.erase_at else None,
        problem=listing.problem,
        doubt=proposal.doubt,
        decision=proposal.decision,
        can_be_new=bool(known and proposal.by_name),
        warnings=proposal.warnings,
        files=[_file(source, source.refusal) for source in proposal.sources],
    )


def _file(source: Source, refusal: str | None) -> FileJson:
    return FileJson(name=source.name, faces=[s.digest for s in source.samples], refusal=refusal)
