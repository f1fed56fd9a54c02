import pytest
from hypothesis import given
from hypothesis import strategies as st

from seatwise.domain.evidence import Life
from seatwise.recognition.life import LifeCheck
from tests.looks import seen_face


class Watched:
    def __init__(self):
        self.check, self.time_s = LifeCheck(True, 0), 0.0

    def see(self, looks, step_s=0.25, **signs):
        for _ in range(looks):
            self.time_s += step_s
            self.check.add(seen_face(1, None, **signs), self.time_s)
        return self.check.life


def test_a_face_that_stays_flat_is_a_picture_until_it_moves_twice():
    face = Watched()
    assert [face.see(10, moved=False), face.see(4, moved=False)] == [Life.UNPROVEN, Life.PICTURE]
    assert face.see(4, moved=True) is Life.PICTURE, "a second of change may be a passer-by"
    assert [face.see(4, moved=False), face.see(1, moved=True)] == [Life.PICTURE, Life.ALIVE]


def test_a_print_that_is_bent_fails_the_model():
    assert Watched().see(20, moved=True, realness=0.001) is Life.PICTURE


def test_a_picture_that_passes_the_model_must_still_move():
    assert Watched().see(20, moved=False, realness=1.0) is Life.PICTURE


def test_life_is_checked_again_and_lapses_without_movement():
    face = Watched()
    assert face.see(1, moved=True) is Life.ALIVE and not face.check.wants_check(face.time_s)
    assert face.see(16, step_s=2, moved=False) is Life.ALIVE and face.check.wants_check(face.time_s)
    assert face.see(10, step_s=2, moved=False) is Life.PICTURE


@pytest.mark.parametrize("signs", [{"moved": False}, {"moved": True, "realness": 0.001}])
def test_after_a_gap_a_persons_own_photo_does_not_inherit_their_life(signs):
    face = Watched()
    face.see(8, moved=True, realness=1.0)
    face.see(1, interrupted=True, realness=signs.get("realness"))
    assert face.see(13, **signs) is Life.PICTURE


SIGNS = st.fixed_dictionaries(
    {
        "moved": st.none() | st.booleans(),
        "realness": st.none() | st.floats(0, 1),
        "interrupted": st.booleans(),
    }
)


@given(st.lists(SIGNS, max_size=40))
def test_whatever_came_before_a_plainly_living_face_is_soon_alive(history):
    face = Watched()
    for signs in history:
        face.see(1, **signs)
    assert face.see(8, moved=True, realness=1.0) is Life.ALIVE


def test_a_print_that_keeps_jumping_is_still_found_out():
    face = Watched()
    face.see(8, moved=True, realness=1.0)
    for _ in range(3):
        face.see(1, interrupted=True, realness=1e-6)
        face.see(6, moved=True, realness=1e-6)
    assert face.check.life is Life.PICTURE
