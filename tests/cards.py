"""Test cards: pictures that say which frame they are, and which way is up."""

import time
from contextlib import contextmanager

import cv2
import numpy as np

from seatwise.capture.kinds import make_camera
from seatwise.config.seats import CameraConfig, SeatConfig
from tests.harness import until

CORNER = (200, 60, 30)


def card(number, size=(320, 192), scene=0):
    """Texture, with `number` in binary along the bottom and a blue top left corner."""
    texture = np.random.default_rng(scene).integers(40, 215, (48, 80, 3), np.uint8)
    image = cv2.resize(texture, (320, 192))
    image[:48, :48] = CORNER
    for bit in range(10):
        image[160:, bit * 32 : bit * 32 + 32] = 235 if number >> bit & 1 else 20
    return cv2.resize(image, size)


def number_on(picture):
    image = picture.cut(0, 0, picture.width, picture.height, (320, 192))
    return sum(int(image[176, bit * 32 + 16].mean() > 128) << bit for bit in range(10))


def is_sound(picture, scene=0):
    """Not grey, smeared or in other colours."""
    image = picture.cut(0, 0, picture.width, picture.height, (320, 192))
    return cv2.absdiff(image, card(0, scene=scene))[:150].mean() < 12


@contextmanager
def camera_on(source, cue=lambda _: None, **keys):
    seat = SeatConfig.model_validate({"id": 1, "source": str(source)} | keys)
    camera = make_camera(CameraConfig((seat,)), cue)
    camera.start()
    try:
        yield camera
    finally:
        camera.stop()
        camera.join(1)


def next_picture(camera, max_age_s=0.0):
    return until(lambda: camera.frame(time.monotonic(), max_age_s), what="a picture").picture


def next_problem(camera):
    return until(lambda: camera.problem(time.monotonic()), what="a problem")
