import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from seatwise.recognition.classifiers import load_likeness
from seatwise.recognition.plda import Gaussians, Prior, summarise
from tests.population import FINGERPRINT, Population, fitted

every_kind = pytest.mark.parametrize(
    "settings",
    [
        {"classifier": classifier, "train_on": train_on}
        for classifier in ("plda", "qda")
        for train_on in ("background", "attendees")
    ],
    ids=lambda settings: "-".join(settings.values()),
)


@pytest.fixture
def world():
    return Population()


@every_kind
@pytest.mark.parametrize("others", [0, 1])
def test_one_photo_names_its_person_and_no_stranger(world, settings, others):
    person = world.person()
    classifier = fitted(world.gallery(others) | {"a": [world.face(person)]}, **settings)
    assert classifier.score(world.face(person, 0.6)).decide(0.9) == "a"
    assert not any(classifier.score(world.face(world.person())).decide(0.9) for _ in range(50))


@every_kind
def test_with_nobody_enrolled_everyone_is_a_stranger(world, settings):
    scores = fitted({}, **settings).score(world.face(world.person()))
    assert (scores.people, scores.stranger, scores.decide(0.9)) == ({}, 1, None)


@every_kind
@given(counts=st.lists(st.integers(1, 4), min_size=1, max_size=7), scale=st.sampled_from([0, 1, 9]))
def test_probabilities_are_finite_and_add_up_to_at_most_one(settings, counts, scale):
    world = Population(sum(counts))
    people = {str(number): world.person() for number in range(len(counts))}
    samples = {k: [world.face(people[k]) for _ in range(counts[int(k)])] for k in people}
    scores = fitted(samples, **settings).score(world.face(people["0"]) * scale)
    shares = [*scores.people.values(), scores.stranger]
    assert all(0 <= share <= 1 for share in shares)
    assert sum(shares) <= 1.0001
    assert len(counts) > 4 or sum(shares) == pytest.approx(1, abs=1e-4)


def test_the_log_ratio_is_that_of_the_two_covariance_model():
    between = np.array([3.0, 0.5, 1.2], np.float32)
    prior = Prior(np.zeros(3, np.float32), np.eye(3, dtype=np.float32), between)
    sample, probe = prior.project(np.array([[1, -2, 0.5], [0.3, -1, 2]], np.float32))
    trust = between / (between + 1)
    expected = norm.logpdf(probe, trust * sample, np.sqrt(1 + trust)).sum()
    expected -= norm.logpdf(probe, 0, np.sqrt(1 + between)).sum()
    ratios = Gaussians(prior, ["a"], sample[None]).log_ratios(probe)
    assert ratios == pytest.approx([expected], abs=1e-4)


def test_samples_of_one_sitting_count_as_about_one_and_those_of_many_days_as_many(world):
    person = world.person()
    day = person + world.noise()
    faces = [world.face(day, 0.3) for _ in range(20)] + [world.face(person) for _ in range(20)]
    people = summarise(["sitting"] * 20 + ["days"] * 20, world.prior.project(np.array(faces)))
    assert people.doubt[0] > 0.85
    assert people.doubt[1] < 0.2


@pytest.mark.parametrize("classifier", ["plda", "qda"])
def test_copies_of_a_photo_add_no_certainty(world, classifier):
    person = world.person()
    photo, probe = world.face(person), world.face(person)
    once, often = (fitted({"a": [photo] * n}, classifier=classifier).score(probe) for n in (1, 30))
    assert often.strength == pytest.approx(once.strength, abs=0.05)


def test_qda_excuses_the_variation_that_a_person_has_shown(world):
    person, habit = world.person(), 4.0 * (np.arange(128) < 8)
    samples = {"a": [world.face(person + habit * world.noise()) for _ in range(30)]}
    probe = world.face(person + 1.5 * habit)
    plda, qda = (fitted(samples, classifier=kind).score(probe) for kind in ("plda", "qda"))
    assert qda.strength > plda.strength + 5


def test_one_face_under_two_names_gets_neither(world):
    person = world.person()
    twins = {name: [world.face(person)] for name in "ab"}
    classifier = fitted(world.gallery(30) | twins)
    assert not any(classifier.score(world.face(person)).decide(0.9) for _ in range(30))


def test_a_relative_who_can_be_told_apart_does_not_block_a_name(world):
    day = world.person() + world.noise()
    relative = world.face(0.4 * day, 1.2)
    assert fitted({"b": [relative]}).score(world.face(day, 0.3)).decide(0.9) == "b"
    both = fitted({"a": [world.face(day, 0.3)], "b": [relative]})
    assert both.score(world.face(day, 0.3)).decide(0.9) == "a"


@pytest.mark.parametrize("others", [1, 20, 300])
def test_enrolling_somebody_leaves_other_peoples_probabilities_alone(world, others):
    person = world.person()
    samples = world.gallery(others) | {"a": [world.face(person)]}
    probe = world.face(person)
    before = fitted(samples).score(probe)
    after = fitted(samples | {"new": [world.face(world.person())]}).score(probe)
    assert after.of("a") == pytest.approx(before.of("a"), abs=0.005)


def test_a_camera_that_makes_everyone_alike_gets_no_stranger_named(world):
    camera = 1.3 * world.noise()
    samples = {str(number): [world.face(world.person() + camera)] for number in range(30)}
    strangers = [world.face(world.person() + camera) for _ in range(100)]
    alone, together = fitted({"0": samples["0"]}), fitted(samples)
    assert any(alone.score(face).decide(0.9) for face in strangers)
    assert not any(together.score(face).decide(0.9) for face in strangers)


def test_likeness_tells_one_person_from_another_and_knows_nothing_without_samples(world):
    likeness, person = load_likeness(FINGERPRINT), world.person()
    samples = np.array([world.face(person) for _ in range(3)])
    assert likeness.same_person(world.face(person), samples) > 5
    assert likeness.same_person(world.face(world.person()), samples) < -5
    assert likeness.same_person(world.face(person), samples[:0]) == 0


def test_recognition_starts_without_scipy_and_scikit_learn():
    code = (
        "import sys, seatwise.recognition.classifiers; print({'scipy', 'sklearn'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
