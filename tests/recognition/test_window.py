import pytest
from hypothesis import given
from hypothesis import strategies as st

from seatwise.recognition.scores import Scores, Window

looks = st.tuples(st.sampled_from("abc"), st.floats(0, 1), st.floats(0.1, 1))


@given(st.lists(looks, min_size=1, max_size=25), st.integers(1, 10))
def test_the_average_is_the_weighted_mean_of_the_latest_looks(seen, size):
    window = Window(size)
    for name, probability, weight in seen:
        window.add(Scores({name: probability}, 1 - probability), weight)
    average, latest = window.average(), seen[-size:]
    for person in "abc":
        weighted = sum(p * weight for name, p, weight in latest if name == person)
        assert average.of(person) == pytest.approx(weighted / sum(w for _, _, w in latest))
    assert sum(average.people.values()) + average.stranger == pytest.approx(1)


def test_a_near_miss_does_not_become_a_certainty_by_repetition():
    window = Window(10)
    for _ in range(100):
        window.add(Scores({"a": 0.85}, 0.15), 1)
    assert window.average().decide(0.9) is None


def test_an_empty_window_says_stranger():
    assert Window(10).average().stranger == 1
