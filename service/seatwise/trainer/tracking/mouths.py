"""How much a mouth moves from frame to frame (the paper's section 3.3)."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from seatwise.trainer.tracking.segments import VideoFrame, shrink_for
from seatwise.vision.faces import Face

FACE_PX = 56
WIDTH_PX, HEIGHT_PX = 44, 52
MOUTH_Y_PX = 36
"""A patch shows a face at `FACE_PX`, from the eyes down, with the mouth's centre in this row."""
MOUTH = slice(30, 44), slice(13, 31)
NOSE = slice(14, 28), slice(10, 34)
SEARCH_PX = 3
USUAL_PLACE = (0.5, 0.78)
"""Of a mouth in a box from a cascade, which gives no landmarks."""


def mouth_patches(
    frames: Sequence[VideoFrame], boxes: NDArray[np.float64], faces: Mapping[int, Face]
) -> NDArray[np.uint8]:
    """(frames, HEIGHT_PX, WIDTH_PX). `faces` are the detections, by index into `frames`."""
    anchors = sorted(faces)
    known = np.array([_place(faces[at]) for at in anchors])
    places = np.column_stack([np.interp(range(len(frames)), anchors, axis) for axis in known.T])
    sizes = np.sqrt(boxes[:, 2] * boxes[:, 3])
    shrink = shrink_for(float(np.median(sizes)))
    mouths = (boxes[:, :2] + places * boxes[:, 2:]) / shrink
    patches = np.empty((len(frames), HEIGHT_PX, WIDTH_PX), np.uint8)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    steps = sizes / shrink / FACE_PX
    for frame, (x, y), step, patch in zip(frames, mouths, steps, patches, strict=True):
        warp = np.array([[step, 0, x - step * WIDTH_PX / 2], [0, step, y - step * MOUTH_Y_PX]])
        size = WIDTH_PX, HEIGHT_PX
        cv2.warpAffine(frame.grey(shrink), warp, size, patch, flags, cv2.BORDER_REPLICATE)
    return patches


def mouth_motion(patches: NDArray[np.uint8]) -> NDArray[np.float32]:
    """(frames,): the mouth's change since the frame before, over the nose's; NaN in the first.

    A turning head, flicker and compression change both alike, and speech only the mouth. So the
    ratio is under 1 for a listener, whatever the light and the size of the face.
    """
    smooth = np.array([cv2.GaussianBlur(p.astype(np.float32), (0, 0), 0.8) for p in patches])
    motion = np.full(len(patches), np.nan, np.float32)
    if len(patches) > 1:
        noise = 0.01 * (smooth[1:, 8:46, 8:36].mean(axis=(1, 2)) + 5)
        motion[1:] = _change(smooth, MOUTH) / (_change(smooth, NOSE) + noise)
    return motion


def _change(patches: NDArray[np.float32], region: tuple[slice, slice]) -> NDArray[np.float32]:
    """(frames - 1,): the root mean squared difference at the best place in the search window."""
    rows, columns = region
    window = tuple(slice(part.start - SEARCH_PX, part.stop + SEARCH_PX) for part in region)
    before = patches[:-1, rows, columns]
    after = np.empty_like(before)
    for patch, template, best in zip(patches[1:], before, after, strict=True):
        x, y = cv2.minMaxLoc(cv2.matchTemplate(patch[window], template, cv2.TM_SQDIFF))[2]
        best[:] = patch[window][y : y + len(best), x : x + best.shape[1]]
    # What a shift by a part of a pixel or a change of light explains is no motion either.
    down, across = np.gradient(before + after, axis=(1, 2))
    causes = np.stack([down, across, np.ones_like(down)], axis=1).reshape(len(before), 3, -1)
    difference = (after - before).reshape(len(before), -1, 1)
    normal = causes @ causes.mT + np.eye(3, dtype=np.float32)
    rest = difference - causes.mT @ np.linalg.solve(normal, causes @ difference)
    change: NDArray[np.float32] = rest.std(axis=(1, 2))
    return change


def _place(face: Face) -> tuple[float, float]:
    """The mouth's centre, as shares of the box."""
    if face.landmarks is None:
        return USUAL_PLACE
    x, y = face.landmarks[3:].mean(axis=0).tolist()
    return (x - face.box.x) / face.box.width, (y - face.box.y) / face.box.height
