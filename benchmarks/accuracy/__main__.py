"""Prints the tables of docs/accuracy.md: python -m benchmarks.accuracy [PART ...]"""

import statistics
import sys
import tomllib
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import repeat

import numpy as np

from benchmarks.accuracy import groups as demographics
from benchmarks.accuracy import one_camera as cameras
from benchmarks.accuracy import video
from benchmarks.accuracy.commands import try_commands
from benchmarks.accuracy.disturbances import DISTURBANCES
from benchmarks.accuracy.meetings import hold_meetings
from benchmarks.accuracy.photos import first_photos, try_photos
from benchmarks.accuracy.pictures import on_a_screen, play_seated, play_webcam
from benchmarks.accuracy.tables import print_table
from models.faces import DATA, describe, engine_for, usable_vectors
from models.split import everyone, unseen_people
from seatwise.config.file import Config
from seatwise.config.template import template
from seatwise.recognition.classifiers import fit_classifier
from seatwise.recognition.plda import load_prior
from seatwise.tools.evaluation import figures
from seatwise.tools.evaluation.report import percent
from seatwise.vision.observer import LookTools
from seatwise.vision.print_model import PrintModel

DEFAULT = Config()
PAPER = Config.model_validate(tomllib.loads(template(paper=True)))
METHODS = {"neural": ("sface", DEFAULT), "classic": ("hog", DEFAULT), "paper": ("pixels", PAPER)}
SHARES = ["Named", "Misnamed", "Strangers named", "Looks: enrolled, strangers"]


def shares(trials):
    found = figures.shares(trials, DEFAULT.recognition.threshold)
    counts = f"{found['enrolled_looks']}, {found['stranger_looks']}"
    return [*(percent(found[key]) for key in ("named", "misnamed", "strangers_named")), counts]


def commands():
    rows = []
    for name, people, enrolled in (
        ("lfw", unseen_people(DATA), 200),
        ("london", everyone(DATA, "london"), 51),
    ):
        with TemporaryDirectory() as folder:
            rows.append([name, enrolled, *shares(try_commands(Path(folder), people, enrolled))])
    print_table(["Set", "Enrolled", *SHARES], rows)


def photos():
    sets = {name: unseen_people(DATA, name) for name in ("lfw", "london", "orl")}
    sets["london, all"] = everyone(DATA, "london")
    cases = [("lfw", size, 1, 5) for size in (20, 200, 700)]
    cases += [("london", 25, 1, 20), ("london, all", 51, 1, 20), ("london", 1, 1, 20)]
    cases += [("orl", 20, 1, 10), ("orl", 8, 5, 10)]
    rows = []
    for method, (features, config) in METHODS.items():
        for name, size, count, draws in cases:
            if method != "paper" or size in (8, 20):
                people = describe(features, sets[name])
                trials = try_photos(features, people, size, count, draws, config.recognition)
                rows.append([method, name, f"{size} x {count}", *shares(trials)])
    print_table(["Engine", "Set", "People x photos", *SHARES], rows)


def calibration():
    rows = []
    for method in ("neural", "classic"):
        features = METHODS[method][0]
        people = describe(features, unseen_people(DATA))
        for size, draws in ((20, 10), (200, 3), (700, 3)):
            bins = figures.calibration(try_photos(features, people, size, draws=draws))
            cells = {
                one["from"]: f"{one['probability']:.1%}: {one['right']:.1%} of {one['looks']}"
                for one in bins
            }
            rows.append([method, size, *(cells.get(low, "") for low in (0.5, 0.7, 0.9, 0.99))])
    print_table(["Engine", "Enrolled", "0.5 to 0.7", "0.7 to 0.9", "0.9 to 0.99", "Above"], rows)


def room_of(method, others):
    features, config = METHODS[method]
    people = describe(features, unseen_people(DATA))
    return video.Room(engine_for(features), config, first_photos(people, list(people)[:others]))


def sitters():
    rows = []
    for method, others, disturbances in (
        ("neural", 700, DISTURBANCES),
        ("classic", 150, DISTURBANCES[:3]),
    ):
        room = room_of(method, others)
        for name, played in video.play_sitters(
            room, everyone(DATA, "seated"), disturbances
        ).items():
            found = figures.by_sitting(played)
            soon = sum(one.named_after_s is not None and one.named_after_s <= 5 for one in played)
            named = f"{found['named']} of {found['enrolled']}"
            rows.append(
                [method, others, name, named, soon, found["misnamed"], percent(found["held"])]
            )
    print_table(["Engine", "Others", "Clips", "Named", "Within 5 s", "Misnamed", "Held"], rows)


def strangers():
    rows = []
    for method in ("neural", "classic"):
        room, seated = room_of(method, 700), everyone(DATA, "seated")
        found = figures.by_sitting(video.play_strangers(room, seated | everyone(DATA, "grid")))
        delays = video.play_swaps(room, seated)
        features = METHODS[method][0]
        laboratory = usable_vectors(features, unseen_people(DATA, "orl"))[:16]
        noticed = video.unnamed_swaps_noticed(features, laboratory)
        gone = [delay for delay in delays if delay is not None]
        rows.append(
            [
                method,
                f"{found['strangers_named']} of {found['strangers']}",
                f"{found['stranger_people']}, {found['stranger_minutes']:.1f}",
                f"{len(gone)} of {len(delays)}",
                f"{statistics.median(gone):.1f} s, {max(gone):.1f} s",
                f"{sum(noticed)} of {len(noticed)}",
            ]
        )
    heads = ["Stranger's clips named", "People, minutes", "Swaps noticed", "Median, longest"]
    print_table(["Engine", *heads, "Of an unnamed sitter"], rows)


