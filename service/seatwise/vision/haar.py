"""The classic engine's face detector: Viola and Jones's cascade."""

import threading
from pathlib import Path

import cv2

from seatwise.domain.picture import Box, Picture, View
from seatwise.vision.faces import Face

WINDOW_PX = 20
FACE_PX = 32
"""A patch is scaled so that the face expected in it has this size."""
USUAL_GREY = 60
MOST_GAIN = 6

_loaded = threading.local()


def cascade(name: str) -> cv2.CascadeClassifier:
    """This thread's copy of one of OpenCV's cascades, which threads cannot share."""
    if not hasattr(_loaded, name):
        path = Path(cv2.__file__).with_name("data") / f"haarcascade_{name}.xml"
        setattr(_loaded, name, cv2.CascadeClassifier(str(path)))
    classifier: cv2.CascadeClassifier = getattr(_loaded, name)
    return classifier


class Haar:
    face_share = 0.85

    def scan(self, picture: Picture, smallest_px: float, area: Box | None = None) -> list[Face]:
        return _detect(picture.view(area, min(WINDOW_PX / smallest_px, 1.0)), 1.15, 0, 0)

    def near(self, picture: Picture, box: Box) -> Face | None:
        patch = box.square(2)
        view = View(picture.patch(patch, (2 * FACE_PX, 2 * FACE_PX)), patch)
        faces = _detect(view, 1.06, round(FACE_PX * 0.75), round(FACE_PX * 1.35))
        return max(faces, key=lambda face: face.score, default=None)


def _detect(view: View, step: float, smallest_px: int, largest_px: int) -> list[Face]:
    grey = cv2.cvtColor(view.image, cv2.COLOR_BGR2GRAY)
    # The cascade skips windows of little contrast, which in a dim room is all of them.
    gain = min(max(USUAL_GREY / (cv2.mean(grey)[0] + 1), 1), MOST_GAIN)
    boxes, votes = cascade("frontalface_alt2").detectMultiScale2(
        cv2.convertScaleAbs(grey, alpha=gain),
        scaleFactor=step,
        minNeighbors=2,
        minSize=(smallest_px, smallest_px),
        maxSize=(largest_px, largest_px),
    )
    return [
        Face(view.box_in_picture(*map(float, box)), 1 - 0.4 * 0.9 ** int(count))
        for box, count in zip(boxes, votes, strict=True)
    ]
