import itertools

import pytest

from seatwise.config.recognition import WindowConfig
from seatwise.domain.evidence import Match
from seatwise.recognition.classifiers import load_likeness
from seatwise.recognition.face_history import NamingRules
from seatwise.recognition.scores import Scores
from seatwise.recognition.tracks import CameraTracks
from tests.looks import seen_face
from tests.population import FINGERPRINT, Population, fitted

STEP_S = 0.25
UNKNOWN = Scores({}, 1.0)


class Seat:
    """`a` and `b` are enrolled from other days. Looks come a quarter of a second apart."""

    def __init__(self, others=20, held=None, **window):
        self.world, self._clock = Population(), itertools.count(0, STEP_S)
        people = {name: self.world.person() for name in ("a", "b", "stranger")}
        self.today = {name: point + 0.8 * self.world.noise() for name, point in people.items()}
        enrolled = {name: [self.world.face(people[name], 0.8)] for name in "ab"}
        self.classifier = fitted(self.world.gallery(others) | enrolled)
        rules = NamingRules(load_likeness(FINGERPRINT), WindowConfig(**window), 0.9)
        self.tracks = CameraTracks(rules, picture_check=False)
        self.kept = [self.tracks.remember(held, None)] if held else []

    def show(self, name, count=1, quality=1.0, scores=None, point=None, track=1):
        """The evidence after each look. `scores` and `point` stand in for the true ones."""
        found = []
        for _ in range(count):
            vector = self.world.face(self.today[name] if point is None else point, 0.4)
            faces = [seen_face(track, vector, quality=quality)]
            by_track = {track: scores or self.classifier.score(vector)}
            found += self.tracks.update(faces, by_track, next(self._clock), self.kept)
        return found

    def names(self, *arguments, **options):
        return [verdict.person_id for verdict in self.show(*arguments, **options)]


def test_a_sitter_is_named_at_the_second_look_and_not_the_first():
    assert Seat().names("a", 3) == [None, "a", "a"]


def test_the_papers_window_names_nobody_before_ten_looks():
    assert Seat(min_looks=10, weighted=False).names("a", 10) == [None] * 9 + ["a"]


@pytest.mark.parametrize("enrolled", [0, 1, 2, 50, 1000])
def test_a_stranger_stays_unknown_for_ten_minutes(enrolled):
    seat = Seat()
    seat.classifier = fitted(seat.world.gallery(enrolled))
    verdicts = seat.show("stranger", round(600 / STEP_S))
    assert {(verdict.person_id, verdict.id) for verdict in verdicts} == {(None, verdicts[0].id)}
    assert verdicts[4].settled
    assert not verdicts[-1].wants_looks


@pytest.mark.parametrize("position", [0, 1, 5, 11])
@pytest.mark.parametrize("face", ["stranger", "a"])
def test_eleven_unknown_looks_and_one_strong_match_give_no_name(position, face):
    seat = Seat()
    names = seat.names("stranger", position)
    names += seat.names(face, scores=Scores({"a": 1.0}, 0.0, 30))
    names += seat.names("stranger", 11 - position)
    assert names == [None] * 12


def test_a_named_newcomer_ends_the_track_in_two_looks():
    seat = Seat()
    before = seat.show("a", 10)[-1]
    first, second = seat.show("b", 2)
    assert (first.id, first.person_id, first.match) == (before.id, "a", Match.DIFFERENT)
    assert second.person_id == "b" and second.id != before.id


def test_a_face_that_only_changes_its_name_is_no_new_face():
    seat = Seat()
    before = seat.show("a", 10)[-1]
    after = seat.show("a", 10, scores=Scores({"lookalike": 1.0}, 0.0))[-1]
    assert (after.person_id, after.id) == ("lookalike", before.id)


def test_a_stranger_takes_the_name_away_within_a_second_and_a_quarter():
    seat = Seat()
    seat.show("a", 10)
    *before, last = seat.show("stranger", 5)
    assert {verdict.match for verdict in before} == {Match.DIFFERENT}
    assert last.person_id is None and last.id != before[0].id


@pytest.mark.parametrize("name", ["a", "stranger"])
@pytest.mark.parametrize("track", [1, 2], ids=["in its place", "somewhere else"])
def test_a_face_that_comes_back_is_joined_to_its_earlier_track(name, track):
    seat = Seat()
    before = seat.show(name, 6)[-1]
    seat.show("b", 6)
    (after,) = seat.show(name, track=track)
    assert (after.id, after.person_id) == (before.id, before.person_id)


