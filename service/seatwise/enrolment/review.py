"""Decides which known person each entry of a draft is, and what an operator should check first."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cache
from typing import Literal

import numpy as np

from seatwise.domain.names import name_key, shared_words
from seatwise.domain.people import Person, StoredSample, Vectors
from seatwise.enrolment.draft import Decision, Draft, Entry, Source
from seatwise.enrolment.resemblance import LookalikeFinder
from seatwise.enrolment.roster import Listing
from seatwise.enrolment.samples import most_typical
from seatwise.recognition.classifiers import load_likeness
from seatwise.storage.gallery import Faces, Gallery

SAME_PERSON = 2.0
"""Under this log-likelihood ratio, an operator must say that two faces are one person's. It is
odds of about 7 to 1, set by judgement: a refusal costs a click, and a wrong face costs a name."""


@dataclass(frozen=True, slots=True)
class Doubt:
    """Why an entry is held back, and what an operator can do about it in a preview."""

    cause: str
    advice: str

    def __str__(self) -> str:
        return f"{self.cause}; {self.advice}"


@dataclass(slots=True)
class Proposal:
    """What storing one entry would do."""

    key: int
    """The entry's place in the draft."""
    listing: Listing
    offered: list[Source]
    decision: Decision | None = None
    known: Person | None = None
    by_name: bool = False
    """Only a name ties the entry to the known person, so it may be someone else of that name."""
    name_doubt: Doubt | None = None
    """Why it is not clear who this is."""
    strays: list[Source] = field(default_factory=list)
    """The sources whose face does not match the person's others."""
    warnings: list[str] = field(default_factory=list)
    confused_with: str | None = None
    """The name of someone else whom a seat could not tell from this face."""
    stored_samples: Sequence[StoredSample] = ()
    """Those that `known` has already."""

    @property
    def sources(self) -> list[Source]:
        """Those of the offered ones that may be used."""
        return [] if self.declined or self.listing.problem else self.offered

    @property
    def usable(self) -> list[Source]:
        return [source for source in self.sources if source.digests]

    @property
    def fresh(self) -> list[Source]:
        """The sources that would add samples."""
        stored = {sample.file_digest for sample in self.stored_samples}
        return [source for source in self.sources if source.samples and source.digests - stored]

    @property
    def declined(self) -> bool:
        return self.listing.declined or bool(self.known and self.known.declined)

    @property
    def doubt(self) -> str | None:
        """Why it is not stored until an operator decides."""
        doubts = [self.name_doubt] if self.name_doubt else []
        if files := ", ".join(source.name for source in self.strays):
            advice = "leave the wrong one out, or approve it if it is the same person"
            doubts.append(Doubt(f"the face in {files} does not match their other photos", advice))
        return ". Also, ".join(map(str, doubts)) or None

    @property
    def change(self) -> Literal["new", "changed", "unchanged", "unusable"]:
        if self.listing.problem:
            return "unusable"
        if self.known is None:
            return "new"
        return "changed" if self.fresh or self.person != self.known else "unchanged"

    @property
    def given(self) -> dict[str, object]:
        """The fields of a `Person` that the listing gives a value, apart from consent."""
        listing, known = self.listing, self.known
        renames = known and not self.by_name and name_key(known.name) != name_key(listing.name)
        values = {
            "name": listing.name if renames else None,
            "external_id": listing.external_id,
            "title": listing.title,
            "delegation": listing.delegation,
            "declined": listing.declined,
            "erase_at": listing.erase_at,
        }
        return {key: value for key, value in values.items() if value}

    @property
    def person(self) -> Person:
        """As they would be stored, but for their consent."""
        return replace(self.known or Person(self.listing.name), **self.given)  # type: ignore[arg-type]


