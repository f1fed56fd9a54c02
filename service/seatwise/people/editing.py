"""Adds people, changes their details, records their consent or refusal, and merges them."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import UTC, date, datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from seatwise.domain.errors import NotFound, Refused, SeatwiseError
from seatwise.domain.names import check_name, name_key
from seatwise.domain.people import LEARNED, Consent, Person
from seatwise.people.dates import end_of
from seatwise.people.erasure import changing_people, record_refusal
from seatwise.people.search import person_with_id
from seatwise.people.values import Differences, differences
from seatwise.storage.audit import Action
from seatwise.storage.gallery import Gallery


def _name(text: str) -> str:
    try:
        check_name(text)
    except Refused as refusal:
        raise ValueError(str(refusal)) from None
    return text


def _detail(text: str | None) -> str | None:
    return _name(text.strip()) if text and text.strip() else None


def _notice(text: str | None) -> str | None:
    if text and not text.strip():
        raise ValueError("the notice is blank; name the privacy notice that they agreed to")
    return _detail(text)


def _end_date(day: date | None) -> date | None:
    if day and not (1990 < day.year < 2200 and end_of(day) >= datetime.now(UTC)):
        raise ValueError(f"the end date {day} has passed or is too far off; give today or later")
    return day


Name = Annotated[str, AfterValidator(_name)]
Detail = Annotated[str | None, AfterValidator(_detail)]
"""Blank means none."""
Notice = Annotated[str | None, AfterValidator(_notice)]
EndDate = Annotated[
    date | None,
    AfterValidator(_end_date),
    Field(description="They are erased when this day ends, by the node's clock."),
]


class StrictModel(BaseModel):
    """Refuses unknown fields, so that a misspelt `declined` does not pass unnoticed."""

    model_config = ConfigDict(extra="forbid")


class PersonDetails(StrictModel):
    """The optional texts that describe a person."""

    external_id: Detail = None
    title: Detail = None
    delegation: Detail = None


class PersonChange(PersonDetails):
    """What an operator changes of a person. What is left out stays as it is."""

    name: Name = ""
    notice: Notice = Field(
        default=None, description="Records their consent to it; null removes that."
    )
    declined: bool = Field(default=False, description="True erases their face, and keeps the name.")
    exempt_from_learning: bool = False
    erase_on: EndDate = None


def consent_to(notice: str, person: Person, operator: str, at: datetime | None = None) -> Consent:
    """Consent to the same notice keeps its first date. Consent to another notice replaces it."""
    if person.consent and person.consent.notice == notice:
        return person.consent
    return Consent(at or datetime.now(UTC), notice, operator)


def save_person(gallery: Gallery, before: Person | None, after: Person) -> Differences:
    """Store a change with all that follows from it. Call it inside `changing_people`."""
    after = gallery.save(after)
    if before is None:
        return {}
    if after.declined and not before.declined:
        record_refusal(gallery, after.id)
    if after.exempt_from_learning:
        gallery.remove_samples(one.id for one in gallery.samples(after.id) if one.origin == LEARNED)
    if name_key(after.name) != name_key(before.name):
        gallery.add_former_names(after.id, [before.name])
    return differences(before, after)


def add_person(gallery: Gallery, change: PersonChange, operator: str) -> Person:
    """Without a face. Enrolment adds one."""
    with changing_people(gallery):
        blank = Person(change.name)
        person = gallery.save(_changed(blank, change, operator))
        changes = {blank.id: differences(blank, person)}
        gallery.audit.record(operator, Action.ADD_PERSON, person=person.id, changes=changes)
    return person


def change_person(gallery: Gallery, person_id: str, change: PersonChange, operator: str) -> Person:
    with changing_people(gallery):
        _change(gallery, person_id, change, operator, Action.CHANGE_PERSON)
        return person_with_id(gallery, person_id)


def set_exempt(gallery: Gallery, person_id: str, exempt: bool, operator: str) -> int:
    """Exempting someone from learning erases what was learned. Returns how many samples."""
    action = Action.EXEMPT_FROM_LEARNING if exempt else Action.ALLOW_LEARNING
    with changing_people(gallery):
        change = PersonChange(exempt_from_learning=exempt)
        return _change(gallery, person_id, change, operator, action)


def record_consent(gallery: Gallery, person_ids: Iterable[str], notice: str, operator: str) -> None:
    """For many people at once. Those who have declined are passed over."""
    change = PersonChange(notice=notice)
    with changing_people(gallery):
        people = [one for one in map(gallery.person, person_ids) if one and not one.declined]
        changes = {one.id: _apply(gallery, one, change, operator) for one in people}
        gallery.audit.record(operator, Action.RECORD_CONSENT, people=[*changes], changes=changes)


def remove_sample(gallery: Gallery, sample_id: int, operator: str) -> None:
    with changing_people(gallery):
        owner = sample_owner(gallery, sample_id)
        gallery.remove_samples([sample_id])
        gallery.audit.record(operator, Action.REMOVE_SAMPLE, person=owner, sample=sample_id)


def sample_owner(gallery: Gallery, sample_id: int) -> str:
    if owner := gallery.owner_of(sample_id):
        return owner
    raise NotFound("There is no such sample. It may have been removed.")


def save_imported(gallery: Gallery, people: Collection[Person], operator: str) -> None:
    """People whom another system has added or linked. Call it inside `changing_people`."""
    changes = {one.id: save_person(gallery, gallery.person(one.id), one) for one in people}
    if changes:
        gallery.audit.record(operator, Action.IMPORT_DELEGATES, people=[*changes], changes=changes)


def merge_people(gallery: Gallery, kept_id: str, other_id: str, operator: str) -> Person:
    """The first gains the other's samples, history and missing details. The stricter wish holds."""
    if kept_id == other_id:
        raise SeatwiseError("That is one person twice. Choose two.")
    with changing_people(gallery):
        kept, other = person_with_id(gallery, kept_id), person_with_id(gallery, other_id)
        merged = replace(
            kept,
            external_id=kept.external_id or other.external_id,
            title=kept.title or other.title,
            delegation=kept.delegation or other.delegation,
            consent=kept.consent or other.consent,
            declined=kept.declined or other.declined,
            exempt_from_learning=kept.exempt_from_learning or other.exempt_from_learning,
            erase_at=min(filter(None, (kept.erase_at, other.erase_at)), default=None),
        )
        gallery.add_former_names(kept.id, [other.name, *gallery.former_names(other.id)])
        gallery.set_expected(kept.id, gallery.is_expected(kept.id) or gallery.is_expected(other.id))
        gallery.absorb(kept.id, other.id)
        gallery.batches.set_added_by(kept.id, None)
        changes = save_person(gallery, kept, merged)
        if kept.declined and not other.declined:
            record_refusal(gallery, kept.id)
        _keep_through_undo(gallery, kept.id, {*changes, *["declined"] * other.declined})
        changes["merged"] = None, other.label
        gallery.audit.record(
            operator,
            Action.MERGE_PEOPLE,
            person=kept.id,
            other=other.id,
            changes={kept.id: changes},
        )
        return person_with_id(gallery, kept.id)


