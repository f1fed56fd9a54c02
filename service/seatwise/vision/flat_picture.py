"""Tells a moving face from a moving picture of one, with no model.

However a flat picture is moved, a homography maps one view of it onto the next. A real face blinks,
talks and turns, which leaves a local difference that no homography explains.

The thresholds were tuned on the clips and prints of `benchmarks.accuracy pictures`, and on the
pictures in the composed scenes.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from seatwise.domain.picture import Box, Picture
from seatwise.vision.appearance import Floats

SIDE_PX, MARGIN_PX = 48, 8
INNER_FACE = 0.8
"""The compared square in face sizes: brows to chin, without hair or background."""
MIN_CORRELATION = 0.6
"""Under this, the alignment has failed or the face is another, so the pair proves nothing."""
MIN_LOCAL_CHANGE = 0.08
"""Of the data that this was chosen on, none of 431 composed pictures passed, not even blurred and
shaken at 250 kb/s, and 205 of 206 clips of people did within 3 s."""
FAINT_CHANGE, MAX_POSES = 0.03, 7
"""A look that differs by the first is worth keeping, since slow movement adds up. Nearly all looks
at a picture stay under it, so that a picture costs one comparison a look."""
NOISE_WEIGHT, QUIET_SHARE = 3.0, 0.2
"""Noise and compression change the whole face a little, even its quietest fifth. So many times
that level is taken off."""
EDGE_SHARE = 0.4
"""Compression errs most at strong edges. This share of the noise is taken to grow with them."""
FAINT_CONTRAST = 0.5
"""In square roots of a grey level. The change of a face with only this contrast counts half."""
MAX_SHIFT = 0.3
"""In face sizes. A face that moved further between two looks is too blurred to compare."""
BOX_JITTER = 1.25
"""A detector's box for one face varies this much in size, which is too much to align."""
FIXED_AFTER_LOOKS = 5
"""After so many flat looks in a row, a face is remembered as a picture that may be fixed there."""
UNCHANGED_CORRELATION, COVERED_CORRELATION = 0.97, 0.5
"""A fixed picture is partly covered if, with no alignment, two ninths of it match better than the
first and one matches worse than the second. In the stillest clips of people, none fell under 0.7.
"""

_DOWN, _ACROSS = np.mgrid[-1 : 1 : SIDE_PX * 1j, -1 : 1 : SIDE_PX * 1j].astype(np.float32)
_INNER = np.s_[MARGIN_PX:-MARGIN_PX, MARGIN_PX:-MARGIN_PX]


@dataclass(frozen=True, slots=True, eq=False)
class _Pose:
    """A face's band-passed grey values, with a margin in which to align it."""

    detail: Floats
    inside: Floats
    """1 where the pixel is well inside the picture, else 0."""

    @classmethod
    def of(cls, picture: Picture, face: Box) -> _Pose:
        side_px = SIDE_PX + 2 * MARGIN_PX
        square = face.square(INNER_FACE * side_px / SIDE_PX)
        double = cv2.cvtColor(picture.patch(square, (2 * side_px,) * 2), cv2.COLOR_BGR2GRAY)
        grey = np.sqrt(cv2.resize(double, (side_px, side_px)) + np.float32(4))
        detail = cv2.GaussianBlur(grey, (0, 0), 0.9) - cv2.GaussianBlur(grey, (0, 0), 3)
        step = square.width / side_px
        across, down = (start + step * np.arange(side_px) for start in (square.x, square.y))
        inside = np.outer(
            (down > 4 * step) & (down < picture.height - 4 * step),
            (across > 4 * step) & (across < picture.width - 4 * step),
        ).astype(np.float32)
        return cls(np.asarray(detail * inside, np.float32), inside)


