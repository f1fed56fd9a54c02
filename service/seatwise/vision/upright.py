"""Tells a face that lies on its side or upside down, which a detector may find all the same.

The vector of such a face says little about who it is, and much about how it lies.
"""

from seatwise.domain.picture import ArrayPicture, Picture, RotatedPicture
from seatwise.vision.engine import Detector
from seatwise.vision.faces import Face

TURNS = (90, 180, 270)
SURELY_UPRIGHT = 0.91
"""Of 500 turned faces, none had a detector's score over 0.902. Most upright ones do."""
PATCH_PX, PATCH_FACES = 160, 2.4


def turn_needed(detector: Detector, picture: Picture, face: Face) -> int:
    """The degrees, clockwise, by which the picture must be turned for this face to be upright."""
    if face.score >= SURELY_UPRIGHT:
        return 0
    patch = ArrayPicture(picture.patch(face.box.square(PATCH_FACES), (PATCH_PX, PATCH_PX)))
    middle, scores = patch.bounds.square(1 / PATCH_FACES), {0: face.score + detector.score_noise}
    for turn in TURNS:
        if turned := detector.near(RotatedPicture(patch, turn), middle):
            scores[turn] = turned.score
    return max(scores, key=scores.__getitem__)
