"""Errors by gender, age and group on portraits of the US Congress, and with real masks."""

import csv
from collections import defaultdict

import cv2
import numpy as np
from scipy.stats import binomtest

from benchmarks.accuracy.photos import first_photos, looks_of
from models.faces import describe, engine_for
from models.split import everyone
from seatwise.config.recognition import RecognitionConfig
from seatwise.domain.errors import Refused
from seatwise.domain.picture import ArrayPicture
from seatwise.tools.evaluation.trials import classifier_of, try_looks
from seatwise.vision.portrait import find_portrait

SETTINGS = RecognitionConfig()


def groups_of(data):
    """By person. Those who may be in LFW, and so in a fit, are left out."""
    with (data / "congress.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if not row["maybe_in_lfw"]]
    return {
        f"congress/{row['folder']}": [
            "All",
            "Women" if row["gender"] == "F" else "Men",
            _generation(int(row["born"])),
            *(group for group in row["group"].split("; ") if group != "not listed"),
        ]
        for row in rows
    }


def _generation(born):
    return (
        "Born before 1940" if born < 1940 else "Born 1940 to 1959" if born < 1960 else "Born later"
    )


def by_group(data, features, enrolled, draws):
    """By group, a row a person: looks, named, misnamed; and as a stranger, looks and named."""
    groups = groups_of(data)
    described = describe(features, everyone(data, "congress"))
    people = {label: described[label] for label in groups}
    counts = {label: np.zeros(5) for label in people}
    for seed in range(draws):
        known = set(np.random.default_rng(seed).permutation(list(people))[:enrolled].tolist())
        gallery = first_photos(people, sorted(known))
        classifier = classifier_of(engine_for(features).fingerprint, SETTINGS, gallery)
        for label, vectors in people.items():
            looks = looks_of(vectors[label in known :])
            for trial in try_looks(classifier, label, label in known, looks):
                name = trial.scores.decide(SETTINGS.threshold)
                wrong = name not in (None, label)
                counts[label] += (
                    (1, name == label, wrong, 0, 0) if trial.enrolled else (0, 0, 0, 1, wrong)
                )
    found = defaultdict(list)
    for label, own in groups.items():
        for group in own:
            found[group].append(counts[label])
    return {group: np.array(rows) for group, rows in found.items()}


def with_interval(hits, tries, digits=1):
    """A share of people's tries, with a 95% interval that counts each person once (Wilson's)."""
    shares = hits[tries > 0] / tries[tries > 0]
    share, people = shares.mean(), len(shares)
    low, high = binomtest(round(share * people), people).proportion_ci(method="wilson")
    return f"{share:.{digits}%} ({min(low, share):.{digits}%} to {high:.{digits}%}) of {people}"


def masks(data, features, draws):
    """Trials of bare faces and of masked ones. Half of the people are enrolled from a bare face."""
    engine, people = engine_for(features), everyone(data, "masks")

    def vector(file):
        image = cv2.imread(str(file))
        padded = cv2.copyMakeBorder(image, *[len(image) // 3] * 4, cv2.BORDER_REPLICATE)
        try:
            return find_portrait(engine, ArrayPicture(padded)).vector(engine)
        except Refused:
            return None

    bare, masked = (
        {label: [vector(f) for f in files if kind in f.stem] for label, files in people.items()}
        for kind in ("bare", "mask")
    )
    trials = {"Bare": [], "Masked": []}
    for seed in range(draws):
        known = np.random.default_rng(seed).permutation(list(people))[: len(people) // 2].tolist()
        classifier = classifier_of(engine.fingerprint, SETTINGS, first_photos(bare, known))
        for label in people:
            enrolled = label in known
            for kind, vectors in (("Bare", bare[label][enrolled:]), ("Masked", masked[label])):
                trials[kind] += try_looks(classifier, label, enrolled, looks_of(vectors))
    return trials
