"""On made-up tracks, whose faces are drawn from the prior and whose mouths follow a script."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from seatwise.recognition.plda import load_prior
from seatwise.trainer.naming.footage import NAMED, Footage
from seatwise.trainer.naming.frame_model import sample_links
from seatwise.trainer.naming.models import check_timing, name_tracks
from seatwise.trainer.naming.speakers import Mouths, SpeakingTimes
from seatwise.trainer.naming.timing import Timing
from seatwise.trainer.naming.track_model import exclusive_choice
from seatwise.trainer.speech.cues import Cue
from seatwise.trainer.tracking.tracks import VideoTrack

NAMES = ["A", "B", "C", "D"]
MEAN = load_prior("sface-1").mean


class Show:
    def __init__(self):
        self.random = np.random.default_rng(0)
        self.faces = {who: self.random.normal(size=128) for who in [*NAMES, "guest"]}
        self.tracks, self.cues, self.truth, self.now_s = [], [], [], 0.0

    def shot(self, speaker, shown, moving=None, length_s=4.0, samples=5):
        times_s = self.now_s + np.arange(0, length_s, 0.08)
        self.cues.append(Cue(self.now_s, self.now_s + length_s, speaker))
        self.now_s += length_s
        for place, who in enumerate(shown):
            talks = who in (moving or [speaker])
            motion = np.where(talks & (np.arange(len(times_s)) % 8 < 5), 1.1, 0.3)
            vectors = self.faces[who] + 0.5 * self.random.normal(size=(samples, 128))
            vectors = MEAN + vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
            boxes, ones = np.tile([200 * place, 0, 90, 90], (len(times_s), 1)), np.ones(samples)
            self.tracks.append(
                VideoTrack(times_s, boxes, times_s, motion, ones, vectors, *[ones] * 3)
            )
            self.truth.append(who if who in NAMES else None)

    @property
    def footage(self):
        return Footage.gather([(self.tracks, SpeakingTimes(self.cues, NAMES))])

    def names(self, engine="neural", model=None):
        beliefs = name_tracks(self.footage, engine, model)
        pairs = zip(beliefs.names, beliefs.probabilities, strict=True)
        return [NAMES[name] if probability >= NAMED else None for name, probability in pairs]


@pytest.fixture
def show():
    return Show()


@pytest.mark.parametrize("model", ["tracks", "frames"])
def test_a_rare_speaker_keeps_their_name_beside_a_constant_one(show, model):
    for turn in range(40):
        show.shot("A", ["A", "B"] if turn % 2 else ["B"] if turn % 4 else ["A"])
    show.shot("B", ["B"])
    assert show.names(model=model) == show.truth


def test_a_guest_whose_mouth_moves_during_a_named_line_stays_unnamed(show):
    for _ in range(4):
        show.shot("A", ["A"])
        show.shot(None, ["guest"], moving=["guest"])
    show.shot("A", ["guest"], moving=["guest"])
    assert show.names() == show.truth


def test_a_listener_does_not_get_the_name_of_a_speaker_who_is_never_shown(show):
    for _ in range(10):
        show.shot("A", ["A"])
        show.shot("B", ["guest"])
    assert show.names() == show.truth


def test_someone_who_chews_all_the_time_gets_no_name(show):
    for speaker in "ABC" * 10:
        show.shot(speaker, ["A", "B", "guest"], moving=[speaker, "guest"])
    assert show.names() == show.truth


def test_two_faces_that_fit_a_name_equally_well_both_stay_unnamed(show):
    show.shot("A", ["A", "guest"], moving=["A", "guest"], length_s=20)
    assert show.names() == [None, None]


def test_the_track_model_also_learns_faces_without_a_prior(show):
    for speaker in "ABCD" * 6:
        show.shot(speaker, [speaker, "A" if speaker != "A" else "B"])
    assert show.names("classic", "tracks") == show.truth


def lively(show):
    for speaker in show.random.choice(NAMES, 80):
        show.shot(str(speaker), [speaker], length_s=show.random.uniform(2, 5))


@pytest.mark.parametrize("timing", [Timing(), Timing(1, 21.5), Timing(25 / 23.976, -4)])
def test_cues_that_are_out_of_step_are_put_right(show, timing):
    lively(show)
    cues = Timing(1 / timing.rate, -timing.shift_s / timing.rate).apply(show.cues)
    assert check_timing(show.tracks, SpeakingTimes(cues, NAMES), "neural") == timing


def test_the_cues_of_another_recording_are_noticed(show):
    lively(show)
    lively(other := Show())
    reversed_cues = [
        Cue(show.now_s - c.end_s, show.now_s - c.start_s, c.speaker) for c in other.cues
    ]
    assert check_timing(show.tracks, SpeakingTimes(reversed_cues, NAMES), "neural") is None


def test_a_microphone_left_on_yields_the_floor_to_a_later_one():
    cues = [Cue(0, 100, "A"), Cue(10, 20, "B"), Cue(30, 40, "C"), Cue(30, 40, "D")]
    assert SpeakingTimes(cues, NAMES).at(np.array([-1, 5, 15, 25, 35, 101])).tolist() == [
        -1,
        0,
        1,
        0,
        -1,
        -1,
    ]


@pytest.mark.parametrize(
    ("pattern", "speaks"),
    [([1, 1, 1, 0], True), ([1, 0, 0, 0], False), ([2, 0, 0, 0], True), ([2] + [0] * 9, False)],
    ids=["runs", "flicker", "repeated frames", "lone jumps"],
)
def test_only_motion_that_lasts_is_speech(pattern, speaks):
    mouths = Mouths([(np.arange(60) * 0.08, np.resize(pattern, 60).astype(float), 1.0)])
    assert mouths.speech(SpeakingTimes([Cue(0, 9, "A")], NAMES)).weak_labels() == [
        0 if speaks else -1
    ]


def test_links_are_true_and_linear_in_the_length_of_tracks(show):
    show.shot("A", ["A", "B"], samples=90)
    show.shot("A", ["A"], samples=10)
    same, different = sample_links(footage := show.footage)
    assert (len(same), len(different)) == (190, 90)
    assert (np.ptp(footage.owners[same], axis=1) == 0).all() and np.ptp(same, axis=1).all()
    assert (footage.owners[different] == [0, 1]).all()


@given(
    arrays(float, (6, 3), elements=st.floats(-30, 30)),
    st.lists(st.permutations(range(6)).map(lambda order: order[:2]), min_size=1),
)
def test_tracks_on_screen_together_never_share_a_person(log_odds, overlaps):
    people, probabilities = exclusive_choice(log_odds, np.array(overlaps))
    for one, other in overlaps:
        assert people[one] != people[other] or probabilities[[one, other]].min() <= 0.5
