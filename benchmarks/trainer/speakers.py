"""Speaker detection and weak labels."""

import json

import av
import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.accuracy.tables import print_table
from benchmarks.capacity.footage import DATA
from benchmarks.trainer import episode
from seatwise.trainer.naming.speakers import MOVING, Mouths, SpeakingTimes
from seatwise.trainer.speech.cues import Cue

LIP_THRESHOLD = 0.007
"""The data set measures lips in its own units. Chosen on the first episode alone."""


def weak_labels(threshold=LIP_THRESHOLD):
    """The Big Bang Theory tracks of Tapaswi, Bäuml and Stiefelhagen, with their true names."""
    rows = []
    for path in sorted((DATA / "bbt").glob("*.json")):
        data = json.loads(path.read_text())
        cues = [
            Cue(cue["start"], cue["end"], None if speaker == "IGNORE" else speaker)
            for cue in data["cues"]
            for speaker in cue["speakers"]
        ]
        names = sorted({cue.speaker for cue in cues if cue.speaker})
        lips = [
            (np.array(track["times"]), np.abs(np.array(track["lip_motion"], np.float32)), 1.0)
            for track in data["tracks"]
        ]
        starts_s, ends_s = np.transpose([times_s[[0, -1]] for times_s, _, _ in lips])
        together = np.argwhere(
            np.triu((starts_s[:, None] < ends_s) & (ends_s[:, None] > starts_s), 1)
        )
        labels = Mouths(lips, threshold).speech(SpeakingTimes(cues, names)).weak_labels(together)
        pairs = zip(data["tracks"], labels, strict=True)
        right = [track["name"] == names[label] for track, label in pairs if label >= 0]
        shares = len(right) / len(labels), np.mean(right)
        rows.append((path.stem, len(labels), *(f"{share:.1%}" for share in shares)))
    print_table(("Episode", "Tracks", "Labelled", "Precision"), rows)


def sound():
    """Whether leaving out the quiet moments tells speakers from listeners better."""
    tracks, cues, _ = episode.tracked("neural")
    with av.open(str(episode.VIDEO)) as container:
        blocks = [(f.time, f.to_ndarray().std()) for f in container.decode(audio=0)]
    times_s, loudness = np.transpose(blocks)
    truth = {track: name for name, track in episode.matched(tracks) if track is not None}
    rows = []
    for quietest in 0, 20, 35, 50:
        speaks, shares = [], []
        for number, name in truth.items():
            track = tracks[number]
            at_s = track.motion_times_s
            loud = np.interp(at_s, times_s, loudness) >= np.percentile(loudness, quietest)
            for cue in cues:
                during = (at_s >= cue.start_s) & (at_s < cue.end_s) & ~np.isnan(track.motion)
                if during.sum() >= 5 and (cue.speaker or name):
                    speaks.append(cue.speaker == name)
                    moves = track.motion[during] > MOVING
                    shares.append(np.average(moves, weights=loud[during] + 0.01))
        rows.append((f"{quietest}%", len(speaks), f"{roc_auc_score(speaks, shares):.3f}"))
    print_table(("Quietest share left out", "Faces in cues", "Area under the ROC curve"), rows)
