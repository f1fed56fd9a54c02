"""Picks samples of the people who were named with confidence, and adds them to the gallery."""

import hashlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from seatwise.domain.errors import Refused
from seatwise.domain.names import check_name
from seatwise.domain.people import Sample
from seatwise.domain.picture import from_jpeg
from seatwise.enrolment.draft import Entry, Source, new_batch_id
from seatwise.enrolment.recording import ORIGIN
from seatwise.enrolment.review import Proposal, Review
from seatwise.enrolment.roster import Listing
from seatwise.enrolment.samples import of_one_person, varied
from seatwise.enrolment.storing import BatchWriter, Stored, Terms
from seatwise.enrolment.vectors import fill_cache
from seatwise.people.erasure import changing_people
from seatwise.storage.audit import Action
from seatwise.storage.gallery import Gallery
from seatwise.trainer.naming.footage import CONFIDENT
from seatwise.trainer.result import NamedTrack, Result
from seatwise.trainer.speech.cues import Cue
from seatwise.trainer.tracking.tracks import VideoTrack
from seatwise.vision.engine import Engine
from seatwise.vision.portrait import CROP_FACES, check
from seatwise.vision.upright import turn_needed

CERTAIN = 0.99
"""The higher of the probabilities that `least_to_enrol` asks for, chosen on excerpts."""
CANDIDATES = 30
SAMPLES = 8
AMPLE_PX = 112
"""A smaller face is worth less."""


def propose(result: Result, engine: Engine) -> dict[str, list[Sample]]:
    """Good, varied samples by name. A name with none, or with several faces, is left out."""
    proposals = {name: samples_of(sure_tracks(result, name), engine) for name in result.speakers}
    return {name: samples for name, samples in proposals.items() if samples}


def sure_tracks(result: Result, name: str) -> list[NamedTrack]:
    """Those that are sure enough to enrol the speaker from."""
    sure = [named for named in result.of(name) if named.probability >= CONFIDENT]
    lines = [
        (video.heard, [named.track for named in sure if named.video is video])
        for video in result.videos
    ]
    least = least_to_enrol(name, lines)
    return [named for named in sure if named.probability >= least]


def samples_of(tracks: Sequence[NamedTrack], engine: Engine) -> list[Sample]:
    """Good and varied ones, or none if the tracks show several people."""
    samples = list(_samples(tracks, engine))
    alike = of_one_person(samples) if samples else []
    return varied(alike, SAMPLES) if alike else []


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
        for track in tracks:
            in_track = lines.clip(float(track.times_s[0]), float(track.times_s[-1]))
            shown_s += np.diff(in_track).sum()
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
            face = engine.detector.near(picture, picture.bounds.square(1 / CROP_FACES))
            if face and not turn_needed(engine.detector, picture, face):
                with suppress(Refused):
                    sample = check(picture, face).sample(engine, hashlib.sha256(jpeg).hexdigest())
                    yield replace(sample, crop=jpeg)


def enrol_speakers(
    gallery: Gallery,
    engine: Engine,
    samples: Mapping[str, Sequence[Sample]],
    placeholders: Collection[str],
    source: str,
    terms: Terms,
    operator: str,
) -> tuple[Stored, dict[str, str]]:
    """`samples` are by name. Also returns, by name, why speakers were refused."""
    fill_cache(gallery, engine)
    writer = BatchWriter(gallery, new_batch_id(), source, terms, operator)
    with changing_people(gallery):
        review = Review(gallery, engine.fingerprint)
        entries = [
            _entry(gallery, name, own, name in placeholders) for name, own in samples.items()
        ]
        proposals = review.of_entries(entries)
        review.add_lookalikes(proposals)
        refusals = {name: _refusal(one) for name, one in zip(samples, proposals, strict=True)}
        if accepted := [proposal for proposal in proposals if not _refusal(proposal)]:
            writer.add(accepted)
            writer.record(Action.ENROL)
    return writer.stored, {name: refusal for name, refusal in refusals.items() if refusal}


def _entry(gallery: Gallery, name: str, samples: Sequence[Sample], is_placeholder: bool) -> Entry:
    problem = None
    try:
        check_name(name)
    except Refused as refusal:
        problem = str(refusal)
    if is_placeholder and not gallery.named(name):
        problem = "that is a label and not a person's name; rename the speaker"
    listing = Listing(name, problem=problem, name_may_be_partial=True)
    return Entry(listing, sources={ORIGIN: Source(ORIGIN, samples, ORIGIN)})


def _refusal(proposal: Proposal) -> str | None:
    """Nobody is there to decide a doubt, and one face under two names would get neither."""
    if proposal.confused_with:
        return (
            f"the gallery knows this face as {proposal.confused_with}; if that is right, use that "
            "name for the speaker"
        )
    if proposal.listing.problem or proposal.name_doubt:
        return proposal.listing.problem or str(proposal.name_doubt)
    if proposal.declined:
        return f"{proposal.person.name} has declined face recognition; seat them by hand"
    if proposal.strays:
        return (
            "the gallery has this name with another face; check the report, and if they are two "
            "people, give the speaker a fuller name"
        )
    return None
