from itertools import islice, repeat

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seatwise.domain.picture import ArrayPicture, Box
from seatwise.trainer.tracking import segments
from seatwise.trainer.tracking.dct import BlockDct
from seatwise.trainer.tracking.detection import aggregate, classic_faces
from seatwise.trainer.tracking.klt import fit
from seatwise.trainer.tracking.paths import trace
from seatwise.trainer.tracking.segments import Cuts, VideoFrame, split
from seatwise.trainer.tracking.tracker import load_tracker
from seatwise.vision.faces import Face
from tests.trainer.recordings import FPS, clip, listening


def texture(seed, size=(320, 240)):
    coarse = np.random.default_rng(seed).integers(0, 256, (30, 40, 3), np.uint8)
    return cv2.resize(coarse, size, interpolation=cv2.INTER_CUBIC)


def framed(images):
    return (VideoFrame(at / FPS, ArrayPicture(image)) for at, image in enumerate(images))


def tracks_of(images, engine="neural"):
    tracker = load_tracker(engine)
    return tracker.tracks([t for t, _ in tracker.pieces(part)] for part in split(framed(images)))


def test_a_cut_is_seen_even_where_the_colours_only_change_places():
    scene = np.zeros((72, 128, 3), np.uint8)
    scene[:, :64], scene[:, 64:] = (200, 40, 40), (40, 40, 200)
    pan = [np.roll(scene, step, axis=1) for step in range(0, 10, 2)]
    cuts = Cuts()
    starts = [cuts.starts_shot(image) for image in [*pan, scene[:, ::-1].copy()]]
    assert starts == [True, False, False, False, False, True]


def test_a_shot_without_end_comes_in_bounded_segments_that_miss_no_frame():
    parts = list(islice(split(framed(repeat(texture(0)))), 3))
    assert [part.continues for part in parts] == [False, True, True]
    assert all(len(part.times_s) <= segments.MAX_DURATION_S * FPS + 3 for part in parts)
    times_s = sorted({time_s for part in parts for time_s in part.times_s})
    assert times_s == [at / FPS for at in range(len(times_s))]


def test_detections_are_averaged_and_lone_or_overlapping_ones_dropped():
    face = [Box(100 + step, 100, 50, 50) for step in (-2, 0, 2, 4)]
    inside, lone = [Box(110, 110, 15, 15)] * 3, [Box(300, 0, 50, 50)] * 2
    assert aggregate(lone + inside + face, 3) == [(Box(101, 100, 50, 50), 4)]


@given(st.floats(0.6, 1.8), st.floats(-200, 200))
def test_the_fit_finds_scale_and_centre_and_rejects_a_point_on_the_background(scale, x):
    offsets = np.random.default_rng(0).uniform(-25, 25, (50, 2))
    points = (x, 7) - scale * offsets
    centre, found, agree = fit(points, offsets)
    assert [*centre, found] == pytest.approx([x, 7, scale], abs=1e-6) and agree.all()
    points[3] += 30
    assert np.flatnonzero(~fit(points, offsets)[2]).tolist() == [3]


def test_detections_are_followed_both_ways_and_merge_into_one_path():
    def moved(at):
        zoom = 1 + at / 100
        warp = np.array([[zoom, 0, 2 * at], [0, zoom, 0]])
        return cv2.warpAffine(texture(0), warp, (320, 240)), Box(
            80 * zoom + 2 * at, *[70 * zoom] * 3
        )

    images, boxes = zip(*map(moved, range(20)), strict=True)
    frames = list(framed([*images, np.zeros_like(images[0])]))
    (path,) = trace(frames, {at: [Face(boxes[at], 1.0)] for at in (6, 12)})
    assert all(
        Box(*row).similarity(box) > 0.95 for row, box in zip(path.boxes, boxes, strict=False)
    )
    assert path.quality[:20].all() and not path.quality[20]


def test_dct_features_are_245_values_that_ignore_brightness():
    image, face = texture(0) // 2, Face(Box(50, 50, 112, 112), 1.0)
    dark, light = (BlockDct().describe(ArrayPicture(image + more), face) for more in (0, 100))
    assert dark.shape == (245,) and dark.std() > 0.1
    np.testing.assert_allclose(dark, light, atol=0.03)


@pytest.mark.parametrize("degrees", [-12, 0, 12])
def test_the_cascades_find_a_tilted_face_once(data, degrees):
    image = clip(data / "grid/s1/1.mp4")[0]
    turn = cv2.getRotationMatrix2D((140, 150), degrees, 1)
    (face,) = classic_faces(ArrayPicture(cv2.warpAffine(image, turn, image.shape[1::-1])))
    assert face.box.centre == pytest.approx((140, 150), abs=20)


def test_a_talking_mouth_moves_and_a_swaying_head_does_not(data, models):
    talking = clip(data / "grid/s30/1.mp4")
    (speaker,), (listener,) = tracks_of(talking), tracks_of(listening(talking, 75))
    assert np.mean(speaker.motion > 0.8) > 0.35 and np.mean(listener.motion > 0.8) < 0.05


@pytest.mark.parametrize("fade", [1, 25])
def test_a_track_ends_where_its_tile_passes_to_someone_else(data, models, fade):
    one, other = (clip(data / f"grid/{person}/1.mp4") for person in ("s1", "s2"))
    other = [np.roll(image, -20, axis=1) for image in other]
    shares = np.linspace(0, 1, fade + 2)[1:-1]
    blend = [cv2.addWeighted(one[-1], 1 - share, other[0], share, 0) for share in shares]
    room = texture(0, (640, 256))
    tracks = tracks_of(np.hstack([tile, room]) for tile in [*one[25:], *blend, *other[:50]])
    spans = [track.times_s[[0, -1]] for track in tracks]
    assert spans[0][0] == 0 and spans[-1][1] == (99 + fade) / FPS
    assert not any(start_s < 1.9 and end_s > 2.1 + fade / FPS for start_s, end_s in spans)
