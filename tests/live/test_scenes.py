"""Composed scenes through the daemon's own code. `python -m benchmarks.scenes` plays hundreds."""

import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.cutouts import people
from tests.playback import Playback, judge
from tests.staging import Scene
from tests.stories import STORIES, Writer, compose


@pytest.fixture(scope="module")
def cast(data):
    return people(data)[::4]


@pytest.mark.parametrize("kind", STORIES)
def test_each_kind_of_scene_has_its_right_result(data, neural, cast, kind):
    for seed in range(2):
        outcome = judge(Playback(data, neural, cast, compose(data, cast, kind, seed)).run())
        assert outcome.wrong_names == outcome.misses == []


def test_classic_gives_no_wrong_name_and_names_most_sitters(data, classic, models, cast):
    scenes = (compose(data, cast, kind, 0) for kind in STORIES)
    outcomes = [judge(Playback(data, classic, cast, scene).run()) for scene in scenes]
    assert [line for outcome in outcomes for line in outcome.wrong_names] == []
    assert sum(one.named_in_time for one in outcomes) >= 0.7 * sum(one.sitters for one in outcomes)


def test_the_judge_sees_a_wrong_name_and_a_late_one(data, neural, cast):
    scene = compose(data, cast, "a_print_stands_on_the_desk", 0)
    outcome = judge(Playback(data, neural, cast, scene, recognition={"picture_check": False}).run())
    assert outcome.wrong_names and outcome.misses


ONE_SEAT = [
    kind for kind in STORIES if not any(word in kind for word in ("screen", "next", "cameras"))
]
HAPPENINGS = st.lists(
    st.tuples(
        st.sampled_from(ONE_SEAT),
        st.integers(0, 99),
        st.floats(2, 16),
        st.sampled_from([None, "restart", "reboot", "lost", "black", "frozen"]),
    ),
    min_size=1,
    max_size=3,
)


@settings(max_examples=12)
@given(HAPPENINGS, st.integers(0, 9999).map(random.Random), st.booleans())
def test_after_anything_a_plain_sitter_is_named_and_an_empty_chair_is_freed(
    data, neural, cast, happenings, chance, sitter_first
):
    """Scenes are cut short, and follow each other with restarts and camera faults between."""
    playback = Playback(data, neural, cast, Writer(data, chance).scene)
    for kind, seed, seconds, fault in happenings:
        playback.cut_to(scene := compose(data, cast, kind, seed), seconds)
        if fault in ("restart", "reboot"):
            playback.restart(with_face_memory=fault == "restart")
        elif fault:
            scene.shots[0].dark = [(0, 99, fault)]
            playback.cut_to(scene, 35 if fault == "frozen" else 5)

    plain, person = Writer(data, chance), chance.choice(cast)
    empty = Scene([replace(plain.shot, figures=[])])
    plain.add(person, plain.seat_spot(0.1))
    for scene, seconds, shown in [(plain.scene, 10, person), (empty, 60, "empty")][
        :: 1 if sitter_first else -1
    ]:
        playback.cut_to(scene, seconds)
        assert playback.shown() == shown
