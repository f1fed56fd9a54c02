"""Adds a meeting's samples to the gallery, and takes learned samples out again."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from seatwise.config.file import Config
from seatwise.config.recognition import RecognitionConfig
from seatwise.domain.errors import SeatwiseError
from seatwise.domain.people import LEARNED, Person, Sample, StoredSample
from seatwise.enrolment.samples import varied
from seatwise.enrolment.vectors import classifier_for
from seatwise.people.erasure import changing_people
from seatwise.recognition.scores import Scores
from seatwise.storage.audit import Action
from seatwise.storage.gallery import Gallery

DEFAULTS = RecognitionConfig()
BATCH_PREFIX = "meeting-"
SURE = 0.9999
"""The probability needed to learn a face. A wrong sample does lasting harm, and the lookalikes in
the test sets reached 0.999."""


@dataclass(frozen=True, slots=True)
class Candidate:
    """A face from a meeting that may be stored."""

    sample: Sample
    vouched: bool
    """An operator said who this sitter is."""


@dataclass(frozen=True, slots=True)
class LearnedMeeting:
    """A meeting of which samples are kept."""

    id: str
    learned_at: datetime
    people: int
    samples: int


def learn(
    gallery: Gallery,
    fingerprint: str,
    config: Config,
    meeting_id: str,
    candidates: Mapping[str, Sequence[Candidate]],
) -> int:
    """Store the best of each person's candidates. Returns how many that were."""
    # Learned samples are left out, so that one mistake cannot lead to the next.
    originals = gallery.faces(fingerprint, except_origin=LEARNED)
    judge = classifier_for(originals, fingerprint, DEFAULTS)
    added, outdated = 0, []
    for person_id in candidates.keys() & set(originals.person_ids):
        samples = [
            candidate.sample
            for candidate in candidates[person_id]
            if _is_them(person_id, judge.score(candidate.sample.vector), candidate.vouched)
        ]
        if not samples:
            continue
        with gallery.database.writing():
            person = gallery.person(person_id)
            if person and not (person.exempt_from_learning or person.declined):
                best = varied(samples, config.learning.samples_a_meeting)
                added += gallery.add(person, best, LEARNED, BATCH_PREFIX + meeting_id)
                outdated += _before_latest(_learned(gallery, person), config.learning.meetings)
    if outdated:
        with changing_people(gallery):
            gallery.remove_samples(outdated)
    return added


def _is_them(person_id: str, scores: Scores, vouched: bool) -> bool:
    if vouched:  # unless the face says that the operator picked the wrong line
        return scores.decide(DEFAULTS.threshold) in (None, person_id)
    return scores.decide(SURE) == person_id


def _before_latest(samples: Sequence[StoredSample], meetings: int) -> list[int]:
    latest = list(dict.fromkeys(sample.batch for sample in samples))[-meetings:]
    return [sample.id for sample in samples if sample.batch not in latest]


def learned_meetings(gallery: Gallery) -> list[LearnedMeeting]:
    """Those of which samples remain, oldest first."""
    by_batch: dict[str, list[StoredSample]] = {}
    for person in gallery.people():
        for sample in _learned(gallery, person):
            by_batch.setdefault(sample.batch or "", []).append(sample)
    return [
        LearnedMeeting(
            batch.removeprefix(BATCH_PREFIX),
            samples[0].added_at,
            len({sample.person_id for sample in samples}),
            len(samples),
        )
        for batch, samples in sorted(by_batch.items(), key=lambda item: item[1][0].id)
    ]


def unlearn(gallery: Gallery, meeting_id: str | None, operator: str) -> int:
    """Erase the samples of one meeting, or of all. Returns how many there were."""
    with changing_people(gallery):
        samples = [
            sample
            for person in gallery.people()
            for sample in _learned(gallery, person)
            if meeting_id is None or sample.batch == BATCH_PREFIX + meeting_id
        ]
        if meeting_id is not None and not samples:
            raise SeatwiseError(
                "Nothing was learned in that meeting. See `seatwise learning list`."
            )
        gallery.remove_samples(sample.id for sample in samples)
        people = sorted({sample.person_id for sample in samples})
        gallery.audit.record(
            operator, Action.UNLEARN, people=people, meeting=meeting_id, samples=len(samples)
        )
    return len(samples)


def _learned(gallery: Gallery, person: Person) -> list[StoredSample]:
    return [sample for sample in gallery.samples(person.id) if sample.origin == LEARNED]
