"""An enrolment that is being put together. It lives in memory until it is stored.

Every way of enrolling fills a `Draft`, has `review.py` check it, and has `storing.py` store it.
"""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from seatwise.domain.errors import NotFound, Refused
from seatwise.domain.people import LIVE, Person, Sample
from seatwise.enrolment.matching import FileMatch, FileMatcher, mere_numbers
from seatwise.enrolment.roster import Listing, Roster, RosterColumn

MAX_FILES = 20_000
MAX_EXAMINED_STRAYS = 200
"""So many files that fit nobody are examined anyway, so that an operator can say whose they are."""
NOT_EXAMINED = "it was not looked at; add it again"

Decision = Literal["skip", "approve", "new"]
"""Leave an entry out, store it despite a doubt, or store it as someone else of that name."""


@dataclass(frozen=True, slots=True)
class Source:
    """A photo, a clip or a live capture, and the samples or the refusal that came of it."""

    name: str
    samples: Sequence[Sample] = ()
    origin: str = "photo"
    refusal: str | None = None
    warning: str | None = None
    stored_digest: str | None = None
    """Set if the file was not examined, because the person has its samples already."""

    @property
    def digests(self) -> set[str]:
        """Of whole files, as `Sample.file_digest` gives them."""
        return {self.stored_digest} if self.stored_digest else {s.file_digest for s in self.samples}


@dataclass(slots=True)
class Entry:
    """One person in a draft, with their photos."""

    listing: Listing
    person_id: str | None = None
    """The known person whom the operator chose, if they chose one."""
    sources: dict[str, Source] = field(default_factory=dict)
    decision: Decision | None = None
    is_new: bool = False
    """The operator has said beforehand that this is no known person."""
    seen_as: str | None = None
    """Who this was at the last review, so that someone erased since then stays erased."""

    @property
    def idle(self) -> bool:
        """Someone known, of whom the draft has nothing to say."""
        return bool(self.person_id) and not (self.sources or self.listing.seat)

    @classmethod
    def of(cls, person: Person, seat: str | None = None) -> Entry:
        listing = Listing(
            person.name,
            external_id=person.external_id,
            delegation=person.delegation,
            seat=seat,
            declined=person.declined,
        )
        return cls(listing, person.id)

    def mark_erased(self) -> None:
        self.sources.clear()
        self.person_id, self.seen_as = None, self.person_id or self.seen_as
        problem = "this person has been erased or merged since the preview; start again"
        self.listing = Listing("(erased)", self.listing.line, problem=problem)


def new_batch_id() -> str:
    return f"{datetime.now(UTC):%Y%m%d-%H%M}-{uuid.uuid4().hex[:8]}"