def meetings():
    rows = []
    for method in ("neural", "classic"):
        features = METHODS[method][0]
        people = describe(features, unseen_people(DATA))
        for mode in ("off", "on", "confirmed"):
            with TemporaryDirectory() as folder:
                season = hold_meetings(Path(folder), features, people, 200, mode)
            learned = season.learned, ", ".join(map(" as ".join, season.impostors_learned))
            rows.append([method, mode, *shares(season.trials), *learned])
    print_table(["Engine", "Learning", *SHARES, "Samples learned", "Impostors learned"], rows)


def pictures():
    rows = []
    for method in ("neural", "classic"):
        engine = engine_for(METHODS[method][0])
        for model in (PrintModel("neural"), None):
            tools = LookTools(engine, print_model=model)
            prints = play_webcam(DATA, tools, DEFAULT, "print", 12)
            living = play_webcam(DATA, tools, DEFAULT, "live", 3) + play_seated(
                DATA, tools, DEFAULT, 3
            )
            screens = play_seated(DATA, tools, DEFAULT, 4, on_a_screen)
            delays = [one.named_after_s for one in living if one.named_after_s is not None]
            rows.append(
                [
                    f"{method}, {'with' if model else 'without'} MiniFASNetV2",
                    *(
                        f"{sum(bool(one.names) for one in shown)} of {len(shown)}"
                        for shown in (prints, screens)
                    ),
                    f"{len(delays)} of {len(living)}",
                    f"{statistics.median(delays):.1f} s, {max(delays):.1f} s",
                ]
            )
    print_table(
        ["", "Prints named", "Screens named", "People named in 3 s", "Median, longest"], rows
    )


def one_camera():
    rows = []
    for name in cameras.SETS:
        people = cameras.vectors_of(DATA, "sface", name)
        for count in (1, 2) if name != "london" else (1,):
            found = shares(cameras.single_photos("sface", people, count, 40))[:3]
            for at_seats in (False, True):
                named, tried, wrong, strangers = cameras.rooms("sface", people, count, 40, at_seats)
                found += [percent(named / tried), f"{wrong} of {strangers}"]
            rows.append([name, count, *found])
    heads = ["In a room: named", "strangers", "From the seats: named", "strangers"]
    print_table(["Set", "Photos", *SHARES[:3], *heads], rows)
    pairs = describe("sface", everyone(DATA, "congress"))
    pairs = {k: v[:2] for k, v in pairs.items() if len(v) > 1 and all(x is not None for x in v[:2])}
    room = describe("sface", everyone(DATA, "london"))
    for at_seats, origin in ((True, "the seats"), (False, "files")):
        named = cameras.old_portraits("sface", room, pairs, at_seats)
        print(f"\nOld portraits named, with the others from {origin}: {named} of {len(pairs)}")


def groups():
    rows = []
    for group, counts in sorted(demographics.by_group(DATA, "sface", 539, 12).items()):
        looks, named, misnamed, as_stranger, wrong = counts.T
        rows.append(
            [
                group,
                demographics.with_interval(named, looks),
                demographics.with_interval(misnamed, looks),
                demographics.with_interval(wrong, as_stranger, 2),
            ]
        )
    print_table(["Group", *SHARES[:3]], rows)
    print()
    found = demographics.masks(DATA, "sface", 20)
    print_table(["Face", *SHARES], [[kind, *shares(trials)] for kind, trials in found.items()])


def speed():
    rows, random = [], np.random.default_rng(0)
    for method in ("neural", "classic"):
        fingerprint = engine_for(METHODS[method][0]).fingerprint
        for size in (1000, 10_000):
            vectors = random.standard_normal((size, len(load_prior(fingerprint).mean)), np.float32)
            fit = partial(
                fit_classifier, fingerprint, DEFAULT.recognition, [*map(str, range(size))], vectors
            )
            jobs = ((fit, 5), (partial(fit().score, vectors[0]), 200))
            seconds = [statistics.median(repeat(job, number=1, repeat=n)) for job, n in jobs]
            rows.append([method, size, *(f"{1000 * one:.2f}" for one in seconds)])
    print_table(["Engine", "People", "Fitting (ms)", "Scoring a look (ms)"], rows)


PARTS = {
    part.__name__: part
    for part in (
        commands,
        photos,
        one_camera,
        groups,
        calibration,
        sitters,
        strangers,
        pictures,
        meetings,
        speed,
    )
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(PARTS):
        sys.exit(f"There is no part {unknown.pop()}. Choose from {', '.join(PARTS)}.")
    for name in sys.argv[1:] or PARTS:
        print(f"\n{name}\n")
        PARTS[name]()
