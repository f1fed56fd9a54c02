"""Fails when accuracy drops. Each floor is a little under what this subset measures."""

from functools import cache

import pytest

from benchmarks.accuracy import one_camera, video
from benchmarks.accuracy.disturbances import blurred, dim, hand_on_mouth
from benchmarks.accuracy.meetings import hold_meetings
from benchmarks.accuracy.photos import first_photos, try_photos
from benchmarks.paper import scaling
from benchmarks.paper.methods import Labelled, att_faces
from benchmarks.trainer import episode
from models.faces import describe, engine_for
from models.split import everyone, unseen_people
from seatwise.config.file import Config
from seatwise.config.recognition import RecognitionConfig
from seatwise.tools.evaluation import figures

pytestmark = pytest.mark.usefixtures("models")

SITTERS = ("p26", "p27", "p32", "p36", "p43", "p47")


@cache
def described(features, data, collection):
    people = everyone(data, collection)
    if collection == "lfw":
        people = dict(list(unseen_people(data).items())[:400])
    return describe(features, people)


def shares(trials):
    return figures.shares(trials, RecognitionConfig().threshold)


def test_neural_names_people_across_days_and_learning_names_more(data, tmp_path):
    people = described("sface", data, "lfw")
    trials = try_photos("sface", people, 100, draws=3)
    found = shares(trials)
    assert found["named"] >= 0.93
    assert found["misnamed"] <= 0.003
    assert found["strangers_named"] <= 0.002
    for one in figures.calibration(trials):
        assert one["from"] < 0.9 or one["right"] >= one["probability"] - 0.01

    off, on, confirmed = (
        hold_meetings(tmp_path / mode, "sface", people, 70, mode)
        for mode in ("off", "on", "confirmed")
    )
    assert on.learned > confirmed.learned / 2
    assert shares(on.trials)["named"] >= shares(off.trials)["named"]
    assert shares(confirmed.trials)["named"] > shares(off.trials)["named"]
    assert not on.impostors_learned | confirmed.impostors_learned


@pytest.mark.parametrize(
    ("features", "collection", "enrolled", "photos", "named", "strangers"),
    [
        ("sface", "london", 51, 1, 0.97, 0.02),
        ("hog", "london", 51, 1, 0.84, 0.01),
        ("hog", "orl", 8, 5, 0.88, 0.01),
    ],
)
def test_one_studio_has_its_people_named_and_few_strangers(
    data, features, collection, enrolled, photos, named, strangers
):
    people = described(features, data, collection)
    found = shares(try_photos(features, people, enrolled, photos, draws=10))
    assert found["named"] >= named
    assert found["misnamed"] == 0
    assert found["strangers_named"] <= strangers


@pytest.mark.parametrize(
    ("features", "disturbances", "held"),
    [("sface", (blurred, dim, hand_on_mouth), 0.99), ("hog", (), 0.9)],
)
def test_sitters_hold_their_names_and_strangers_get_none(data, features, disturbances, held):
    others = described(features, data, "london")
    room = video.Room(engine_for(features), Config(), first_photos(others, list(others)))
    seated = everyone(data, "seated")
    people = {name: seated[f"seated/{name}"][:1] for name in SITTERS}
    for played in video.play_sitters(room, people, disturbances).values():
        found = figures.by_sitting(played)
        assert (found["named"], found["misnamed"]) == (len(people), 0)
        assert found["held"] >= held
    assert figures.by_sitting(video.play_strangers(room, people))["strangers_named"] == 0


def test_the_papers_classifier_still_reaches_its_accuracy(data):
    accuracy = scaling.cross_validate(Labelled.of(att_faces()[:20]), scaling.fisherface)
    assert accuracy >= 0.97


@pytest.mark.parametrize("collection", ["london", "grid", "webcam"])
def test_a_gallery_from_one_camera_names_no_stranger_in_a_room(data, collection):
    people = one_camera.vectors_of(data, "sface", collection)
    found = shares(one_camera.single_photos("sface", people, 1, draws=20))
    assert found["named"] >= 0.97 and found["strangers_named"] <= 0.02
    for at_seats in (False, True):
        named, tried, wrong, _ = one_camera.rooms("sface", people, 1, 12, at_seats)
        assert named >= 0.97 * tried and wrong == 0


def test_an_old_portrait_still_serves_in_a_room_that_was_enrolled_from_the_seats(data):
    pairs = {k: v[:2] for k, v in described("sface", data, "lfw").items() if len(v) > 1}
    pairs = {label: own for label, own in pairs.items() if all(v is not None for v in own)}
    named = one_camera.old_portraits("sface", described("sface", data, "london"), pairs)
    assert named >= 0.92 * len(pairs)


@pytest.mark.slow
def test_a_speaker_with_three_lines_is_named_or_offered_first(data):
    _, cues, _ = episode.tracked("neural")
    for name in ("HOUSE", "WILSON", "CHASE"):
        lines = [cue for cue in cues if cue.speaker == name]
        assert episode.cut_down(name, lines[:3], "gone") in ("Named", "Offered first")
