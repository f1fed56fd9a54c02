"""What Seatwise is measured against: OpenCV, as its samples use it.

`python -m benchmarks.capacity.baselines recipe|grab URL...` runs until it is killed, and prints
its count of frames each second. `photos FOLDER` describes each photo in turn.
"""

import sys
import tempfile
import threading
import time
from pathlib import Path

import cv2
import onnx

from seatwise.vision.models import SFACE, YUNET, locate

LOOK_EVERY_S = 0.5
DETECT_PX = 320


def opencv_sface():
    """The file lists its weights among its inputs, and OpenCV 5 takes a model with one input."""
    model = onnx.load(locate(SFACE))
    del model.graph.input[1:]
    with tempfile.NamedTemporaryFile(suffix=".onnx") as file:
        onnx.save(model, file.name)
        return cv2.FaceRecognizerSF.create(file.name, "")


class Recogniser:
    def __init__(self):
        self._detector = cv2.FaceDetectorYN.create(str(locate(YUNET)), "", (320, 320), 0.6)
        self._features = opencv_sface()

    def vector(self, image):
        scale = min(DETECT_PX / image.shape[1], 1)
        small = cv2.resize(image, None, fx=scale, fy=scale)
        self._detector.setInputSize(small.shape[1::-1])
        faces = self._detector.detect(small)[1]
        if faces is None:
            return None
        face = max(faces, key=lambda face: face[2] * face[3]) / scale
        return self._features.feature(self._features.alignCrop(image, face))


def recipe(url, frames):
    recogniser, camera, due = Recogniser(), cv2.VideoCapture(url), 0
    while (read := camera.read())[0]:
        frames[url] += 1
        if time.monotonic() >= due:
            due = time.monotonic() + LOOK_EVERY_S
            recogniser.vector(read[1])


def grab(url, frames):
    camera = cv2.VideoCapture(url)
    while camera.grab():
        frames[url] += 1


def main(kind, *places):
    if kind == "photos":
        recogniser = Recogniser()
        for photo in sorted(Path(places[0]).rglob("*.jpg")):
            recogniser.vector(cv2.imread(str(photo)))
        return
    cv2.setNumThreads(1)  # a pool would spin, and add to the baseline's CPU
    frames = dict.fromkeys(places, 0)
    for url in places:
        work = {"recipe": recipe, "grab": grab}[kind]
        threading.Thread(target=work, args=(url, frames), daemon=True).start()
    while True:
        time.sleep(1)
        print(min(frames.values()), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
