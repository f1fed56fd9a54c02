"""Names on the TV episode, against its model-labelled reference faces."""

import json
from collections import Counter
from dataclasses import replace
from functools import cache

import numpy as np

from benchmarks.accuracy.tables import print_table
from benchmarks.capacity.footage import CACHE, DATA
from seatwise.domain.picture import Box
from seatwise.trainer.naming.footage import CONFIDENT, NAMED, Footage
from seatwise.trainer.naming.frame_model import classify_samples
from seatwise.trainer.naming.learner import LinkedLogisticRegression
from seatwise.trainer.naming.matching import offers
from seatwise.trainer.naming.models import BETTER_MODEL, name_tracks
from seatwise.trainer.naming.speakers import SpeakingTimes
from seatwise.trainer.output.enrolling import least_to_enrol
from seatwise.trainer.run import Method, Recording, trained
from seatwise.trainer.speech.reading import SpeechFiles, TextFile

VIDEO, SUBTITLES = DATA / "episode" / "episode.mp4", DATA / "episode" / "episode.srt"
LOSSES = {
    "Supervised": (0, 0, 0),
    "+ entropy": (0.7, 0, 0),
    "+ cannot-link": (0.7, 0, 1.5),
    "+ must-link": (0.7, 1, 1.5),
}


def out_folder(engine):
    return CACHE / f"trainer-episode-{engine}"


@cache
def tracked(engine):
    """The tracks, the cues and the speakers. Tracking is done once, and kept on disk."""
    recordings = [Recording(VIDEO, SpeechFiles(TextFile.at(SUBTITLES)))]
    with trained(recordings, out_folder(engine), Method(engine)) as result:
        return result.videos[0].tracks, result.videos[0].cues, result.speakers


def matched(tracks):
    """Each reference face's name, and the track whose box overlaps it by half (Dice), or None."""
    pairs = []
    for face in map(json.loads, (VIDEO.parent / "faces.jsonl").read_text().splitlines()):
        overlaps = {
            number: track.box_at(face["time"] - 0.02).similarity(Box(*face["box"]))
            for number, track in enumerate(tracks)
            if track.times_s[0] - 0.02 <= face["time"] <= track.times_s[-1] + 0.02
        }
        best = max(overlaps, key=overlaps.get, default=None)
        pairs.append((face["name"], best if overlaps.get(best, 0) >= 0.5 else None))
    return pairs


def ablation(engine):
    tracks, cues, names = tracked(engine)
    footage = Footage.gather([(tracks, SpeakingTimes(cues, names))])
    reference = matched(tracks)
    found = [(name, track) for name, track in reference if track is not None]
    print(f"{len(tracks)} tracks hold {len(found)} of {len(reference)} reference faces.\n")
    truth, labels = {track: name for name, track in found}, footage.weak_labels
    known = np.isin(footage.owners, list(truth))

    def row(title, guesses, by_sample=None):
        by_sample = guesses[footage.owners] if by_sample is None else by_sample
        said = [*names, None]
        faces = [(name, said[guesses[track]]) for name, track in found]
        people = {name for name, _ in faces}
        samples = zip(footage.owners[known], by_sample[known], strict=True)
        shares = (
            np.mean([truth[track] == said[guess] for track, guess in samples]),
            np.mean([name == said[guesses[track]] for track, name in truth.items()]),
            np.mean([name == guess for name, guess in faces]),
            np.mean([np.mean([a == b for a, b in faces if a == one]) for one in people]),
            np.mean([guess not in (name, None) for name, guess in faces]),
        )
        return title, *(f"{share:.1%}" for share in shares)

    commonest = np.bincount(labels[labels >= 0]).argmax()
    rows = [row("Max prior", np.full(len(tracks), commonest)), row("Weak labels alone", labels)]
    for title, weights in LOSSES.items():
        learner = LinkedLogisticRegression(5e-4, *weights)
        by_sample = classify_samples(footage, labels, len(names), learner)
        rows.append(row(title, footage.by_track(by_sample).argmax(1), by_sample.argmax(1)))
    guesses = {}
    for model in "frames", "tracks":
        beliefs = name_tracks(footage, engine, model)
        guesses[model] = beliefs.sure_names
        rows.append(row(f"`--model {model}`", guesses[model]))
    print_table(("", "Frames", "Tracks", "Faces", "Mean by person", "Wrong name"), rows)

    said = [*names, None]
    counts = Counter((name, said[guesses[BETTER_MODEL[engine]][track]]) for name, track in found)
    print()
    print_table(
        ("Is, and named", *names, "Unnamed"),
        [(name or "Guests", *(counts[name, guess] for guess in said)) for name in said],
    )