class FlatPictureCheck:
    """Tells whether a face moves as no flat picture can.

    It follows the poses of one face.

    One odd look, such as a damaged frame or a passing hand, makes a second pose. So only three
    poses that all differ from each other count as movement.
    """

    def __init__(self) -> None:
        self._poses: dict[_Pose, set[_Pose]] = {}
        """Oldest first, each with the earlier ones from which it differs."""
        self._box: Box | None = None
        self._flat_looks = 0
        self._fixed: tuple[Box, _Pose] | None = None
        """The face when it had last been flat for a while, and where it was."""

    def restart(self) -> None:
        """The next look may show another face. A fixed picture is known by its pixels anyway."""
        self._poses, self._box, self._flat_looks = {}, None, 0

    def moved(self, picture: Picture, face: Box) -> bool | None:
        """False if this look repeats all the poses that are kept, and None if it proves nothing."""
        last = self._box or face
        if face.distance(last) > MAX_SHIFT * face.size:
            self._poses.clear()
        elif 1 / BOX_JITTER < face.size / last.size < BOX_JITTER:
            face = face.square(last.size / face.size)
        self._box = face
        pose = _Pose.of(picture, face)
        moved = self._compare(pose)
        self._flat_looks = self._flat_looks + 1 if moved is False else 0
        if self._flat_looks >= FIXED_AFTER_LOOKS:
            self._fixed = face, pose
        if moved and self._fixed and _is_partly_covered(picture, *self._fixed):
            return None  # something moves in front of the picture, such as a bowed head
        return moved

    def _compare(self, pose: _Pose) -> bool | None:
        poses = self._poses
        measured = {earlier: _local_change(earlier, pose) for earlier in poses}
        changes = {earlier: change for earlier, change in measured.items() if change is not None}
        different = {earlier for earlier, change in changes.items() if change >= MIN_LOCAL_CHANGE}
        if any(poses[earlier] & different for earlier in different):
            self._poses = {pose: set()}
            return True
        if changes and max(changes.values()) < FAINT_CHANGE:
            self._poses = {next(iter(changes)): set()}
        else:
            self._poses = dict([*poses.items(), (pose, different)][-MAX_POSES:])
        return False if changes and not different else None


def _is_partly_covered(picture: Picture, face: Box, earlier: _Pose) -> bool:
    side_px = SIDE_PX // 3
    then, now = (
        pose.detail[_INNER].reshape(3, side_px, 3, side_px)
        for pose in (earlier, _Pose.of(picture, face))
    )
    norms = np.sqrt((then**2).sum(axis=(1, 3)) * (now**2).sum(axis=(1, 3)))
    ninths = np.sort((then * now).sum(axis=(1, 3)) / (norms + 1e-6), axis=None)
    return bool(ninths[-2] > UNCHANGED_CORRELATION and ninths[0] < COVERED_CORRELATION)


def _local_change(earlier: _Pose, later: _Pose) -> float | None:
    """The largest local difference that is left after alignment, relative to the contrast."""
    known = earlier.detail[_INNER]
    homography = _align(known, later.detail)
    if homography is None:
        return None
    flags, size = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP, (SIDE_PX, SIDE_PX)
    found, inside = (
        np.asarray(
            cv2.warpPerspective(one, homography, size, None, flags, cv2.BORDER_REPLICATE),
            np.float32,
        )
        for one in (later.detail, later.inside)
    )
    known_spread, found_spread = float(known.std()), float(found.std())
    known, found = known / np.float32(known_spread), found / np.float32(found_spread)

    # Take out what a change of light or focus explains: gains, and second derivatives.
    mean = (known + found) / 2
    blurs = [cv2.Sobel(mean, -1, across, 2 - across) for across in range(3)]
    terms = [mean, mean * _ACROSS, mean * _DOWN, np.ones_like(mean), *blurs]
    basis, difference = np.stack(terms).reshape(len(terms), -1), (known - found).ravel()
    weights = np.linalg.solve(basis @ basis.T + 1e-3 * np.eye(len(basis)), basis @ difference)
    left = (difference - weights @ basis).reshape(size).astype(np.float32)

    counted = (np.minimum(earlier.inside[_INNER], inside) > 0.99)[3:-3, 3:-3]
    if counted.mean() < 0.5:
        return None
    noise = 1 - EDGE_SHARE + EDGE_SHARE * cv2.GaussianBlur(mean**2, (0, 0), 3)
    local = np.sqrt(cv2.GaussianBlur(left**2, (0, 0), 2) / noise)[3:-3, 3:-3][counted]
    contrast = (known_spread + found_spread) / 2
    change = float(local.max() - NOISE_WEIGHT * np.quantile(local, QUIET_SHARE))
    return change * contrast / (contrast + FAINT_CONTRAST)


def _align(known: Floats, later: Floats) -> Floats | None:
    """(3, 3): from `known` to `later`. A shift, then an affine map at half size, lead up to it."""
    left, top = cv2.minMaxLoc(cv2.matchTemplate(later, known, cv2.TM_CCOEFF_NORMED))[3]
    affine = np.array([[1, 0, left / 2], [0, 1, top / 2]], np.float32)
    homography = np.eye(3, dtype=np.float32)
    stop = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 5e-4
    everywhere = np.empty(0, np.uint8)
    try:
        halves = cv2.pyrDown(known), cv2.pyrDown(later)
        rough = cv2.findTransformECC(*halves, affine, cv2.MOTION_AFFINE, stop, everywhere, 1)[1]
        homography[:2] = rough * np.array([1, 1, 2], np.float32)
        correlation, exact = cv2.findTransformECC(
            known, later, homography, cv2.MOTION_HOMOGRAPHY, stop, everywhere, 1
        )
    except cv2.error:  # how OpenCV says that it did not converge
        return None
    return np.asarray(exact, np.float32) if correlation >= MIN_CORRELATION else None
