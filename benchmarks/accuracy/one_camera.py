"""Galleries from one camera: single photos, and rooms in which several people sit."""

from itertools import islice

import numpy as np

from benchmarks.accuracy.photos import first_photos, looks_of, split
from models.faces import describe, engine_for
from models.split import everyone
from seatwise.capture.clip import read_clip
from seatwise.config.file import Config
from seatwise.domain.errors import Refused
from seatwise.domain.seats import Moment
from seatwise.live.replay import START
from seatwise.live.seating import Seating, score_faces
from seatwise.tools.evaluation.trials import classifier_of, try_looks
from seatwise.vision.portrait import find_portrait
from tests.looks import observation, seen_face

SETS = ("london", "grid", "webcam", "yale")
ENROLLED_SITTERS, LOOKS = 3, 10


def vectors_of(data, features, name):
    """Each person's photos, with a plain one first. A clip gives its pictures 1.4 s apart."""
    people, engine = everyone(data, name), engine_for(features)
    photos = {
        label: sorted((f for f in files if f.suffix == ".jpg"), key=lambda f: f.stem != "normal")
        for label, files in people.items()
    }
    found = {label: list(own) for label, own in describe(features, photos).items()}
    for label, files in people.items():
        for clip in (one for one in files if one.suffix == ".mp4" and "print" not in one.stem):
            for _, picture in islice(read_clip(clip, 1.4), 3):
                try:
                    found[label].append(find_portrait(engine, picture).vector(engine))
                except Refused:
                    found[label].append(None)
    return found


def halves(features, people, photos, draws, at_seats=False):
    """For each draw: a classifier of half of the people, those people, and the others."""
    for seed in range(draws):
        known, strangers = split(people, len(people) // 2, photos, seed)
        gallery, fingerprint = first_photos(people, known, photos), engine_for(features).fingerprint
        seats = known if at_seats else ()
        yield classifier_of(fingerprint, Config().recognition, gallery, seats), known, strangers


def single_photos(features, people, photos, draws):
    trials = []
    for classifier, known, strangers in halves(features, people, photos, draws):
        for label in known:
            trials += try_looks(classifier, label, True, looks_of(people[label][photos:]))
        for label in strangers:
            trials += try_looks(classifier, label, False, looks_of(people[label]))
    return trials


def seated(features, classifier, sitters):
    """The name at each sitter's seat, after they have all been looked at for some seconds.

    A sitter is a list of vectors, which their seat sees in turn.
    """
    fingerprint = engine_for(features).fingerprint
    seats = [{"id": seat, "source": f"camera-{seat}"} for seat, _ in enumerate(sitters, 1)]
    config = Config.model_validate({"seats": seats, "recognition": {"picture_check": False}})
    seating = Seating(config, fingerprint, Moment(0, START))
    names = [set() for _ in sitters]
    for step in range(LOOKS):
        now = Moment(0.25 * step, START)
        for seat, vectors in enumerate(sitters, 1):
            face = seen_face(seat, vectors[step % len(vectors)])
            look = observation(seat, faces=[face], fingerprint=fingerprint)
            seating.observe(look, score_faces(look, classifier), now)
            seating.room.settle(now)
            names[seat - 1] |= {seating.room.seats[seat].record.person_id} - {None}
    return names


def rooms(features, people, photos, draws, at_seats):
    """Enrolled people named and tried, then strangers ever named and tried.

    All the strangers sit, each as in one of their pictures. So do three of the enrolled, unless the
    gallery is from the seats: then all of them sit, but in another room.
    """
    counts, random = np.zeros(4, int), np.random.default_rng(0)

    def sitter(vectors):
        usable = [vector for vector in vectors if vector is not None]
        return [usable[random.integers(len(usable))]] if usable else None

    for classifier, known, strangers in halves(features, people, photos, draws, at_seats):
        enrolled = {one: own for one in known if (own := sitter(people[one][photos:]))}
        others = list(filter(None, (sitter(people[one]) for one in strangers)))
        present = [] if at_seats else list(enrolled.values())[:ENROLLED_SITTERS]
        right = seated(features, classifier, list(enrolled.values()))
        wrong = seated(features, classifier, present + others)[len(present) :]
        named = sum(names == {label} for names, label in zip(right, enrolled, strict=True))
        counts += named, len(right), sum(map(bool, wrong)), len(wrong)
    return counts.tolist()


def old_portraits(features, room, portraits, at_seats=True):
    """How many people with one old portrait are named in a gallery that is from one camera."""
    gallery, named = first_photos(room, list(room)), 0
    fingerprint = engine_for(features).fingerprint
    seats = room if at_seats else ()
    for label, (old, new) in portraits.items():
        classifier = classifier_of(
            fingerprint, Config().recognition, gallery | {label: [old]}, seats
        )
        others = [own[1:2] for own in islice(room.values(), ENROLLED_SITTERS)]
        named += seated(features, classifier, [*others, [new]])[-1] == {label}
    return named
