"""Composed scenes through the daemon's own code. `python -m benchmarks.scenes` plays hundreds."""

import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from seatwise.domain.picture import ArrayPicture
from tests.cutouts import cut_out, people
from tests.playback import Playback, judge
from tests.staging import NO_NAME, Figure, Scene, Spot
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


def play(data, engine, cast, writer):
    return judge(Playback(data, engine, cast, writer.scene).run())


HARD_FOR_CLASSIC = {
    "an undetected head covers a portrait's chin": ("a_portrait_hangs_on_the_wall", 6010),
    "a neighbour hides the wall": ("someone_leans_in_while_the_sitter_looks_down", 7016),
    "a far face is just under the top fifth": ("someone_stands_well_behind", 7019),
    "an undetected sitter leaves someone standing behind": ("someone_stands_well_behind", 10015),
    "a screen's first looks match better than the sitter's": ("a_screen_shows_the_speaker", 11005),
    "only the screen is recognised": ("a_screen_shows_the_speaker", 11013),
    "the wall matches a sitter who walked off": ("a_close_sitter_is_followed_by_a_far_one", 11016),
    "one look joins a newcomer to someone who leant in": (
        "someone_leans_over_a_sitter_who_has_not_looked_up_yet",
        13008,
    ),
    "an undetected newcomer follows a sitter": ("two_people_change_cameras", 13000),
}


@pytest.mark.parametrize("case", HARD_FOR_CLASSIC)
def test_classic_gives_no_wrong_name_when(data, classic, case):
    everyone = people(data)
    scene = compose(data, everyone, *HARD_FOR_CLASSIC[case])
    assert judge(Playback(data, classic, everyone, scene).run()).wrong_names == []


HARD_FOR_NEURAL = {
    "a bowed head is missed after a calm wait": ("the_camera_is_knocked", 12004),
    "the wall matches an outline after a restart": ("the_sitter_leaves_during_a_restart", 14007),
}


@pytest.mark.parametrize("case", HARD_FOR_NEURAL)
def test_neural_is_right_when(data, neural, case):
    scene = compose(data, everyone := people(data), *HARD_FOR_NEURAL[case])
    assert judge(Playback(data, neural, everyone, scene).run()).misses == []


@pytest.mark.parametrize("seed", range(6))
def test_someone_who_holds_very_still_is_not_taken_for_a_picture(data, neural, cast, seed):
    writer = Writer(data, random.Random(seed))
    writer.sit("seated/p02", Spot(0.5, 0.4, 0.2))
    assert play(data, neural, [*cast, "seated/p02"], writer).misses == []


@pytest.mark.parametrize("lifted_s", [5.5, 6, 6.5, 7])
def test_a_brochure_that_one_look_catches_half_way_up_keeps_the_name(data, neural, cast, lifted_s):
    writer, held = Writer(data, random.Random(0)), Spot(0.5, 0.38, 0.2)
    writer.sit(cast[0], held)
    path = [(lifted_s, replace(held, y=0.9)), (lifted_s + 1.5, held), (20, held)]
    writer.shot.figures.append(Figure(cut_out(data, cast[1]), path, printed=True, shake=0.05))
    writer.lasts(16)
    assert play(data, neural, cast, writer).misses == []


@pytest.mark.parametrize("replaced_s", [6, 6.7, 7.4])
def test_a_name_goes_in_time_although_the_next_sitter_shows_no_face(data, neural, cast, replaced_s):
    writer, spot = Writer(data, random.Random(0)), Spot(0.5, 0.45, 0.25)
    writer.sit(cast[0], spot, 0, replaced_s, slides=False)
    writer.add("seated/p05", spot, replaced_s, slides=False)
    writer.figure.poses.append((0, 99, "down"))
    writer.expect(1, replaced_s, NO_NAME)
    assert play(data, neural, cast, writer).wrong_names == []


def test_classic_finds_a_dark_face_before_a_bright_wall(data, classic, models):
    pictures = map(ArrayPicture, cut_out(data, "seated/p29").images)
    found = [bool(classic.detector.scan(picture, 60)) for picture in pictures]
    assert sum(found) >= 0.8 * len(found)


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
