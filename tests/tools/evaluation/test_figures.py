import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from seatwise.recognition.scores import Scores
from seatwise.tools.evaluation import figures
from seatwise.tools.evaluation.trials import NO_FACE, Played, Trial


def trial(person, named, enrolled=True, probability=0.95):
    return Trial(
        person, enrolled, Scores({named: probability}, 1 - probability) if named else NO_FACE
    )


def test_each_look_is_named_misnamed_or_missed():
    trials = [trial("a", "a"), trial("a", "b"), trial("b", None), trial("b", "b", probability=0.8)]
    found = figures.shares([*trials, trial("c", "a", False), trial("c", None, False)], 0.9)
    assert (found["named"], found["misnamed"], found["strangers_named"]) == (0.25, 0.25, 0.5)


@given(
    st.lists(
        st.tuples(st.sampled_from("abc"), st.sampled_from(["a", "b", "c", None]), st.booleans())
    )
)
def test_f1_agrees_with_scikit_learn(rows):
    rows = [("a", "a", True), *rows]
    truth = [person if enrolled else "-" for person, _, enrolled in rows]
    answers = [named or "-" for _, named, _ in rows]
    expected = f1_score(truth, answers, labels=sorted(set(truth) - {"-"}), average="macro")
    cells = figures.confusion([trial(*row) for row in rows], 0.9)
    assert figures.classification(cells)["f1"] == pytest.approx(expected)


def test_calibration_weighs_strangers_as_a_third_however_many_there_are():
    (found,) = figures.calibration([trial("a", "a"), *[trial("c", "a", False)] * 50])
    assert (found["probability"], found["right"]) == pytest.approx((0.95, 2 / 3))


def test_time_held_counts_from_the_first_name():
    sittings = [Played("a", True, 12, 2, 9, ()), Played("b", True, 30, None, 0, ("a",))]
    found = figures.by_sitting([*sittings, Played("c", False, 90, None, 0, ())])
    assert (found["named"], found["misnamed"], found["held"]) == (1, 1, 0.9)
    assert (found["strangers_named"], found["stranger_minutes"]) == (0, 1.5)