def _change(
    gallery: Gallery, person_id: str, change: PersonChange, operator: str, action: Action
) -> int:
    """Returns how many samples it erased."""
    person, samples = person_with_id(gallery, person_id), len(gallery.samples(person_id))
    changes = {person_id: _apply(gallery, person, change, operator)}
    erased = samples - len(gallery.samples(person_id))
    gallery.audit.record(
        operator, action, person=person_id, changes=changes, samples_erased=erased or None
    )
    return erased


def _apply(gallery: Gallery, person: Person, change: PersonChange, operator: str) -> Differences:
    changes = save_person(gallery, person, _changed(person, change, operator))
    # A wish that is stated again is the person's own from then on, whichever import first had it.
    restated = {"declined": change.declined, "consent": change.notice}
    _keep_through_undo(gallery, person.id, {*changes, *filter(restated.get, restated)})
    if change.declined:  # erasing them would erase their refusal too
        gallery.batches.set_added_by(person.id, None)
    return changes


def _changed(person: Person, change: PersonChange, operator: str) -> Person:
    values: dict[str, Any] = change.model_dump(exclude_unset=True, exclude={"notice", "erase_on"})
    if "erase_on" in change.model_fields_set:
        values["erase_at"] = change.erase_on and end_of(change.erase_on)
    if "notice" in change.model_fields_set:
        values["consent"] = change.notice and consent_to(change.notice, person, operator)
    person = replace(person, **values)
    if person.declined and change.notice:
        raise SeatwiseError(
            "Someone who declines gives no consent. Take the refusal back in the same change "
            "(`--not-declined`, or `declined: false`), or leave the notice out."
        )
    return person


def _keep_through_undo(gallery: Gallery, person_id: str, fields: Collection[str]) -> None:
    """An operator has set these fields by hand, so undoing an earlier import leaves them."""
    entries = gallery.batches.entries_of(person_id)
    for entry in entries:
        for field in fields:
            entry.old_values.pop(field, None)
            entry.new_values.pop(field, None)
    gallery.batches.save_entries(entries)
