"""MiniFASNetV2, which tells a print or a screen from a real face by its texture and its edges."""

import logging
from typing import Any

import cv2
import numpy as np

from seatwise.config.recognition import EngineName
from seatwise.domain.picture import Box, Picture
from seatwise.vision import models
from seatwise.vision.appearance import Floats

log = logging.getLogger(__name__)

SIDE_PX = 80
SURROUNDINGS = 2.7
"""The model was trained on the face's box enlarged this many times."""
REAL = 1
"""Which of the three logits stands for a real face."""
TEST_INPUT = (np.arange(3 * SIDE_PX**2, dtype=np.float32) % 251).reshape(1, 3, SIDE_PX, SIDE_PX)
TEST_LOGITS = (-4.358, -2.313, 6.673)
"""What the export that Seatwise was tested with answers to `TEST_INPUT`."""

WITHOUT_IT = "a printed photo that is waved before a camera can be named"
HOW_TO_GET_IT = (
    "Run `seatwise models fetch` with internet, or copy minifasnet_v2.onnx into the folder in "
    "SEATWISE_MODELS. Then restart."
)


class PrintModel:
    """MiniFASNetV2, which tells a real face from a print. Any number of threads may share one."""

    def __init__(self, engine: EngineName) -> None:
        """Raises `ModelsMissing`. The classic engine downloads nothing by itself."""
        path = models.locate(models.MINIFASNET, download=engine == "neural")
        try:
            self._session: Any = models.open_session(models.MINIFASNET, path)
            as_tested = np.allclose(self._logits(TEST_INPUT), TEST_LOGITS, atol=0.1)
        except Exception:  # onnxruntime's errors share no other base class
            as_tested = False
        if not as_tested:
            raise models.ModelsMissing(f"The model {path} does not answer as MiniFASNetV2 does")

    def realness(self, picture: Picture, face: Box, within: Box) -> float:
        """The probability of a real face. Only what lies `within` that box is looked at."""
        factor = min(SURROUNDINGS, within.width / face.width, within.height / face.height)
        (x, y), width, height = face.centre, face.width * factor, face.height * factor
        left = min(max(x - width / 2, within.x), within.x + within.width - width)
        top = min(max(y - height / 2, within.y), within.y + within.height - height)
        # The model was trained on plain linear resizing, and takes a smoother picture for a print.
        image = cv2.resize(picture.view(Box(left, top, width, height)).image, (SIDE_PX, SIDE_PX))
        logits = self._logits(np.ascontiguousarray(image.transpose(2, 0, 1)[None], np.float32))
        return float(np.exp(logits[REAL] - np.logaddexp.reduce(logits)))

    def _logits(self, bgr: Floats) -> Floats:
        logits: Floats = self._session.run(None, {self._session.get_inputs()[0].name: bgr})[0][0]
        return logits


def print_model_if_at_hand(engine: EngineName) -> PrintModel | None:
    try:
        return PrintModel(engine)
    except models.ModelsMissing as error:
        log.warning("%s, so %s. %s", error.cause, WITHOUT_IT, HOW_TO_GET_IT)
        return None
