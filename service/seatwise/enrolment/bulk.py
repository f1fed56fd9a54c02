"""Enrols files on this machine with no preview, storing people as they are ready."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from seatwise.domain.errors import Refused
from seatwise.domain.names import check_name
from seatwise.domain.people import Person
from seatwise.enrolment.draft import Entry, Source, new_batch_id
from seatwise.enrolment.files import digest_of, examine_file
from seatwise.enrolment.resemblance import LookalikeFinder
from seatwise.enrolment.review import Proposal, Review
from seatwise.enrolment.roster import Listing
from seatwise.enrolment.storing import BatchWriter, Terms
from seatwise.enrolment.vectors import fill_cache
from seatwise.host.concurrency import in_order
from seatwise.people.erasure import changing_people
from seatwise.storage.audit import Action
from seatwise.storage.gallery import Gallery
from seatwise.vision.engine import Engine

COMMIT_EVERY_S = 0.3
"""Each commit waits for the disk, so the people who are ready go in together."""


@dataclass(frozen=True, slots=True)
class FileOutcome:
    """What became of one file."""

    file: str
    refusal: str | None = None
    was_enrolled: bool = False
    """The person had it already."""


class BulkEnrolment:
    """One run of `seatwise enroll`. Where a preview would ask an operator, it refuses the file."""

    def __init__(
        self, gallery: Gallery, engine: Engine, terms: Terms, operator: str, source: str | None
    ) -> None:
        self._gallery, self._engine = gallery, engine
        self._writer = BatchWriter(gallery, new_batch_id(), source, terms, operator)
        self.stored = self._writer.stored
        self._with_new_faces: list[Person] = []

    def run(
        self,
        files: Mapping[str, Sequence[Path]],
        *,
        new: bool = False,
        person: Person | None = None,
    ) -> Iterator[FileOutcome]:
        """`files` are by name. A person's files are stored together or not at all.

        With `new`, they are not the known people of those names. With `person`, every file is of
        that person, whatever the face says.
        """
        fill_cache(self._gallery, self._engine)
        jobs = ((name, path) for name, paths in files.items() for path in paths)
        examined = in_order(lambda job: (job[0], *self._examine(*job, person)), jobs)
        ready, stored_at = [], time.monotonic()
        try:
            for name, group in groupby(examined, key=lambda result: result[0]):
                _, sources, holders = zip(*group, strict=True)
                person_id = person.id if person else next(filter(None, holders), None)
                by_name = {source.name: source for source in sources}
                ready.append(Entry(Listing(name), person_id, by_name, is_new=new and not person_id))
                if time.monotonic() - stored_at > COMMIT_EVERY_S:
                    yield from self._store(ready, trusted=person is not None)
                    ready, stored_at = [], time.monotonic()
            yield from self._store(ready, trusted=person is not None)
        finally:
            if self.stored.person_ids:
                self._writer.record(Action.ENROL)

    def lookalike_warnings(self) -> Iterator[str]:
        """About the people who gained a face."""
        if not self._with_new_faces:
            return
        fingerprint = self._engine.fingerprint
        finder = LookalikeFinder(fingerprint, self._gallery.faces(fingerprint))
        for person in self._with_new_faces:
            for found in finder.like(person.id):
                if other := self._gallery.person(found.person_id):
                    yield f"{person.name}: {found.warning(other.label)}"

    def _examine(self, name: str, path: Path, person: Person | None) -> tuple[Source, str | None]:
        """Also gives the id of the person of that name who has this file already, if any."""
        try:
            check_name(name)
            digest = digest_of(path)
        except Refused as refusal:
            return Source(str(path), refusal=str(refusal)), None
        for known in [person] if person else self._gallery.named(name):
            if any(sample.file_digest == digest for sample in self._gallery.samples(known.id)):
                return Source(str(path), stored_digest=digest), known.id
        return examine_file(self._engine, str(path), path, digest), None

    def _store(self, entries: list[Entry], trusted: bool) -> list[FileOutcome]:
        outcomes, accepted = [], []
        with changing_people(self._gallery):
            for proposal in Review(self._gallery, self._engine.fingerprint).of_entries(entries):
                entry, fresh = entries[proposal.key], {one.name for one in proposal.fresh}
                refusals = {
                    name: source.refusal
                    or _refusal(proposal, name, trusted or entry.is_new, trusted)
                    for name, source in entry.sources.items()
                }
                outcomes += [
                    FileOutcome(name, refusal, was_enrolled=not refusal and name not in fresh)
                    for name, refusal in refusals.items()
                ]
                proposal.offered = [one for one in proposal.sources if not refusals[one.name]]
                proposal.decision = "approve"
                accepted += [proposal] if proposal.usable else []
            people = self._writer.add(accepted) if accepted else {}
        self._with_new_faces += [people[one.key] for one in accepted if one.fresh]
        return outcomes


def _refusal(proposal: Proposal, file: str, name_is_sure: bool, face_is_sure: bool) -> str | None:
    """The review's doubts, with the options that answer them."""
    known = proposal.known
    if known and known.declined:
        return f"{known.name} has declined face recognition; seat them by hand"
    same = f"--id {known.id}" if known else "--id with an id from `seatwise people list`"
    fix = f"pass --new if this is someone else of that name, or {same} if it is the same person"
    if proposal.name_doubt and not name_is_sure:
        return f"{proposal.name_doubt.cause}; {fix}"
    if not face_is_sure and any(stray.name == file for stray in proposal.strays):
        return f"the face does not match the other photos of {proposal.person.name}; {fix}"
    return proposal.listing.problem
