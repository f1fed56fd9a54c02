"""The classic engine's face detector: Viola and Jones's cascade."""

import threading
from pathlib import Path
from typing import cast

import cv2
import numpy as np

from seatwise.domain.picture import Box, Image, Picture, View
from seatwise.vision.faces import Face

WINDOW_PX = 20
FACE_PX = 32
"""A patch is scaled so that the face expected in it has this size."""
TILTS = (0, 15, -15)
"""In degrees. The cascade finds only upright faces, so a face that it loses is tried tilted."""
USUAL_GREY = 60
MAX_GAIN = 6
LIFT_SHADOWS = (255 * np.cbrt(np.arange(256) / 255)).astype(np.uint8)
"""Without it, the cascade misses a dark face before a bright wall."""

_loaded = threading.local()


def cascade(name: str) -> cv2.CascadeClassifier:
    """This thread's copy of one of OpenCV's cascades, which threads cannot share."""
    if not hasattr(_loaded, name):
        path = Path(cv2.__file__).with_name("data") / f"haarcascade_{name}.xml"
        setattr(_loaded, name, cv2.CascadeClassifier(str(path)))
    classifier: cv2.CascadeClassifier = getattr(_loaded, name)
    return classifier


class Haar:
    """Finds faces with OpenCV's cascade."""

    face_share = 0.85
    score_noise = 0.1

    def scan(self, picture: Picture, smallest_px: float, area: Box | None = None) -> list[Face]:
        return _detect(picture.view(area, min(WINDOW_PX / smallest_px, 1.0)), 1.15, 0, 0)

    def near(self, picture: Picture, box: Box) -> Face | None:
        patch = box.square(2)
        image = picture.patch(patch, (2 * FACE_PX, 2 * FACE_PX))
        for tilt in TILTS:
            # The face is near the middle, which turning the patch does not move.
            turn = cv2.getRotationMatrix2D((FACE_PX - 0.5, FACE_PX - 0.5), tilt, 1)
            turned = cv2.warpAffine(image, turn, image.shape[:2], borderMode=cv2.BORDER_REPLICATE)
            view = View(cast(Image, turned), patch)
            if faces := _detect(view, 1.06, round(FACE_PX * 0.75), round(FACE_PX * 1.35)):
                return max(faces, key=lambda face: face.score)
        return None


def _detect(view: View, step: float, smallest_px: int, largest_px: int) -> list[Face]:
    grey = cv2.cvtColor(view.image, cv2.COLOR_BGR2GRAY)
    # The cascade skips windows of little contrast, which in a dim room is all of them.
    gain = min(max(USUAL_GREY / (cv2.mean(grey)[0] + 1), 1), MAX_GAIN)
    boxes, votes = cascade("frontalface_alt2").detectMultiScale2(
        cv2.LUT(cv2.convertScaleAbs(grey, alpha=gain), LIFT_SHADOWS),
        scaleFactor=step,
        minNeighbors=2,
        minSize=(smallest_px, smallest_px),
        maxSize=(largest_px, largest_px),
    )
    return [
        Face(view.box_in_picture(*map(float, box)), 1 - 0.4 * 0.9 ** int(count))
        for box, count in zip(boxes, votes, strict=True)
    ]
