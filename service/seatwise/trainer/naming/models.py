"""Chooses and runs the model that names the tracks.

The constants were chosen on the recordings that `benchmarks.trainer` measures.
"""

from collections.abc import Sequence
from typing import Literal

from seatwise.config.recognition import EngineName
from seatwise.recognition.plda import load_prior
from seatwise.trainer.naming.appearance import LearntAppearance, PldaAppearance
from seatwise.trainer.naming.footage import Beliefs, Footage, mouths_of
from seatwise.trainer.naming.frame_model import fit_frames
from seatwise.trainer.naming.learner import LinkedLogisticRegression
from seatwise.trainer.naming.speakers import SpeakingTimes
from seatwise.trainer.naming.timing import Timing, find_timing
from seatwise.trainer.naming.track_model import fit_tracks
from seatwise.trainer.tracking.tracks import VideoTrack
from seatwise.vision.engine import Features
from seatwise.vision.neural import SFace

ModelName = Literal["tracks", "frames"]
BETTER_MODEL: dict[EngineName, ModelName] = {"neural": "tracks", "classic": "frames"}


def learner_for(engine: EngineName) -> LinkedLogisticRegression:
    """The paper's weights. For DCT values, the ridge and the entropy loss count for less."""
    if engine == "classic":
        return LinkedLogisticRegression(ridge=1e-4, entropy=0.2, balanced=True)
    return LinkedLogisticRegression(balanced=True)


def name_tracks(
    footage: Footage,
    engine: EngineName,
    model: ModelName | None = None,
    features: Features | None = None,
) -> Beliefs:
    """`features` made the vectors, if those are not the trainer's own."""
    if (model or BETTER_MODEL[engine]) == "frames":
        return fit_frames(footage, learner_for(engine))
    if features:
        return fit_tracks(footage, PldaAppearance(footage, load_prior(features.fingerprint)))
    return fit_tracks(footage, _plda(footage) if engine == "neural" else LearntAppearance(footage))


def check_timing(
    tracks: Sequence[VideoTrack], speaking_times: SpeakingTimes, engine: EngineName
) -> Timing | None:
    """As `find_timing`. DCT values cannot group faces well enough, so there cues are trusted."""
    if engine == "classic" or not tracks:
        return Timing()
    people = _plda(Footage.gather([(tracks, SpeakingTimes([], [""]))])).first_guess()
    length_s = max(track.times_s[-1] for track in tracks)
    return find_timing(mouths_of(tracks, most_frames=20_000), people, speaking_times, length_s)


def _plda(footage: Footage) -> PldaAppearance:
    return PldaAppearance(footage, load_prior(SFace.fingerprint))
