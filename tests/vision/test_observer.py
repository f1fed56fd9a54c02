"""Real clips and stills through a seat's real code, faster than real time."""

import weakref
from dataclasses import replace

import cv2
import numpy as np
import pytest

from seatwise.config.file import Config
from seatwise.config.seats import CameraConfig
from seatwise.domain.looks import Attention, CameraHealth
from seatwise.domain.picture import ArrayPicture, RotatedPicture
from seatwise.live.replay import SEAT, replay
from seatwise.recognition.classifiers import fit_classifier
from seatwise.tools.demo.stage import Stage
from seatwise.vision.observer import CameraObserver, LookTools
from seatwise.vision.portrait import find_portrait
from tests.cast import NAMES, actor
from tests.scenes import emptied, face_box, frames_of, pasted

STEP_S = 0.25
PEOPLE = ("p18", "p34", "p43", "p45")


@pytest.fixture(scope="module")
def clips(data):
    return {name: frames_of(data / "seated" / name / "1.mp4", 0, 8)[::6] for name in PEOPLE}


@pytest.fixture(scope="module")
def other(data):
    """A studio portrait, cut close, of someone who is enrolled as "other"."""
    return cv2.imread(str(data / "london" / "003" / "smiling.jpg"))[90:590, 90:590]


@pytest.fixture(scope="module")
def in_one_place(data):
    """Two studio portraits whose heads lie on each other, so that one track shows them in turn."""
    people = {"first": "004", "second": "008"}
    return {
        name: cv2.imread(str(data / "london" / number / "smiling.jpg"))
        for name, number in people.items()
    }


@pytest.fixture(scope="module")
def play(neural, clips, other, in_one_place):
    photos = {name: images[-1] for name, images in clips.items()} | {"other": other} | in_one_place
    vectors = [find_portrait(neural, ArrayPicture(one)).vector(neural) for one in photos.values()]
    config = Config(recognition={"picture_check": False})  # so that the still counts as a person
    tools = LookTools(neural, picture_check=False)
    classifier = fit_classifier(
        neural.fingerprint, config.recognition, [*photos], np.stack(vectors)
    )

    def play(*parts, rotation=0):
        """For each part, `(images, seconds)`, the seat's name or state at every step."""
        script = [
            (index, images[step % len(images)])
            for index, (images, seconds) in enumerate(parts)
            for step in range(round(seconds / STEP_S))
        ]
        pictures = (
            (step * STEP_S, RotatedPicture(ArrayPicture(image), rotation))
            for step, (_, image) in enumerate(script)
        )
        shown = [[] for _ in parts]
        for (index, _), (_, record) in zip(script, replay(pictures, tools, classifier, config)):
            shown[index].append(record.person_id or record.state)
        return shown

    return play


def hidden(neural, image):
    box, image = face_box(neural, image).square(1.15), image.copy()
    corners = (int(box.x), int(box.y)), (int(box.x + box.width), int(box.y + box.height))
    return cv2.rectangle(image, *corners, (40, 50, 70), cv2.FILLED)


@pytest.mark.parametrize("name", PEOPLE)
def test_a_hidden_face_stays_for_a_minute_and_a_departure_frees_the_seat(play, neural, clips, name):
    images = clips[name]
    _, down, _, gone = play(
        (images, 4),
        ([hidden(neural, image) for image in images], 60),
        (images, 3),
        ([emptied(neural, images[0])], 10),
    )
    assert set(down) == {name}
    assert gone[-1] == "empty"


def test_one_sitter_replaces_another_with_no_empty_picture(play, clips):
    first, second = play((clips["p43"], 6), (clips["p45"], 4))
    assert (first[-1], second[-1]) == ("p43", "p45")


