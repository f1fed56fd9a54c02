"""Fits the classic engine's landmark steps and principal components.

    python -m models.fit_features && python -m models.fit_priors

The true landmarks are model-labelled, by YuNet. New weights need a new `Gradients.fingerprint`.
"""

import numpy as np

from models.faces import DATA, ROOT, find_faces, read
from models.split import fitting_people
from seatwise.domain.picture import Image, Points
from seatwise.vision import classic_features
from seatwise.vision.alignment import TEMPLATE, similarity
from seatwise.vision.classic_features import PATCH_FACES, PATCH_PX, START, histograms

WEIGHTS = ROOT / "service/seatwise/vision/weights"
STEPS = 3
STARTS_A_FACE = 3
RIDGE = 30
COMPONENTS = 256


def marked_patches() -> list[tuple[Image, Points]]:
    people = fitting_people(DATA)
    truths, marked = find_faces("sface", people), []
    for file, face in find_faces("hog", people).items():
        if file in truths and face.box.similarity(truths[file].box) > 0.5:
            box = face.box.square(PATCH_FACES)
            points = (truths[file].landmarks + 0.5 - (box.x, box.y)) * PATCH_PX / box.width - 0.5
            marked.append((classic_features.grey_patch(read(file), face.box), points))
    return marked


def fit_steps(marked: list[tuple[Image, Points]]) -> np.ndarray:
    mirrored = [
        (patch[:, ::-1].copy(), (points * (-1, 1) + (PATCH_PX - 1, 0))[[1, 0, 2, 4, 3]])
        for patch, points in marked
    ]
    patches, truths = zip(*(marked + mirrored) * STARTS_A_FACE, strict=True)
    random = np.random.default_rng(0)
    guesses, steps = [_shaken_start(random) for _ in patches], []
    for _ in range(STEPS):
        seen = np.array(list(map(classic_features.gradients, patches, guesses, strict=True)))
        wanted = np.array(list(map(_move_between, guesses, truths, strict=True)), np.float32)
        ridge = RIDGE * np.eye(seen.shape[1], dtype=np.float32)
        steps.append(np.linalg.solve(seen.T @ seen + ridge, seen.T @ wanted))
        guesses = list(map(classic_features.move, guesses, seen @ steps[-1], strict=True))
    return np.array(steps)


def _shaken_start(random: np.random.Generator) -> Points:
    """Scaled, turned and shifted about as much as a Haar box is off."""
    turn = np.exp(random.normal(0, 0.06) + 1j * random.normal(0, 0.13))
    points = (START - PATCH_PX / 2) @ [1, 1j] * turn + random.normal(0, 2.5, 2) @ [1, 1j]
    return np.column_stack([points.real, points.imag]) + PATCH_PX / 2


def _move_between(guess: Points, truth: Points) -> np.ndarray:
    """The inverse of `classic_features.move`."""
    return ((truth - guess) @ [1, 1j] * similarity(guess, TEMPLATE)[0]).view(float)


def principal_axes(vectors: np.ndarray, count: int) -> np.ndarray:
    """(features, count)."""
    return np.linalg.eigh(np.cov(vectors.T)).eigenvectors[:, -count:]


def main() -> None:
    marked = marked_patches()
    steps = fit_steps(marked)
    described = [histograms(patch, classic_features.locate(patch, steps)) for patch, _ in marked]
    components = principal_axes(np.array(described), COMPONENTS)
    np.save(WEIGHTS / "landmarks.npy", steps.astype(np.float16))
    np.save(WEIGHTS / "components.npy", components.astype(np.float16))
    print(f"Fitted on {len(marked)} faces")


if __name__ == "__main__":
    main()
