"""Made-up people whose vectors follow a prior, for tests of the maths."""

import numpy as np

from seatwise.config.recognition import RecognitionConfig
from seatwise.recognition.plda import load_prior
from seatwise.tools.evaluation.trials import classifier_of

FINGERPRINT = "sface-1"


class Population:
    def __init__(self, seed=0, fingerprint=FINGERPRINT):
        self.prior, self._random = load_prior(fingerprint), np.random.default_rng(seed)
        self._to_vector = np.linalg.pinv(self.prior.axes)

    def person(self):
        """A point in the prior's space."""
        return self.noise() * np.sqrt(self.prior.between)

    def noise(self):
        return self._random.standard_normal(len(self.prior.between))

    def face(self, point, spread=1.0):
        """A spread of 1 is another day, and 0.4 about another moment of one sitting."""
        point = point + spread * self.noise()
        return (point @ self._to_vector + self.prior.mean).astype(np.float32)

    def gallery(self, size):
        return {f"other {number}": [self.face(self.person())] for number in range(size)}


def fitted(samples, **settings):
    return classifier_of(FINGERPRINT, RecognitionConfig(**settings), samples)