@pytest.mark.parametrize("stay_s", [0.5, 2, 4, 6])
def test_a_face_that_was_in_the_seat_before_does_not_pass_for_the_present_sitter(
    play, in_one_place, stay_s
):
    first, second = ([image] for image in in_one_place.values())
    parts = play((first, 6), (second, stay_s), (first, 6), (second, 6))
    assert [shown[round(3 / STEP_S)] for shown in parts[2:]] == ["first", "second"]


def test_someone_behind_takes_neither_the_sitters_seat_nor_the_empty_one(
    play, neural, clips, other
):
    def behind(image):
        return pasted(image, other, (110, 90), 95)

    empty = behind(emptied(neural, clips["p43"][0]))
    assert neural.detector.scan(ArrayPicture(empty), 35), "the face behind must be detectable"
    sitting, gone = play(([*map(behind, clips["p43"])], 12), ([empty], 30))
    assert (sitting[-1], gone[-1]) == ("p43", "empty")
    assert "other" not in sitting + gone


def test_someone_who_leans_in_does_not_take_the_seat(play, clips, other):
    leaning = [pasted(image, other, (500, 170), 260) for image in clips["p43"]]
    _, during = play((clips["p43"], 4), (leaning, 20))
    assert set(during) == {"p43"}


def test_someone_who_walks_past_is_not_named(play, neural, clips, other):
    empty = emptied(neural, clips["p43"][0])
    walking = [pasted(empty, other, (x, 150), 170) for x in range(60, 620, 70)]
    _, passing, after = play(([empty], 4), (walking, 2), ([empty], 10))
    assert "identifying" in passing
    assert "other" not in passing + after
    assert after[-1] == "empty"


