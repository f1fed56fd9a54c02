"""The people whom the trainer found in a recording, and the entries that they become."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import Field

from seatwise.config.file import Config
from seatwise.domain.errors import NotFound, SeatwiseError
from seatwise.domain.names import name_key
from seatwise.domain.people import Person, Sample
from seatwise.enrolment.draft import Entry, Source
from seatwise.enrolment.roster import Listing
from seatwise.people.editing import Name, StrictModel
from seatwise.recognition.scores import Classifier, Window

ORIGIN = "recording"


@dataclass(frozen=True, slots=True)
class FoundPerson:
    """Someone in a recording, of whom there are faces that are good enough to enrol."""

    samples: Sequence[Sample]
    seen_s: float
    speaker: str | None
    """The speaker whom they surely are."""
    maybe: Sequence[str]
    """Otherwise, the speakers whom they may be, the likeliest first."""

    def recognised(self, classifier: Classifier, threshold: float) -> tuple[str | None, float]:
        """Whom a seat would name after these looks, and the probability of that."""
        window = Window(len(self.samples))
        for sample in self.samples:
            window.add(classifier.score(sample.vector), sample.quality)
        person_id = (average := window.average()).decide(threshold)
        return person_id, average.of(person_id)


@dataclass(frozen=True, slots=True)
class Findings:
    """What the trainer tells an operator about one recording."""

    people: Sequence[FoundPerson]
    speakers: Sequence[str]
    placeholders: Collection[str]
    """The speakers who have only a label, such as "Speaker 2"."""
    notes: Sequence[str]

    def person(self, key: int) -> FoundPerson:
        if not 0 <= key < len(self.people):
            raise NotFound("The recording has no such person.")
        return self.people[key]

    def face(self, key: int, digest: str) -> bytes:
        for sample in self.person(key).samples:
            if sample.digest == digest:
                return sample.crop
        raise NotFound("The recording has no such face.")


class Naming(StrictModel):
    """Who an operator says that someone in the recording is. Give `name` or `person`."""

    key: int
    name: Name | None = None
    person: str | None = Field(default=None, description="The id of someone in the gallery.")
    leave_out: list[str] = Field(default=[], max_length=100, description="Faces of someone else.")


def entries_of(
    findings: Findings, namings: Sequence[Naming], person_with_id: Callable[[str], Person]
) -> list[Entry]:
    """Those who get one name become one entry. Those who get none are left out."""
    entries: dict[str, Entry] = {}
    for naming in sorted(namings, key=lambda one: not one.person):
        samples = findings.person(naming.key).samples
        if naming.person:
            entry = entries.setdefault(naming.person, Entry.of(person_with_id(naming.person)))
        elif naming.name:
            is_spoken = naming.name in findings.speakers
            listing = Listing(naming.name, name_may_be_partial=is_spoken)
            key = name_key(naming.name)
            named = (one for one in entries.values() if name_key(one.listing.name) == key)
            entry = next(named, None) or entries.setdefault(key, Entry(listing))
        else:
            raise SeatwiseError("Give each person a name, or leave them out of the list.")
        if kept := [sample for sample in samples if sample.digest not in naming.leave_out]:
            name = f"person {naming.key + 1} of the recording"
            entry.sources[name] = Source(name, kept, ORIGIN)
    if len({naming.key for naming in namings}) < len(namings):
        raise SeatwiseError("One person of the recording has two names. Give one.")
    return list(entries.values())


@dataclass(frozen=True, slots=True)
class TrainerRequest:
    """What the daemon asks of the trainer's own process."""

    config: Config
    video: tuple[str, Path] | None
    """Its name, and where to read it. Without one, only the speech is checked."""
    speech: SpeechUpload | None


@dataclass(frozen=True, slots=True)
class SpeechUpload:
    """Subtitles or a microphone log, as an operator sent them."""

    name: str
    content: bytes
    encoding: str
    starts_at: str | None