class Review:
    """Checks entries against the gallery. Make a new one when the gallery has changed."""

    def __init__(self, gallery: Gallery, fingerprint: str) -> None:
        self._gallery, self._fingerprint = gallery, fingerprint
        self._likeness = load_likeness(fingerprint)
        self._vectors_of = cache(lambda person_id: gallery.faces(fingerprint, person_id).vectors)

    def of_draft(self, draft: Draft) -> list[Proposal]:
        draft.drop_mere_numbers()
        return self.of_entries(draft.entries)

    def of_entries(self, entries: Sequence[Entry]) -> list[Proposal]:
        with self._gallery.database.reading():
            proposals = [self._identify(key, entry) for key, entry in enumerate(entries)]
            claims = Counter(one.known.id for one in proposals if one.known)
            for entry, proposal in zip(entries, proposals, strict=True):
                known = proposal.known
                if known and claims[known.id] > 1 and not self._surely(entry, proposal, known):
                    proposal.known = proposal.name_doubt = None
                if proposal.known:
                    entry.seen_as = proposal.known.id
                self._check_sources(proposal)
        return [one for entry, one in zip(entries, proposals, strict=True) if not entry.idle]

    def add_lookalikes(self, proposals: Sequence[Proposal]) -> None:
        """Warn of faces that are like someone else's. This reads the whole gallery."""
        fresh = {
            one.known.id if one.known else f"#{one.key}": one for one in proposals if one.fresh
        }
        if not fresh:
            return
        stored = self._gallery.faces(self._fingerprint)
        owners, vectors = list(stored.person_ids), [stored.vectors] if stored.person_ids else []
        for person_id, proposal in fresh.items():
            vectors.append(_vectors(proposal.fresh))
            owners += [person_id] * len(vectors[-1])
        finder = LookalikeFinder(self._fingerprint, Faces(owners, np.concatenate(vectors)))
        for person_id, proposal in fresh.items():
            for found in finder.like(person_id):
                other = fresh.get(found.person_id)
                if person := other.person if other else self._gallery.person(found.person_id):
                    proposal.warnings.append(found.warning(person.label))
                    proposal.confused_with = person.label

    def _identify(self, key: int, entry: Entry) -> Proposal:
        earlier_id = entry.person_id or entry.seen_as
        earlier = self._gallery.person(earlier_id) if earlier_id else None
        if earlier_id and earlier is None:
            entry.mark_erased()
        listing = entry.listing
        if listing.erase_at and listing.erase_at < datetime.now(UTC):
            listing = replace(listing, problem="the end date has passed; correct it")
        sources = sorted(entry.sources.values(), key=lambda source: source.name)
        proposal = Proposal(key, listing, sources, entry.decision)
        if listing.problem or entry.is_new:
            return proposal
        if earlier and entry.person_id:
            proposal.known = earlier
            proposal.listing = Listing(earlier.name, seat=listing.seat)
        elif known := self._gallery.with_external_id(listing.external_id or ""):
            proposal.known = known
            if name_key(known.name) != name_key(listing.name):
                proposal.name_doubt = Doubt(
                    f"the id {listing.external_id} belongs to {known.name}",
                    "approve it if this is the same person with a new name, and else change the id",
                )
        elif namesakes := self._gallery.named(listing.name):
            self._identify_among_namesakes(proposal, namesakes)
        else:
            self._identify_by_other_name(proposal)
        return proposal

    def _identify_among_namesakes(self, proposal: Proposal, namesakes: list[Person]) -> None:
        listing = proposal.listing
        free = [one for one in namesakes if not _has_another_id(one, listing)]
        fitting = (
            [one for one in free if listing.delegation and _same_delegation(one, listing)]
            or [one for one in free if not (one.delegation and listing.delegation)]
            or [one for one in free if self._shows(proposal, one)]
        )
        if len(fitting) > 1:
            by_face = [one for one in fitting if self._shows(proposal, one)]
            fitting = (
                by_face or [one for one in fitting if _same_delegation(one, listing)] or fitting
            )
        if len(fitting) == 1:
            proposal.known, proposal.by_name = fitting[0], True
        elif fitting:
            proposal.name_doubt = Doubt(
                f"{len(fitting)} people have this name",
                "give the id of the one you mean, or approve this as one more",
            )
        else:
            proposal.warnings.append("someone else has this name; merge them if need be")

    def _identify_by_other_name(self, proposal: Proposal) -> None:
        """By a name that someone had before or, where the listing allows, by a part of one."""
        listing, name = proposal.listing, proposal.listing.name
        others = [
            one for one in self._gallery.formerly_named(name) if not _has_another_id(one, listing)
        ]
        cause = "{known} was called {name} before"
        advice = "approve it if it is them, and else use another name"
        if not others and listing.name_may_be_partial:
            others = [one for one in self._gallery.people() if shared_words(name, one.name)]
            cause, advice = "this may be {known} of the gallery", "use the full name"
        by_face = [one for one in others if self._shows(proposal, one)]
        if likeliest := by_face or sorted(others, key=lambda one: not one.declined):
            proposal.known, proposal.by_name = likeliest[0], True
            if len(by_face) != 1:
                proposal.name_doubt = Doubt(
                    cause.format(known=likeliest[0].name, name=name), advice
                )

    def _surely(self, entry: Entry, proposal: Proposal, known: Person) -> bool:
        """Among several entries that all fit one known person, this one is them."""
        if entry.person_id or known.external_id:
            return bool(entry.person_id) or known.external_id == entry.listing.external_id
        same_name = name_key(known.name) == name_key(entry.listing.name)
        by_delegation = not entry.listing.external_id and _same_delegation(known, entry.listing)
        return (same_name and by_delegation) or self._shows(proposal, known)

    def _shows(self, proposal: Proposal, person: Person) -> bool:
        vectors = self._vectors_of(person.id)
        return any(self._matches(source, vectors) for source in proposal.offered)

    def _matches(self, source: Source, vectors: Vectors) -> bool:
        """The one rule for whether a face is a certain person's."""
        if not source.samples or not len(vectors):
            return False
        return self._likeness.same_person(source.samples[0].vector, vectors) >= SAME_PERSON

    def _check_sources(self, proposal: Proposal) -> None:
        known, listing = proposal.known, proposal.listing
        if known and (proposal.sources or listing.declined):
            proposal.stored_samples = self._gallery.samples(known.id)
        if proposal.declined and proposal.stored_samples:
            proposal.warnings.append("has now declined, so their stored face will be erased")
        proposal.warnings += [source.warning for source in proposal.sources if source.warning]
        if listing.files and not (proposal.sources or proposal.declined):
            proposal.warnings.append(f"{listing.files[0]} is not among the photos; add it")
        if not proposal.fresh:
            return
        if not known and (declined := self._declined_namesake(listing.name)):
            proposal.name_doubt = Doubt(
                f"someone of this name has declined ({declined.name})",
                "approve it only if this is another",
            )
        proposal.strays = self._strays(proposal.fresh, known)

    def _declined_namesake(self, name: str) -> Person | None:
        namesakes = *self._gallery.named(name), *self._gallery.formerly_named(name)
        return next((person for person in namesakes if person.declined), None)

    def _strays(self, sources: list[Source], known: Person | None) -> list[Source]:
        """Each must match the stored faces, alone or together with the new ones that do.

        Without stored faces, the most typical new one stands in, so a stray never defines a person.
        """
        if known and len(self._vectors_of(known.id)):
            vectors = self._vectors_of(known.id)
        else:
            vectors = _vectors([sources.pop(most_typical([one.samples[0] for one in sources]))])
        matches = [self._matches(source, vectors) for source in sources]
        if any(matches) and not all(matches):
            matching = [one for one, match in zip(sources, matches, strict=True) if match]
            vectors = np.concatenate([vectors, _vectors(matching)])
        others = (one for one, match in zip(sources, matches, strict=True) if not match)
        return [source for source in others if not self._matches(source, vectors)]


def _has_another_id(person: Person, listing: Listing) -> bool:
    """For a listing whose id, if it has one, belongs to nobody in the gallery."""
    return bool(listing.external_id and person.external_id)


def _same_delegation(person: Person, listing: Listing) -> bool:
    return name_key(person.delegation or "") == name_key(listing.delegation or "")


def _vectors(sources: Sequence[Source]) -> Vectors:
    return np.stack([sample.vector for source in sources for sample in source.samples])