def excerpts(runs=100):
    """Harder cases: a part of the episode, where a speaker is never shown or has no name."""
    tracks, cues, names = tracked("neural")
    whole = name_tracks(Footage.gather([(tracks, SpeakingTimes(cues, names))]), "neural")
    truth = np.where(whole.probabilities > 0.5, whole.names, -1)
    starts_s = np.array([track.times_s[0] for track in tracks])
    random, outcomes = np.random.default_rng(1), Counter()
    for _ in range(runs):
        start_s, length_s = random.uniform(0, 386), random.uniform(100, 380)
        inside = (starts_s - start_s) % 386 < length_s
        (kept,) = np.nonzero(inside & (truth != random.integers(len(names))))
        nameless = random.choice(names)
        own = [replace(cue, speaker=None) if cue.speaker == nameless else cue for cue in cues]
        footage = Footage.gather([([tracks[at] for at in kept], SpeakingTimes(own, names))])
        beliefs = name_tracks(footage, "neural")
        for name in range(len(names)):
            if (given := (beliefs.names == name) & (beliefs.probabilities > 0.5)).any():
                right = np.mean(truth[kept][given] == name) > 0.5
                best, sure = beliefs.probabilities[given].max(), beliefs.probabilities >= CONFIDENT
                lines = [cue for cue in own if (cue.start_s - start_s) % 386 < length_s]
                shown = [tracks[at] for at in kept[given & sure]]
                enrolled = best >= least_to_enrol(names[name], [(lines, shown)])
                outcomes["Named", right] += best >= NAMED
                outcomes["Sure enough to enrol", right] += enrolled
    steps = "Named", "Sure enough to enrol"
    rows = [(step, outcomes[step, True], outcomes[step, False]) for step in steps]
    print_table(("People", "Right", "Wrong"), rows)


def cut_down(name, kept, others):
    """What becomes of a speaker with only these of their lines. `others` is `unnamed` or `gone`."""
    tracks, cues, names = tracked("neural")
    truth = {track: who for who, track in matched(tracks) if track is not None}
    own = [replace(c, speaker=None) if c.speaker == name and c not in kept else c for c in cues]
    own = own if others == "unnamed" else [c for c in cues if c.speaker != name or c in kept]
    footage = Footage.gather([(tracks, SpeakingTimes(own, names))])
    beliefs = name_tracks(footage, "neural")
    sure = beliefs.sure_names
    if any(sure[track] >= 0 and names[sure[track]] != who for track, who in truth.items()):
        return "A wrong name"
    if (number := names.index(name)) in sure:
        return "Named"
    offered = [
        Counter(who for track, who in truth.items() if beliefs.people[track] == person)
        for person in offers(footage.speech, beliefs.people, sure).get(number, [])
    ]
    right = [bool(faces) and faces.most_common(1)[0][0] == name for faces in offered]
    return (
        "Offered first" if right[:1] == [True] else "Offered later" if any(right) else "Not offered"
    )


def few_lines(draws=10):
    """Each speaker in turn is cut down to three of their lines, drawn at random."""
    _, cues, names = tracked("neural")
    outcomes = ["Named", "Offered first", "Offered later", "Not offered", "A wrong name"]
    rows, random = [], np.random.default_rng(2)
    for others in ("gone", "unnamed"):
        counts = Counter()
        for name in names:
            lines = [cue for cue in cues if cue.speaker == name]
            for _ in range(draws * (len(lines) > 3)):
                kept = [lines[at] for at in random.permutation(len(lines))[:3]]
                counts[cut_down(name, kept, others)] += 1
        rows.append([others, *(counts[outcome] for outcome in outcomes)])
    print_table(("Their other lines are", *outcomes), rows)
