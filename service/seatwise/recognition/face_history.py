"""The looks at one face, and when they amount to a name.

Unless a threshold says otherwise, it was set by judgement with the clips of `benchmarks.accuracy
sitters strangers` in view.
"""

from collections import deque
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from seatwise.config.recognition import WindowConfig
from seatwise.domain.people import Vector, Vectors
from seatwise.recognition.scores import Likeness, Scores, Window

MIN_QUALITY = 0.08
"""A worse look is no evidence at all."""
TELLING_QUALITY = 0.35
"""A worse look is no evidence that the face has become another's."""
PROMISING, HOPELESS = 0.5, 0.25
"""Probabilities at which more looks may, and will not, bring a name."""
KEEP = 2 / 3
"""A name comes at the threshold, and goes only when its average falls under this share of it."""
FIRM = 0.98
"""A name that has reached this average stays with the face, through looks too poor to earn it."""
CLEARLY_OTHER, LIKELY_SAME = -4.0, 1.0
"""Log-likelihood ratios between a look and the earlier ones."""
SAME_BASE, SAME_SHARE = 2.0, 1 / 8
"""A look is clearly of the same face at this ratio, plus this share of a perfect match's. That is
about 6.5 for `neural` and 3.3 for `classic`: just over what two people at one camera reached."""
MAX_EXCUSED = 0.3
"""A hand on the face costs about this much quality. To excuse more would let anyone pass."""
SETTLING_LOOKS = 5
MAX_ANCHORS = 6


@dataclass(frozen=True, slots=True)
class ScoredLook:
    """One look at one face, with its vector and its scores."""

    scores: Scores
    vector: Vector
    quality: float
    at: float


@dataclass(frozen=True, slots=True)
class NamingRules:
    """The settings by which looks turn into a name."""

    likeness: Likeness
    window: WindowConfig
    threshold: float

    def is_telling(self, look: ScoredLook) -> bool:
        return look.quality >= TELLING_QUALITY or look.scores.decide(self.threshold) is not None


class Resemblance(Enum):
    """How much a look is like the earlier looks at a face."""

    SAME = auto()
    LIKELY = auto()
    UNCLEAR = auto()
    OTHER = auto()


class FaceHistory:
    """One face's window of scores, and the vectors by which that face is known again."""

    def __init__(self, face_id: int, rules: NamingRules, person_id: str | None = None) -> None:
        """`person_id` is a name held over from before a restart."""
        self.id, self.person_id = face_id, person_id
        self.window = Window(rules.window.looks)
        self.settled = False
        self.holds_in_one_camera = True
        """The match was once good enough for its name even in a gallery of the room's cameras."""
        self.telling_since: float | None = None
        self.may_be: frozenset[int] = frozenset()
        self._rules, self._firm = rules, False
        self._last_name = person_id
        """The name that it has, or had until poor looks wore the window down."""
        self._anchors: deque[tuple[Vector, float]] = deque(maxlen=MAX_ANCHORS)
        """Vectors and qualities of looks that were beyond doubt of this face."""

    @property
    def vectors(self) -> Vectors:
        return np.array([vector for vector, _ in self._anchors], np.float32)

    @property
    def has_vectors(self) -> bool:
        return bool(self._anchors)

    def know_by(self, vectors: Vectors, quality: float) -> None:
        """From now on, this is the face in these vectors."""
        self._anchors = deque(((vector, quality) for vector in vectors), MAX_ANCHORS)

    def forget_name(self) -> None:
        self.person_id, self._last_name, self._firm = None, None, False
        self.window.clear()

    def ratio(self, look: ScoredLook) -> tuple[float, float]:
        """The log-likelihood ratio that the look is of this face, and the least that is clear."""
        usual = sum(quality for _, quality in self._anchors) / len(self._anchors)
        match, perfect = self._rules.likeness.same_sitter(look.vector, self.vectors)
        impairment = min(max(1 - look.quality / usual, 0), MAX_EXCUSED)
        return match + impairment * perfect, SAME_BASE + SAME_SHARE * perfect

    def compare(self, look: ScoredLook) -> Resemblance:
        named = look.scores.decide(self._rules.threshold)
        if named and named == self._last_name:
            return Resemblance.SAME
        if not self._anchors:
            refuted = self.person_id and look.scores.of(self.person_id) < PROMISING
            return Resemblance.OTHER if refuted else Resemblance.UNCLEAR
        ratio, clear = self.ratio(look)
        if ratio >= clear:
            return Resemblance.SAME
        if named or ratio < CLEARLY_OTHER:
            return Resemblance.OTHER
        return Resemblance.LIKELY if ratio >= LIKELY_SAME else Resemblance.UNCLEAR

    def add(self, look: ScoredLook, resemblance: Resemblance = Resemblance.SAME) -> None:
        """Take in a look that is, or may be, of this face."""
        rules, scores, same = self._rules, look.scores, resemblance is Resemblance.SAME
        if self.telling_since is None and rules.is_telling(look):
            self.telling_since = look.at
        share = scores.of(self.person_id)
        contested = 1 - scores.stranger - share >= HOPELESS
        excused = same or resemblance is Resemblance.LIKELY or not rules.is_telling(look)
        if excused and self._firm and share < rules.threshold and not contested:
            return
        self.window.add(scores, look.quality if rules.window.weighted else 1.0)
        average, looks = self.window.average(), len(self.window)
        min_looks = min(rules.window.min_looks, rules.window.looks)
        keep = KEEP * rules.threshold if looks >= SETTLING_LOOKS else HOPELESS
        if average.of(self.person_id) < keep:
            self.person_id, self._firm = None, False
        if self.person_id is None and looks >= min_looks and same:
            self.person_id = average.decide(rules.threshold)
            self._last_name = self.person_id or self._last_name
            self.holds_in_one_camera = self.person_id is None
        self.holds_in_one_camera |= average.holds_in_one_camera(rules.threshold)
        self._firm |= average.of(self.person_id) >= FIRM
        # Later looks are compared only with looks that confirmed the name, so it cannot drift.
        if scores.of(self.person_id) >= rules.threshold or (same and not self.person_id):
            self._anchors.append((look.vector, look.quality))
        hopeless = looks >= max(min_looks, SETTLING_LOOKS) and average.of(average.leader) < HOPELESS
        self.settled |= hopeless or looks == rules.window.looks or self.person_id is not None

    def might_be_named(self, scores: Scores) -> bool:
        """Whether more looks like the one with these scores might bring a name, or another."""
        if self.person_id:
            return scores.leader != self.person_id and scores.of(scores.leader) >= PROMISING
        return not self.settled or scores.of(scores.leader) >= PROMISING

    def reconsider(self, scores: Scores) -> bool:
        """Given a look scored against a changed gallery, start afresh if a name may come."""
        if self.person_id or scores.of(scores.leader) < PROMISING:
            return False
        if self.window.average().of(scores.leader) >= HOPELESS:
            return False
        self.window.clear()
        return True
