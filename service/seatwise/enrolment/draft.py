"""An enrolment that is being put together. It lives in memory until an operator approves it."""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime

from seatwise.domain.errors import Refused
from seatwise.domain.people import Person, Sample
from seatwise.enrolment.matching import FileMatch, FileMatcher, mere_numbers
from seatwise.enrolment.roster import Listing

MAX_FILES = 20_000


@dataclass(frozen=True, slots=True)
class Source:
    """A photo, a clip or a live take, and what came of it."""

    name: str
    samples: Sequence[Sample] = ()
    origin: str = "photo"
    refusal: str | None = None
    warning: str | None = None


@dataclass(slots=True)
class Entry:
    listing: Listing
    person_id: str | None = None
    """Whom the operator chose, if they did."""
    sources: dict[str, Source] = field(default_factory=dict)
    seen_as: str | None = None
    """Who this was at the last review, so that someone erased since then stays erased."""

    @property
    def idle(self) -> bool:
        """Someone known, of whom the draft has nothing to say."""
        return bool(self.person_id) and not (self.sources or self.listing.seat)

    @classmethod
    def of(cls, person: Person, seat: str | None = None) -> "Entry":
        listing = Listing(
            person.name, external_id=person.external_id, seat=seat, declined=person.declined
        )
        return cls(listing, person.id)


class Draft:
    def __init__(self, entries: Sequence[Entry] = (), *, of_one: bool = False) -> None:
        """With `of_one`, every file is of the one entry, whatever it is called."""
        self.id = f"{datetime.now(UTC):%Y%m%d-%H%M}-{uuid.uuid4().hex[:8]}"
        """Also the id of the batch that it becomes."""
        self.of_one = of_one
        self.unmatched: dict[str, str] = {}
        """The files that fit nobody, with the reason."""
        self.set_entries(entries)

    def set_entries(self, entries: Sequence[Entry]) -> None:
        self._matcher = FileMatcher([entry.listing for entry in entries])
        self.entries, self._files = list(entries), 0
        self._matches: dict[str, FileMatch] = {}
        self.unmatched.clear()

    def entry_for(self, path: str) -> Entry | None:
        """None for a file that is not to be looked at."""
        self._files += 1
        if self._files > MAX_FILES:
            raise Refused(f"There are over {MAX_FILES:,} files. Import them in parts.")
        try:
            if not self.of_one:
                self._matches[path] = self._matcher.match(path)
        except Refused as refusal:
            self.unmatched[path] = str(refusal)
            return None
        entry = self.entries[0 if self.of_one else self._matches[path].row]
        if entry.listing.declined or entry.listing.problem:
            entry.sources[path] = Source(path, refusal="not looked at")
            return None
        return entry

    def drop_mere_numbers(self) -> None:
        """Only all the files together show that 1.jpg is not of the person whose id is 1."""
        matches = dict(self._matches)
        for path in mere_numbers(matches):
            self.entries[matches[path].row].sources.pop(path, None)
            self.unmatched[path] = "its folder fits nobody on the list; name that after the person"

    def leave_out(self, path: str) -> None:
        for entry in self.entries:
            entry.sources.pop(path, None)

    def crop(self, key: int, digest: str) -> bytes | None:
        sources = list(self.entries[key].sources.values()) if 0 <= key < len(self.entries) else []
        samples = (sample for source in sources for sample in source.samples)
        return next((sample.crop for sample in samples if sample.digest == digest), None)

    def mark_erased(self, entry: Entry) -> None:
        entry.sources.clear()
        entry.person_id = entry.seen_as = None
        problem = "this person has been erased or merged since the preview; start again"
        entry.listing = Listing("(erased)", entry.listing.line, problem=problem)
