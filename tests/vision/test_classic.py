import cv2
import numpy as np
import pytest

from benchmarks.accuracy.disturbances import dim
from seatwise.domain.picture import ArrayPicture
from seatwise.recognition.classifiers import load_likeness
from seatwise.vision import classic_features as landmarks
from seatwise.vision.alignment import similarity
from seatwise.vision.classic_features import weights
from seatwise.vision.portrait import describe_crop, find_portrait
from tests.cast import NAMES, PHOTOS


def photo(name):
    image = cv2.resize(cv2.imread(str(PHOTOS[name][0])), None, fx=2, fy=2)
    return cv2.copyMakeBorder(image, 40, 40, 60, 60, cv2.BORDER_REPLICATE)


def tilted(image):
    return cv2.warpAffine(image, cv2.getRotationMatrix2D((152, 160), 10, 1), image.shape[1::-1])


def side_lit(image):
    return (image * np.linspace(0.2, 1, image.shape[1])[:, None]).astype(np.uint8)


@pytest.mark.parametrize("change", [tilted, side_lit, lambda image: dim(image, None)])
def test_tilt_and_light_leave_a_face_nearest_to_its_own_photo(classic, change):
    likeness = load_likeness(classic.fingerprint)
    known = [find_portrait(classic, ArrayPicture(photo(n))).vector(classic) for n in NAMES[:6]]
    for own, name in enumerate(NAMES[:6]):
        vector = find_portrait(classic, ArrayPicture(change(photo(name)))).vector(classic)
        ratios = [likeness.same_person(vector, other[None]) for other in known]
        assert np.argmax(ratios) == own
        assert ratios[own] > 8


def marks(classic, image):
    picture = ArrayPicture(image)
    box = find_portrait(classic, picture).face.box
    patch = box.square(landmarks.PATCH_FACES)
    points = landmarks.locate(landmarks.grey_patch(picture, box), weights("landmarks"))
    return points * patch.width / landmarks.PATCH_PX + (patch.x, patch.y)


def test_landmarks_turn_with_a_tilted_face(classic):
    turns = [
        np.angle(similarity(marks(classic, tilted(image)), marks(classic, image))[0], deg=True)
        for image in map(photo, NAMES[:8])
    ]
    assert np.median(turns) == pytest.approx(10, abs=2.5)


def test_a_crop_made_by_one_engine_serves_the_other(classic, neural):
    picture = ArrayPicture(photo(NAMES[0]))
    for maker, user in ((classic, neural), (neural, classic)):
        crop = find_portrait(maker, picture).sample(maker, "").crop
        direct = find_portrait(user, picture).vector(user)
        likeness = load_likeness(user.fingerprint)
        assert likeness.same_person(describe_crop(user, crop), direct[None]) > 10
