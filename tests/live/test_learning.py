from datetime import UTC, datetime

import numpy as np
import pytest

from seatwise.config.file import Config
from seatwise.domain.seats import Moment
from seatwise.live.learning import MAX_SAMPLES, SampleCollector
from seatwise.live.seating import Seating, score_faces
from tests.looks import observation, seen_face
from tests.population import FINGERPRINT, Population, fitted


class Meeting:
    """One seat. A crop is the name of whoever it shows."""

    def __init__(self, check=False):
        self.world, self._seconds = Population(), 0.0
        self._people = {name: self.world.person() for name in ("a", "b", "stranger")}
        self._classifier = fitted({one: [self.world.face(self._people[one], 0.6)] for one in "ab"})
        config = Config.model_validate(
            {"seats": [{"id": 1, "source": "clip.mp4"}], "recognition": {"picture_check": check}}
        )
        self._seating = Seating(config, FINGERPRINT, self._now())
        self.room = self._seating.room
        self._harvest = SampleCollector()

    def show(self, name, looks=8, **fields):
        for _ in range(looks):
            vectors = [self.world.face(self._people[name], 0.6)] if name else []
            faces = [seen_face(1, one, crop=name.encode(), **fields) for one in vectors]
            seen = observation(1, faces=faces, fingerprint=FINGERPRINT)
            scores = score_faces(seen, self._classifier)
            (look,) = self._seating.observe(seen, scores, self._now())
            self.settle()
            if look.face:
                self._harvest.add(self.room.seats[1], look, scores[1])

    def blend(self, name, share):
        """Show a face that is this far on the way from the stranger's to another's."""
        other = self._people.setdefault("far", self.world.person())
        turn = share * np.pi / 2
        self._people[name] = np.cos(turn) * self._people["stranger"] + np.sin(turn) * other
        self.show(name)

    def settle(self):
        for _ in self.room.settle(self._now())[0]:
            self._harvest.seat_changed(self.room.seats[1])

    def assign(self, name):
        self._seating.assign(1, name, "operator", self._now())
        self.settle()

    def reject(self, name):
        self._seating.reject(1, name, self._now())

    def end(self):
        """Each is: as whom, who it is, and whether an operator vouched."""
        self.taken = self._harvest.take()
        return {
            (person, one.sample.crop.decode(), one.vouched)
            for person, candidates in self.taken.items()
            for one in candidates
        }

    def _now(self):
        self._seconds += 0.2
        return Moment(self._seconds, datetime.now(UTC))


@pytest.fixture
def meeting():
    return Meeting()


def test_each_sitter_gives_only_their_own_samples_and_a_stranger_none(meeting):
    for name in ("a", "stranger", "b", "a"):
        meeting.show(name)
    assert meeting.end() == {("a", "a", False), ("b", "b", False)}
    assert meeting.end() == set()


def test_poor_looks_are_not_kept(meeting):
    meeting.show("a", quality=0.5)
    assert meeting.end() == set()


def test_a_long_sitting_keeps_a_bounded_number(meeting):
    meeting.show("a", 200)
    meeting.end()
    assert 0 < len(meeting.taken["a"]) < MAX_SAMPLES


def test_an_operator_vouches_for_the_sitter_and_not_for_the_next_one(meeting):
    meeting.show("stranger")
    meeting.assign("a")
    meeting.show("stranger")
    meeting.show("b")
    assert meeting.end() == {("a", "stranger", True), ("b", "b", False)}


def test_a_face_that_takes_over_unnoticed_is_not_covered_by_the_operators_word(meeting):
    meeting.show("stranger")
    meeting.assign("a")
    meeting.show("stranger")
    sitter = meeting.room.seats[1].sitter
    for step in range(1, 11):  # so gradually that each look passes for the one before
        meeting.blend("creeping" if step < 10 else "other", step / 10)
    assert meeting.room.seats[1].sitter is sitter
    assert ("a", "other", True) not in meeting.end()


def test_an_operator_who_names_an_empty_seat_vouches_for_nobody(meeting):
    meeting.show(None)
    meeting.assign("a")
    meeting.show("stranger")
    assert meeting.end() == set()


def test_a_correction_that_is_taken_back_teaches_nothing(meeting):
    meeting.show("stranger")
    meeting.assign("a")
    meeting.show("stranger")
    meeting.room.clear(1)
    meeting.settle()
    assert meeting.end() == set()


def test_a_name_that_an_operator_bars_loses_its_samples(meeting):
    meeting.show("a")
    meeting.reject("a")
    meeting.settle()
    meeting.show(None, 30)
    assert meeting.end() == set()


@pytest.mark.parametrize(("moved", "learnt"), [(False, set()), (True, {("a", "a", False)})])
def test_nothing_is_learnt_from_a_picture(moved, learnt):
    meeting = Meeting(check=True)
    meeting.show("a", 30, moved=moved)
    assert meeting.end() == learnt
