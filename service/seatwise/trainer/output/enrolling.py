"""Picks samples of the people who were named with confidence, and adds them to the gallery."""

import hashlib
import re
import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import numpy as np

from seatwise.config.recognition import RecognitionConfig
from seatwise.domain.errors import Refused
from seatwise.domain.people import Consent, Person, Sample, name_key
from seatwise.domain.picture import from_jpeg
from seatwise.enrolment.enroller import Enroller, check_name
from seatwise.enrolment.samples import most_typical, of_one_person, varied
from seatwise.recognition.classifiers import fit_classifier, load_likeness
from seatwise.recognition.scores import Classifier
from seatwise.storage.gallery import Gallery
from seatwise.trainer.result import NamedTrack, Result
from seatwise.trainer.speech.cues import Cue
from seatwise.trainer.tracking.tracks import VideoTrack
from seatwise.vision.engine import Engine
from seatwise.vision.portrait import CROP_FACES, check

CONFIDENT = 0.9
CERTAIN = 0.99
CANDIDATES = 30
SAMPLES = 8
AMPLE_PX = 112
"""A smaller face is worth less."""
ORIGIN = "recording"
PLACEHOLDER = re.compile(
    r"(?:speaker|guest|participant|attendee|caller|(?:call in |zoom )?user|mic(?:rophone)?|seat)?"
    r"[ \d]*|.*\b(?:(?:meeting|conference|board) ?room|room \d+|iphone|ipad)\b.*"
)
"""What a call or a transcriber writes where it knows no name. A seat would publish it."""


@dataclass(frozen=True, slots=True)
class Enrolled:
    """What became of one speaker's samples."""

    name: str
    person: Person | None = None
    added: int = 0
    refusal: str | None = None


def propose(result: Result, engine: Engine) -> dict[str, list[Sample]]:
    """Good, varied samples by name. A name with none, or with several faces, is left out."""
    likeness, proposals = load_likeness(engine.fingerprint), {}
    for name in result.speakers:
        sure = [named for named in result.of(name) if named.probability >= CONFIDENT]
        lines = [
            (video.heard, [named.track for named in sure if named.video is video])
            for video in result.videos
        ]
        least = least_to_enrol(name, lines)
        sure = [named for named in sure if named.probability >= least]
        if samples := list(_samples(sure, engine)):
            alike = of_one_person(likeness, samples)
            if len(alike) >= 0.7 * len(samples):
                proposals[name] = varied(alike, SAMPLES)
    return proposals


def least_to_enrol(
    name: str, videos: Iterable[tuple[Sequence[Cue], Sequence[VideoTrack]]]
) -> float:
    """The probability needed, given each video's cues and its tracks of that name.

    A speaker who is never shown can lend their name to whoever answers them. So more is asked of
    a face that is off screen for much of the name's lines.
    """
    spoken_s = shown_s = 0.0
    for cues, tracks in videos:
        lines = np.reshape([(c.start_s, c.end_s) for c in cues if c.speaker == name], (-1, 2))
        spoken_s += np.diff(lines).sum()
        shown_s += sum(np.diff(lines.clip(*track.times_s[[0, -1]])).sum() for track in tracks)
    return CONFIDENT if shown_s >= 0.8 * spoken_s else CERTAIN


def _samples(tracks: Sequence[NamedTrack], engine: Engine) -> Iterator[Sample]:
    """The best crop of each stretch of their time on screen."""
    crops = [
        (weight * min(named.track.box(0).size / AMPLE_PX, 1), crop_id, named.video.store)
        for named in tracks
        for crop_id, weight in zip(
            named.track.crop_ids.tolist(), named.track.crop_weights.tolist(), strict=True
        )
    ]
    best_worth = max((worth for worth, _, _ in crops), default=0)
    crops = [crop for crop in crops if crop[0] >= 0.7 * best_worth]
    for stretch in np.array_split(range(len(crops)), min(len(crops), CANDIDATES) or 1):
        if best := max((crops[at] for at in stretch), key=lambda crop: crop[0], default=None):
            picture = from_jpeg(jpeg := best[2].crop(best[1]))
            if face := engine.detector.near(picture, picture.bounds.square(1 / CROP_FACES)):
                with suppress(Refused):
                    sample = check(picture, face).sample(engine, hashlib.sha256(jpeg).hexdigest())
                    yield replace(sample, crop=jpeg)


class Batch:
    """Additions to the gallery that can be undone together."""

    def __init__(self, gallery: Gallery, engine: Engine, settings: RecognitionConfig) -> None:
        self.id = f"train-{datetime.now(UTC):%Y%m%d}-{secrets.token_hex(3)}"
        self._gallery, self._enroller = gallery, Enroller(gallery, engine)
        self._fingerprint, self._settings = engine.fingerprint, settings

    def enrol(
        self, proposals: Mapping[str, Sequence[Sample]], consent: Consent | None = None
    ) -> list[Enrolled]:
        faces = self._gallery.faces(self._fingerprint)
        everyone = fit_classifier(
            self._fingerprint, self._settings, faces.person_ids, faces.vectors
        )
        people, outcomes = self._gallery.people(), []
        with self._gallery.database.writing():
            for name, samples in proposals.items():
                try:
                    person = self._match(name, samples, everyone, people)
                    added = self._gallery.add(person, samples, ORIGIN, self.id)
                    if consent and not person.consent:
                        self._gallery.save(replace(person, consent=consent))
                    outcomes.append(Enrolled(name, person, added))
                except Refused as refusal:
                    outcomes.append(Enrolled(name, refusal=str(refusal)))
        return outcomes

    def _match(
        self, name: str, samples: Sequence[Sample], everyone: Classifier, people: Sequence[Person]
    ) -> Person:
        """Name and face must agree: one face under two names would get neither at a seat."""
        check_name(name)
        namesakes = [person for person in people if _same_name(name, person.name)]
        scores = everyone.score(samples[most_typical(samples)].vector)
        if known := self._gallery.person(scores.decide(self._settings.threshold) or ""):
            if known in namesakes:
                return known
            raise Refused(
                f"the gallery knows this face as {known.name}; if that is right, use that name "
                "for the speaker"
            )
        exact = [person for person in namesakes if _words(person.name) == _words(name)]
        if not exact and PLACEHOLDER.fullmatch(" ".join(re.split(r"[\W_]+", name_key(name)))):
            raise Refused("that is a label and not a person's name; rename the speaker")
        if not namesakes:
            return Person(name)
        other = (exact or namesakes)[0]
        # A part of a name is too little to put a first face to, or to choose between people.
        if not exact and (len(namesakes) > 1 or not self._gallery.samples(other.id)):
            raise Refused(f"this may be {other.name} of the gallery; use the speaker's full name")
        try:
            return self._enroller.match(other.name, samples)
        except Refused:
            raise Refused(
                "the gallery has this name with another face; check the report, and if they are "
                "two people, give the speaker a fuller name"
            ) from None


def _same_name(one: str, other: str) -> bool:
    """Also where one is a part of the other or in another order: "DOE", "Doe, Jo" and "Jo Doe"."""
    ones, others = _words(one), _words(other)
    return bool(ones and others) and (ones <= others or others <= ones)


def _words(name: str) -> set[str]:
    return set(re.findall(r"\w+", name_key(name)))
