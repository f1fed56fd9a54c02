"""Gathers the tracks into people, whom an operator or the gallery can name."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from seatwise.config.recognition import RecognitionConfig
from seatwise.enrolment.recording import Findings, FoundPerson
from seatwise.enrolment.vectors import classifier_for, current_faces
from seatwise.storage.gallery import Gallery
from seatwise.trainer.output.enrolling import samples_of, sure_tracks
from seatwise.trainer.result import NamedTrack, Result
from seatwise.vision.engine import Engine

MAX_PEOPLE = 300
"""Beyond them, those who are on screen least are left out."""


def findings_of(result: Result, engine: Engine) -> Findings:
    people, notes = list(_people(result, engine).values()), list(result.notes)
    if len({named.person for named in result.tracks if named.person >= 0}) > MAX_PEOPLE:
        notes.append(f"Only the {MAX_PEOPLE} people who are on screen longest were looked at.")
    return Findings(people, result.speakers, result.placeholders, notes)


def with_known_names(
    result: Result, gallery: Gallery, engine: Engine, settings: RecognitionConfig
) -> Result:
    """Give the gallery's name to the tracks that have no name, or only a label."""
    classifier = classifier_for(current_faces(gallery, engine), engine.fingerprint, settings)
    names = {}
    for number, found in _people(result, engine).items():
        person_id, probability = found.recognised(classifier, settings.threshold)
        if person_id and (person := gallery.person(person_id)):
            names[number] = person.name, probability
    nameless = {None, *result.placeholders}

    def renamed(named: NamedTrack) -> NamedTrack:
        name, probability = names.get(named.person, (None, 0.0))
        if name is None or named.name not in nameless:
            return named
        return replace(named, guess=name, probability=probability)

    tracks = [renamed(named) for named in result.tracks]
    known = {new.name for old, new in zip(result.tracks, tracks, strict=True) if new is not old}
    return replace(result, tracks=tracks, known=sorted(filter(None, known - set(result.speakers))))


def _people(result: Result, engine: Engine) -> dict[int, FoundPerson]:
    """By their number in the result, the longest on screen first."""
    tracks: dict[int, list[NamedTrack]] = defaultdict(list)
    for named in result.tracks:
        if named.person >= 0:
            tracks[named.person].append(named)
    speakers = {one.person: name for name in result.speakers for one in sure_tracks(result, name)}
    return {
        person: FoundPerson(
            samples,
            _seen_s(tracks[person]),
            speakers.get(person),
            [] if person in speakers else _maybe(result, person, tracks[person]),
        )
        for person in sorted(tracks, key=lambda one: -_seen_s(tracks[one]))[:MAX_PEOPLE]
        if (samples := samples_of(tracks[person], engine))
    }


def _seen_s(tracks: Sequence[NamedTrack]) -> float:
    return sum(named.track.duration_s for named in tracks)


def _maybe(result: Result, person: int, tracks: Sequence[NamedTrack]) -> list[str]:
    ranks = {name: own.index(person) for name, own in result.offers.items() if person in own}
    ranks |= {named.name: -1 for named in tracks if named.name}
    return sorted(ranks, key=ranks.__getitem__)