def test_two_faces_in_view_are_never_one():
    seat = Seat()
    seat.show("a", 3)
    faces = [seen_face(track, seat.world.face(seat.today["a"], 0.4)) for track in (2, 1)]
    scores = {face.track: seat.classifier.score(face.vector) for face in faces}
    assert len({face.id for face in seat.tracks.update(faces, scores, 1, ())}) == 2


def test_a_screen_that_cuts_to_the_sitter_does_not_take_their_history():
    seat = Seat()
    for step, on_screen in enumerate(["b"] * 4 + ["stranger"] * 8):
        shown = enumerate((on_screen, "stranger"), 1)
        faces = [seen_face(track, seat.world.face(seat.today[name], 0.4)) for track, name in shown]
        scores = {face.track: seat.classifier.score(face.vector) for face in faces}
        screen, sitter = seat.tracks.update(faces, scores, step * STEP_S, seat.kept)
        seat.kept = seat.kept or [sitter.id]
        assert [sitter.id] == seat.kept != [screen.id]


def test_a_passing_crowd_is_forgotten_and_the_sitter_is_not():
    seat = Seat()
    seat.kept = [seat.show("a", 3)[-1].id]
    for track in range(2, 300):
        seat.show("stranger", point=seat.world.person(), track=track)
    assert len(seat.tracks._faces) < 12 and len(seat.tracks._tracks) < 12
    assert [seat.show("a", track=300)[0].id] == seat.kept


def test_someone_who_leans_in_for_a_moment_changes_nothing():
    seat = Seat()
    seat.show("a", 10)
    for _ in range(5):
        assert seat.names("stranger", 3) + seat.names("a") == ["a"] * 4


def test_a_face_too_hidden_to_name_keeps_its_name_for_a_minute():
    seat = Seat()
    seat.show("a", 2)
    hidden = 0.45 * seat.today["a"] + 1.2 * seat.world.noise()
    verdicts = seat.show("a", 240, quality=0.75, scores=UNKNOWN, point=hidden)
    assert {verdict.person_id for verdict in verdicts} == {"a"}


def test_a_poor_look_at_a_stranger_does_not_pass_for_the_sitter():
    seat = Seat()
    seat.show("a", 10)
    verdicts = seat.show("stranger", 12, quality=0.4)
    assert verdicts[0].match is not Match.SAME
    assert verdicts[-1].person_id is None


def test_very_poor_looks_are_no_evidence():
    seat = Seat()
    seat.show("a", 2)
    verdicts = seat.show("b", 20, quality=0.05)
    assert {(one.person_id, one.match) for one in verdicts} == {("a", Match.UNJUDGED)}


def test_a_name_won_by_two_lucky_looks_goes_again():
    seat = Seat()
    assert seat.names("stranger", 2, scores=Scores({"a": 0.93}, 0.07))[-1] == "a"
    assert seat.names("stranger", 3, scores=Scores({"a": 0.2}, 0.8))[-1] is None


def test_a_name_goes_when_a_double_is_enrolled():
    seat = Seat()
    seat.show("a", 10)
    assert seat.names("a", 10, scores=Scores({"a": 0.5, "double": 0.5}, 0.0))[-1] is None


def test_a_name_from_before_a_restart_needs_its_own_face():
    for name, is_held in (("a", True), ("stranger", False)):
        seat = Seat(held="a")
        (verdict,) = seat.show(name)
        assert (verdict.person_id == "a", verdict.id in seat.kept) == (is_held, is_held)


def test_a_stranger_who_gets_enrolled_is_named_in_two_looks():
    seat = Seat()
    seat.show("stranger", 20)
    seat.classifier = fitted({"new": [seat.world.face(seat.today["stranger"], 0.4)]})
    unnamed = seat.tracks.unnamed().items()
    assert seat.tracks.reconsider({key: seat.classifier.score(vector) for key, vector in unnamed})
    assert seat.names("stranger", 2) == [None, "new"]


def test_a_face_that_lost_its_name_to_poor_looks_is_the_same_face_when_it_is_named_again():
    seat = Seat()
    first = seat.show("a", 2, scores=Scores({"a": 0.95}, 0.05, 3))[-1]
    assert seat.names("a", 6, scores=UNKNOWN)[-1] is None
    turned = seat.show("a", 3, point=seat.today["stranger"], scores=Scores({"a": 1.0}, 0.0, 30))
    assert (first.person_id, {one.id for one in turned}) == ("a", {first.id})
