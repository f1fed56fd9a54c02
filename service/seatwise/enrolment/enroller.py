"""Decides whose samples they are, and stores them."""

import time
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import groupby
from pathlib import Path

from seatwise.domain.errors import Refused
from seatwise.domain.people import Consent, Person, Sample
from seatwise.enrolment.cache import fill_cache
from seatwise.enrolment.resemblance import resemblances
from seatwise.enrolment.samples import MISMATCH, digest_of, most_typical, samples_of
from seatwise.host.concurrency import in_order
from seatwise.recognition.classifiers import load_likeness
from seatwise.storage.gallery import Gallery
from seatwise.vision.engine import Engine

MAX_NAME_LENGTH = 200
COMMIT_EVERY_S = 0.3
"""Each commit waits for the disk, so the people who are ready go in together."""


@dataclass(frozen=True, slots=True)
class Outcome:
    """What became of one file."""

    file: Path
    person: Person | None = None
    added: int = 0
    """0 for a file that was enrolled before."""
    refusal: str | None = None


@dataclass(frozen=True, slots=True)
class Choices:
    """What the operator says of the people being enrolled."""

    new: bool = False
    """They are not the known people of the same names."""
    person: Person | None = None
    """Every file is of this person, whatever the face says."""
    consent: Consent | None = None
    batch: str | None = None
    erase_at: datetime | None = None


_Read = tuple[str, Path, Outcome | list[Sample]]


class Enroller:
    def __init__(self, gallery: Gallery, engine: Engine) -> None:
        self.gallery, self.engine = gallery, engine
        self.likeness = load_likeness(engine.fingerprint)
        fill_cache(gallery, engine)

    def enrol_files(
        self, files: Mapping[str, Sequence[Path]], choices: Choices
    ) -> Iterator[Outcome]:
        """Enrol files by name, on all cores. A person's files are stored together or not at all."""

        def read(job: tuple[str, Path]) -> _Read:
            name, path = job
            try:
                check_name(name)
                digest = digest_of(path)
                if person := self._holder(name, digest, choices):
                    return name, path, Outcome(path, person)
                return name, path, samples_of(self.engine, self.likeness, path, digest)
            except Refused as refusal:
                return name, path, Outcome(path, refusal=str(refusal))

        jobs = ((name, path) for name, paths in files.items() for path in paths)
        ready: list[tuple[str, list[_Read]]] = []
        stored_at = time.monotonic()
        for name, results in groupby(in_order(read, jobs), key=lambda result: result[0]):
            ready.append((name, list(results)))
            if time.monotonic() - stored_at > COMMIT_EVERY_S:
                yield from self._commit(ready, choices)
                ready, stored_at = [], time.monotonic()
        yield from self._commit(ready, choices)

    def _commit(self, people: list[tuple[str, list[_Read]]], choices: Choices) -> list[Outcome]:
        outcomes = []
        with self.gallery.database.writing():
            for name, results in people:
                fresh, person = [], choices.person
                for _, path, result in results:
                    if isinstance(result, Outcome):
                        person = person or result.person
                        outcomes.append(result)
                    else:
                        fresh.append((path, result))
                if fresh:
                    outcomes += self._store(name, fresh, person if choices.new else None, choices)
                if person:
                    self._record(person, choices)
        return outcomes

    def warnings(self, person_ids: Sequence[str]) -> Iterator[str]:
        """Of those people whose faces are like someone else's."""
        if not person_ids:
            return
        with self.gallery.database.reading():
            names = {person.id: person.name for person in self.gallery.people()}
            faces = self.gallery.faces(self.engine.fingerprint)
        found = resemblances(self.engine.fingerprint, faces, person_ids, names.__getitem__)
        yield from (f"{names[person_id]}: {warning}" for person_id, warning in found)

    def match(self, name: str, samples: Sequence[Sample]) -> Person:
        """The person of that name whose face this is, or a new one if the name is new.

        Raises `Refused` if the name is known and the face is not.
        """
        check_name(name)
        return self._best(self.gallery.named(name), samples) or Person(name)

    def _best(self, people: Sequence[Person], samples: Sequence[Sample]) -> Person | None:
        vector = samples[most_typical(samples)].vector
        ratios, faceless = {}, []
        for person in people:
            faces = self.gallery.faces(self.engine.fingerprint, person.id)
            if faces.person_ids:
                ratios[person] = self.likeness.same_person(vector, faces.vectors)
            else:
                faceless.append(person)
        if ratios and max(ratios.values()) >= MISMATCH:
            return max(ratios, key=ratios.__getitem__)
        if len(people) == len(faceless) <= 1:
            return next(iter(faceless), None)
        raise Refused(
            f"the face does not match the other photos of {people[0].name}; pass --new if this is "
            f"someone else of that name, or --id {people[0].id} if it is the same person"
            if len(people) == 1
            else f"{len(people)} people are called {people[0].name}, and the face matches none; "
            "pass --id with an id from `seatwise people list`, or --new"
        )

    def _store(
        self,
        name: str,
        files: list[tuple[Path, list[Sample]]],
        newcomer: Person | None,
        choices: Choices,
    ) -> list[Outcome]:
        # The most typical file goes first, so that a stray photo never defines a new person.
        files.insert(0, files.pop(most_typical([samples[0] for _, samples in files])))
        outcomes = []
        with self.gallery.database.writing():
            for path, samples in files:
                try:
                    if choices.person:
                        person = choices.person
                    elif choices.new:
                        person = self._best([newcomer] if newcomer else [], samples) or Person(name)
                        newcomer = person
                    else:
                        person = self.match(name, samples)
                    origin = "clip" if "@" in samples[0].digest else "photo"
                    added = self.gallery.add(person, samples, origin, choices.batch)
                    self._record(person, choices)
                    outcomes.append(Outcome(path, person, added))
                except Refused as refusal:
                    outcomes.append(Outcome(path, refusal=str(refusal)))
        return outcomes

    def _holder(self, name: str, digest: str, choices: Choices) -> Person | None:
        """The person of that name who already has this file."""
        for person in [choices.person] if choices.person else self.gallery.named(name):
            if any(one.digest.startswith(digest) for one in self.gallery.samples(person.id)):
                return person
        return None

    def _record(self, person: Person, choices: Choices) -> None:
        if not (choices.consent or choices.erase_at):
            return
        with self.gallery.database.writing():
            if (stored := self.gallery.person(person.id)) and not stored.declined:
                consent = choices.consent or stored.consent
                if consent and stored.consent and stored.consent.notice == consent.notice:
                    consent = stored.consent
                erase_at = choices.erase_at or stored.erase_at
                self.gallery.save(replace(stored, consent=consent, erase_at=erase_at))


def check_name(name: str) -> None:
    if not name.strip():
        raise Refused("the name is empty; give one")
    if len(name) > MAX_NAME_LENGTH:
        raise Refused(f"the name is over {MAX_NAME_LENGTH} characters; shorten it")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise Refused("the name has a line break, or bytes that are not UTF-8; type it again")
