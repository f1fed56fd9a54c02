"""People cut out of real video, and rooms to put them in. Scenes are composed from these."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from seatwise.capture.clip import read_clip
from seatwise.domain.picture import ArrayPicture, Box
from seatwise.vision.engine import load_engine
from seatwise.vision.faces import choose
from tests.scenes import emptied

SIZE = (640, 360)
STEP_S = 0.2
SPEED = 0.87
"""At full speed, a short clip repeats in step with the looks, which then all see one frame."""
FACE_PX = 110
SIDE, ABOVE, BELOW = 1.7, 1.2, 2.6
"""A cut-out's reach from the middle of its face, in faces."""
PLAYED_S, PHOTO_S = 5, (5.6, 6.2, 6.8)
START_S = {"seated/p48": 8}
"""He begins by putting his glasses on, which is no plain picture."""
UNUSABLE = ("p23", "p27")
"""One shows only a profile, and the other begins with a dissolve."""


@dataclass(frozen=True)
class CutOut:
    """One person talking, as BGR images with the face's centre in each."""

    images: list
    centres: list
    photos: list
    """Whole pictures from a part that is not played, to enrol from."""

    def at(self, time_s, pose="up"):
        """An image and its opacity. `pose` is `up`, `down` (head bowed) or `coat` (no person)."""
        step = round(SPEED * time_s / STEP_S) % (2 * len(self.images) - 2)
        index = 0 if pose == "coat" else min(step, 2 * len(self.images) - 2 - step)
        image, (x, y) = self.images[index], self.centres[index]
        down, across = np.ogrid[: image.shape[0], : image.shape[1]]
        down, across = (down - y) / FACE_PX, (across - x) / FACE_PX
        neck = (down > 0) & (abs(across) < 0.35)
        body = (down > 0.65) & (abs(across) < np.minimum(1.6 * (down - 0.35), 1.45))
        drop = 0.2 * (pose == "down")
        head = np.hypot(across / 0.62, (down + 0.08 - drop) / 0.8) < 1
        if pose == "down":
            image = _bowed(image, x, y, drop)
        shape = body if pose == "coat" else head | neck | body
        shape[:, :4] = shape[:, -4:] = shape[:4] = False  # only the bottom goes on past the edge
        return image, cv2.blur(shape.astype(np.float32), (5, 5))


def _bowed(image, x, y, drop):
    """The top of the head, stretched over where the face was."""
    hair = ArrayPicture(image).patch(
        Box(x - 0.3 * FACE_PX, y - 0.78 * FACE_PX, 0.6 * FACE_PX, 0.22 * FACE_PX), (140, 180)
    )
    matrix = np.array([[1, 0, x - 70], [0, 1, y + (drop - 0.08) * FACE_PX - 90]])
    moved = cv2.warpAffine(hair, matrix, image.shape[1::-1], borderMode=cv2.BORDER_REPLICATE)
    mask = np.zeros(image.shape[:2], np.uint8)
    cv2.ellipse(mask, (round(x), round(y + (drop - 0.08) * FACE_PX)), (70, 90), 0, 0, 360, 1, -1)
    return np.where(mask[..., None], moved, image)


def people(data):
    folders = sorted([*(data / "seated").iterdir(), *(data / "grid").iterdir()])
    return [f"{one.parent.name}/{one.name}" for one in folders if one.name not in UNUSABLE]


@cache
def cut_out(data, person):
    detector, clips = _neural().detector, sorted((data / person).iterdir())
    pictures, photo_times = [], (PHOTO_S if "seated" in person else (2.3, 2.6, 2.9))
    for time_s, picture in read_clip(clips[0], STEP_S - 0.01):
        time_s -= START_S.get(person, 0)
        if time_s > photo_times[-1]:
            break
        pictures += [(time_s, picture)] * (time_s >= 0)
    played = [one for at, one in pictures if at < min(PLAYED_S, photo_times[0] - 0.2)]
    photos = [min(pictures, key=lambda one: abs(one[0] - at))[1] for at in photo_times]

    box = choose(detector.scan(played[0], played[0].height / 9), played[0].bounds).box
    (x, y), scale = box.centre, FACE_PX / box.size
    frame = Box(
        x - SIDE * box.size, y - ABOVE * box.size, 2 * SIDE * box.size, (ABOVE + BELOW) * box.size
    )
    size, images, centres = (round(frame.width * scale), round(frame.height * scale)), [], []
    for picture in played:
        box = face.box if (face := detector.near(picture, box)) else box
        images.append(picture.patch(frame, size))
        centres.append(((box.centre[0] - frame.x) * scale, (box.centre[1] - frame.y) * scale))
    return CutOut(images, centres, [ArrayPicture(photo.view().image) for photo in photos])


@cache
def real_rooms(data):
    """Meeting rooms and courts with everyone painted out, a little larger than `SIZE`."""
    images = [cv2.imread(str(path)) for path in sorted((data / "postures").iterdir())[::23]]
    for path in sorted((data / "seated").glob("*/1.mp4"))[1::2]:
        images.append(next(read_clip(path))[1].view().image)
    rooms = (emptied(_neural(), cv2.resize(image, (800, 450))) for image in images)
    return [room for room in rooms if not _neural().detector.scan(ArrayPicture(room), 30)]


def any_room(data, chance):
    """A real one, or panels and a chair in random colours."""
    if chance.random() < 0.6:
        return chance.choice(real_rooms(data))

    def colour():
        level = chance.randint(50, 200)
        return [level + chance.randint(-30, 30) for _ in range(3)]

    room = np.full((450, 800, 3), colour(), np.uint8)
    for _ in range(chance.randint(3, 12)):
        x, y = chance.randint(-50, 750), chance.randint(-50, 400)
        corner = x + chance.randint(10, 250), y + chance.randint(10, 300)
        cv2.rectangle(room, (x, y), corner, colour(), cv2.FILLED)
    cv2.rectangle(room, (300, 270), (500, 450), colour(), cv2.FILLED)
    return cv2.blur(room, (3, 3))


@cache
def _neural():
    return load_engine("neural")