class Draft:
    """A list of entries, and the files that have been matched to them."""

    def __init__(
        self, entries: Sequence[Entry] = (), *, of_one: bool = False, source: str | None = None
    ) -> None:
        """With `of_one`, every file is of the one entry, whatever it is called."""
        self.id = new_batch_id()
        """Also the id of the batch that it becomes."""
        self.of_one = of_one
        self.source = source
        """The name of its roster, or else of its first file that fits an entry."""
        self.retry_seat: int | None = None
        """For a draft of one: the seat at which a face was last captured."""
        self.columns: Sequence[RosterColumn] = ()
        self._set_entries(entries)

    def set_roster(self, roster: Roster, source: str) -> None:
        """It takes the place of everything in the draft."""
        self.set_entries([Entry(listing) for listing in roster.listings], source)
        self.columns = roster.columns

    def set_entries(self, entries: Sequence[Entry], source: str) -> None:
        """They take the place of everything in the draft."""
        self.source, self.columns = source, ()
        self._set_entries(entries)

    def reread_roster(self, roster: Roster) -> None:
        """The same roster with its columns read differently. Files are matched again."""
        before = {entry.listing.line: entry for entry in self.entries}
        sources = [one for entry in self.entries for one in entry.sources.values()]
        files = [one for one in sources if one.origin != LIVE] + list(self._strays.values())
        given = {path: self.entries[key].listing.line for path, key in self._given.items()}
        self.set_roster(roster, self.source or "")
        keys = {entry.listing.line: key for key, entry in enumerate(self.entries)}
        for entry in self.entries:
            if old := before.get(entry.listing.line):
                entry.sources = {name: s for name, s in old.sources.items() if s.origin == LIVE}
                entry.decision = "skip" if old.decision == "skip" else None
                entry.seen_as = old.seen_as
        for source in files:
            key = keys.get(given[source.name]) if source.name in given else None
            if self.wants(source.name, key):
                self.add(source)

    def entry(self, key: int) -> Entry:
        if not 0 <= key < len(self.entries):
            raise NotFound("The draft has no such entry.")
        return self.entries[key]

    def wants(self, path: str, key: int | None = None, *, strays: bool = True) -> bool:
        """Match a file to an entry, unless `key` gives one. True if it should then be examined."""
        self._files += 1
        if self._files > MAX_FILES:
            raise Refused(f"There are over {MAX_FILES:,} files. Import them in parts.")
        self._unmatch(path)
        if self.of_one or key is not None:
            self.entry(key or 0)
            self._given[path] = key or 0
        else:
            try:
                self._matches[path] = self._matcher.match(path)
            except Refused as refusal:
                self._set_aside(Source(path, refusal=NOT_EXAMINED), str(refusal))
                return strays and len(self.unmatched) <= MAX_EXAMINED_STRAYS
        entry = self.entries[self._key_of(path) or 0]
        self.source = self.source or path
        if entry.listing.declined or entry.listing.problem:
            entry.sources[path] = Source(path, refusal=NOT_EXAMINED)
            return False
        return True

    def add(self, source: Source) -> None:
        """What came of examining a file that `wants` asked for."""
        if (key := self._key_of(source.name)) is not None:
            self.entries[key].sources[source.name] = source
        elif source.name in self.unmatched:
            self._strays[source.name] = source

    def give(self, path: str, key: int) -> None:
        """An operator says whose a file is that fitted nobody."""
        source = self.stray(path)
        if not source.samples:
            raise NotFound("The draft has no face from that file. Add the file to the person.")
        if self.wants(path, key):
            self.add(source)

    def stray(self, path: str) -> Source:
        return self._strays.get(path) or Source(path)

    def leave_out(self, name: str) -> None:
        self._unmatch(name)
        for entry in self.entries:
            entry.sources.pop(name, None)

    def drop_mere_numbers(self) -> None:
        """Only all the files together show that 1.jpg is not of the person whose id is 1."""
        for path in mere_numbers(dict(self._matches)):
            source = self.entries[self._matches.pop(path).row].sources.pop(path, Source(path))
            self._set_aside(
                source, "its folder fits nobody on the list; name that after the person"
            )

    def crop(self, key: int, digest: str) -> bytes:
        """A key of -1 stands for the files that fit nobody."""
        sources = list((self._strays if key == -1 else self.entry(key).sources).values())
        for sample in (sample for source in sources for sample in source.samples):
            if sample.digest == digest:
                return sample.crop
        raise NotFound("The draft has no such face.")

    def _set_entries(self, entries: Sequence[Entry]) -> None:
        self._matcher = FileMatcher([entry.listing for entry in entries])
        self.entries, self._files = list(entries), 0
        self.unmatched: dict[str, str] = {}
        """The files that fit nobody, with the reason."""
        self._strays: dict[str, Source] = {}
        self._matches: dict[str, FileMatch] = {}
        self._given: dict[str, int] = {}
        """The files that an operator has given to an entry, with its key."""

    def _key_of(self, path: str) -> int | None:
        return self._matches[path].row if path in self._matches else self._given.get(path)

    def _unmatch(self, path: str) -> None:
        if (key := self._key_of(path)) is not None:
            self.entries[key].sources.pop(path, None)
        for by_path in (self.unmatched, self._strays, self._given, self._matches):
            by_path.pop(path, None)

    def _set_aside(self, source: Source, reason: str) -> None:
        self.unmatched[source.name], self._strays[source.name] = reason, source