def test_a_sitter_who_arrives_in_front_of_a_followed_face_takes_over(play, neural, clips, other):
    def beside(image):
        return pasted(image, other, (80, 100), 120)

    images = clips["p18"]
    _, sitting = play(([beside(emptied(neural, images[0]))], 4), ([*map(beside, images)], 5))
    assert sitting[-1] == "p18"


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_a_rotation_fixes_a_camera_on_its_side(play, clips, rotation):
    turned = [np.rot90(image, rotation // 90).copy() for image in clips["p45"]]
    assert play((turned, 3), rotation=rotation)[0][-1] == "p45"


@pytest.mark.parametrize("edge", ["left", "right", "top", "bottom", "all"])
def test_a_face_cut_by_an_edge_or_filling_the_picture_is_named(play, neural, other, edge):
    box = face_box(neural, other)
    left, right = int(box.x + 0.1 * box.width), int(box.x + 0.9 * box.width)
    top, bottom = int(box.y + 0.15 * box.height), int(box.y + 0.92 * box.height)
    cuts = {
        "left": other[:, left:],
        "right": other[:, :right],
        "top": other[top:],
        "bottom": other[:bottom],
        "all": other[int(box.y) : int(box.y + box.height), int(box.x) : int(box.x + box.width)],
    }
    assert play(([cuts[edge].copy()], 3))[0][-1] == "other"


@pytest.mark.parametrize("level", [0, 128, 250])
def test_a_blank_picture_never_frees_a_seat(play, clips, level):
    _, blank = play((clips["p34"], 3), ([np.full_like(clips["p34"][0], level)], 60))
    assert set(blank) == {"p34"}


def test_a_bare_wall_is_empty_if_the_seat_was_seen_so_before(play, clips):
    wall = [np.full_like(clips["p34"][0], (170, 180, 190))]
    before, sitting, after = play((wall, 3), (clips["p34"], 4), (wall, 10))
    assert (before[-1], sitting[-1], after[-1]) == ("empty", "p34", "empty")


def looks(engine, images, attention, step_s=2, spacing=1, jump_at=None):
    """Every face found is a candidate at the next look."""
    observer, seen = CameraObserver(LookTools(engine, spacing)), []
    observer.set_seats(CameraConfig((SEAT,)), {})
    for index, image in enumerate(images):
        if index == jump_at:
            observer.distrust()
        seen.append(observer.look(ArrayPicture(image), index * step_s, {1: attention}, step_s))
        tracks = {face.track for face in seen[-1].faces}
        attention = replace(attention, candidates=tracks, sitter=min(tracks, default=None))
    return seen


def described(seen):
    return [at for at, one in enumerate(seen) if one.faces and one.faces[0].vector is not None]


def test_an_unchanged_face_is_still_verified_every_ten_seconds(engine):
    seen = looks(engine, [Stage().draw(actor(NAMES[0]), 0)] * 20, Attention(2, 10))
    at = described(seen)
    assert max(np.diff(at)) == 4 and len(at) <= 5, (
        "a detector's box may settle, which costs one more"
    )
    assert [one.camera for one in seen[15:17]] == [CameraHealth.OK, CameraHealth.FROZEN]


def test_a_jump_that_leaves_the_head_as_it_was_costs_one_vector(neural):
    images = [Stage().draw(actor(NAMES[0]), 0)] * 6
    seen = looks(neural, images, Attention(2, 1000), jump_at=3)
    assert described(seen) == [0, 3]
    assert not seen[3].faces[0].interrupted


def test_no_picture_is_held_between_looks(classic):
    observer, picture = CameraObserver(LookTools(classic)), Stage().draw(actor(NAMES[0]), 0)
    observer.set_seats(CameraConfig((SEAT,)), {})
    observer.look(ArrayPicture(picture), 0, {1: Attention(2, 10)})
    held = weakref.ref(picture)
    del picture
    assert held() is None


def test_another_face_in_the_same_place_is_verified_at_once(engine):
    images = [Stage().draw(actor(name), 0) for name in NAMES[:6]]
    assert described(looks(engine, images, Attention(2, 1000))) == list(range(6))


def test_a_paused_seat_gives_a_preview_and_nothing_of_the_face(classic):
    attention = Attention(2, 0, crop=True, preview=True, paused=True)
    (seen,) = looks(classic, [Stage().draw(actor(NAMES[0]), 0)], attention)
    assert (seen.seats[0].usable, seen.faces) == (False, ())
    assert seen.seats[0].preview.startswith(b"\xff\xd8")


def test_a_paused_seat_on_a_shared_camera_is_not_searched(neural):
    image = np.hstack([Stage().draw(actor(name), 0) for name in NAMES[:2]])
    halves = [SEAT.model_copy(update={"id": n, "region": (n / 2, 0, 0.5, 1)}) for n in (0, 1)]
    observer = CameraObserver(LookTools(neural))
    observer.set_seats(CameraConfig(tuple(halves)), {})
    for paused, places in ((False, [[0], [1]]), (True, [[0]])):
        attention = {0: Attention(2, 0), 1: Attention(2, 0, paused=paused)}
        faces = observer.look(ArrayPicture(image), 0, attention).faces
        assert sorted(list(face.places) for face in faces) == places


def test_without_an_outline_a_hidden_sitter_who_moves_is_not_a_vacancy(neural, clips):
    images = [hidden(neural, image) for image in clips["p18"][::4]]
    seen = looks(neural, images, Attention(1, 0, occupied=True), 1)
    assert {one.seats[0].body for one in seen} == {None}
    assert all(any(one.seats[0].moving for one in seen[at : at + 3]) for at in range(len(seen) - 2))


def test_the_papers_spacing_takes_one_detection_in_ten(classic):
    images = [Stage().draw(actor(NAMES[0]), 0)] * 25
    assert described(looks(classic, images, Attention(0.04, 0), 0.04, spacing=10)) == [0, 10, 20]


def test_a_face_before_an_upside_down_camera_gets_no_vector(neural, in_one_place):
    image = cv2.resize(cv2.rotate(in_one_place["first"], cv2.ROTATE_180), (640, 640))
    faces = [face for one in looks(neural, [image] * 3, Attention(2, 0)) for face in one.faces]
    assert faces and all(face.vector is None for face in faces)
