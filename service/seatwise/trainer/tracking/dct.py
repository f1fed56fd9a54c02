"""The paper's features: low frequencies of each block of the face (section 3.4)."""

import cv2
import numpy as np
from scipy.fft import dctn

from seatwise.domain.people import Vector
from seatwise.domain.picture import Picture
from seatwise.vision.faces import Face

SIDE_PX = 56
ROWS, COLUMNS = (0, 1, 2, 1, 0), (1, 0, 0, 1, 2)
"""The five lowest frequencies in zigzag order, after the mean."""


class BlockDct:
    """Describes a face by the low frequencies of its blocks."""

    fingerprint = "dct-1"

    def describe(self, picture: Picture, face: Face) -> Vector:
        """245 values: five for each of 7 x 7 blocks of 8 x 8 pixels.

        Each block is scaled to about length one, so that strong edges do not drown the rest.
        """
        grey = cv2.cvtColor(picture.patch(face.box, (SIDE_PX, SIDE_PX)), cv2.COLOR_BGR2GRAY)
        blocks = grey.astype(np.float32).reshape(7, 8, 7, 8).swapaxes(1, 2)
        low = dctn(blocks, axes=(2, 3), norm="ortho")[:, :, ROWS, COLUMNS]
        vector: Vector = (low / (np.linalg.norm(low, axis=2, keepdims=True) + 10)).ravel()
        return vector
