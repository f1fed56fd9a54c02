"""Experiment III: one frame against a window of five, with and without a covered forehead."""

from collections.abc import Sequence

import numpy as np

from benchmarks.accuracy.disturbances import hat
from benchmarks.paper.methods import Labelled, Model
from models.faces import engine_for
from models.split import People
from seatwise.capture.clip import read_clip
from seatwise.domain.picture import ArrayPicture
from seatwise.recognition.discriminant import Recipe
from seatwise.recognition.scores import Scores, Window
from seatwise.vision.faces import choose

TRAINING, TESTED = 20, 5
STEP_S = 0.2
MAX_DURATION_S = 30


def record(people: People) -> tuple[Labelled, np.ndarray, np.ndarray]:
    """Training frames from the start of each person's largest clip, and test frames from its end.

    The test frames, (people, 5, features), come twice: as filmed, and with a hat in the last.
    People of whom Haar finds too few faces are left out.
    """
    engine, training, plain, hatted = engine_for("pixels"), [], [], []
    for files in people.values():
        found, face = [], None
        for at, picture in read_clip(max(files, key=lambda file: file.stat().st_size), STEP_S):
            if at > MAX_DURATION_S:
                break
            face = (face and engine.detector.near(picture, face.box)) or choose(
                engine.detector.scan(picture, picture.bounds.size / 10), picture.bounds
            )
            if face:
                found.append(engine.features.describe(picture, face))
                last = picture, face
        cut = len(found) * 2 // 3
        if cut < TRAINING:
            continue
        training.append(_spread(found[:cut], TRAINING))
        plain.append(_spread(found[cut:], TESTED))
        picture, face = last
        covered = engine.features.describe(ArrayPicture(hat(picture.view().image, face.box)), face)
        hatted.append([*plain[-1][:-1], covered])
    return Labelled.of(training), np.array(plain), np.array(hatted)


def _spread(vectors: Sequence[np.ndarray], count: int) -> np.ndarray:
    return np.array(vectors)[np.linspace(0, len(vectors) - 1, count).round().astype(int)]


def accuracies(
    training: Labelled, recipes: Sequence[Recipe], tests: Sequence[np.ndarray]
) -> list[float]:
    """For each test set, that of single frames and that of windows."""
    model, results = Model(training, recipes), []
    for frames in tests:
        probabilities = model.probabilities(frames)  # (people, frames, people)
        truth = np.arange(len(frames))
        results.append(float(np.mean(probabilities.argmax(axis=2) == truth[:, None])))
        results.append(float(np.mean([*map(_window_leader, probabilities)] == truth)))
    return results


def _window_leader(probabilities: np.ndarray) -> int:
    window = Window(len(probabilities))
    for look in probabilities:
        window.add(Scores({str(index): share for index, share in enumerate(look)}, 0.0), 1.0)
    return int(window.average().leader)
