"""Collects one sitter's face from the looks at a seat. Synchronous, with the time passed in."""

import uuid

import numpy as np

from seatwise.domain.looks import CameraHealth, FaceFault, SeatLook, Seen
from seatwise.domain.people import LIVE, Sample
from seatwise.enrolment.draft import Source
from seatwise.enrolment.samples import SAMPLES_PER_CLIP, varied
from seatwise.recognition.scores import Likeness

ENOUGH_LOOKS, MIN_LOOKS = 8, 3
MIN_DURATION_S, CAPTURE_TIMEOUT_S = 3.0, 12.0
EMPTY_S = 3.0
SAME_SITTER = 2.0
"""Within one sitting, a look must match the first ones by this log-likelihood ratio."""
SHARE_OF_FIRST = 0.4
"""And by this share of the ratio between the first two, which keeps a lookalike out. Both
are set by judgement."""
REFUSED_AS_PICTURE = (
    "the face looks like a picture; ask them to move, or mark it as a real person at its seat"
)
HINTS = {
    FaceFault.TURNED: "Look at the camera",
    FaceFault.SMALL: "Come closer to the camera",
    FaceFault.DARK: "More light on the face, please",
    FaceFault.BLURRED: "Hold still",
}


class LiveCapture:
    """The samples taken so far, and the hint to show to the sitter."""

    def __init__(self, likeness: Likeness, started_at: float) -> None:
        self.hint = "Look at the camera"
        self._likeness, self._started_at = likeness, started_at
        self._samples: list[Sample] = []
        self._face_id: int | None = None
        self._rivals, self._least_ratio = 0, SAME_SITTER
        self._interrupted = False
        self._occupied: bool | None = None
        """None before the first look."""
        self._fault = "no picture came; check the seat's camera"

    @property
    def share_done(self) -> float:
        return min(len(self._samples) / ENOUGH_LOOKS, 1.0)

    def finished(self, now: float) -> bool:
        took_s = now - self._started_at
        enough = len(self._samples) >= ENOUGH_LOOKS and took_s >= MIN_DURATION_S
        empty = self._occupied is False and took_s >= EMPTY_S
        return self._interrupted or enough or empty or took_s >= CAPTURE_TIMEOUT_S

    def add(self, look: SeatLook) -> None:
        """Only the sitter's face is taken, and so never a picture's."""
        self._occupied = self._occupied or look.seen in (Seen.FACE, Seen.OCCUPIED)
        camera, face = look.observation.camera, look.face
        self._face_id = look.face_id if self._face_id is None else self._face_id
        self._interrupted |= look.face_id not in (None, self._face_id)
        if self._interrupted:
            return
        if camera is not CameraHealth.OK:
            self.hint = f"The camera is {camera}"
            self._fault = look.observation.problem or f"the camera is {camera}; check it"
        elif look.seen is Seen.PICTURE:
            self.hint, self._fault = "Move a little, please", REFUSED_AS_PICTURE
        elif look.seen is Seen.VACANT:
            self.hint, self._fault = "Sit down, please", "nobody is in the seat; ask them to sit"
            self._interrupted = bool(self._samples)
        elif face is None:
            self.hint, self._fault = (
                HINTS[FaceFault.TURNED],
                "no face showed; ask them to face the camera",
            )
        elif face.fault:
            self.hint = HINTS[face.fault]
            self._fault = f"the face is {face.fault}; tell them: {self.hint.lower()}"
        elif face.crop and face.vector is not None:
            fingerprint, digest = look.observation.fingerprint, f"live-{uuid.uuid4().hex}"
            self._add(Sample(face.crop, face.quality, face.vector, fingerprint, digest))

    def source(self, name: str) -> Source:
        changed = "the sitter changed during the capture"
        if len(self._samples) < MIN_LOOKS:
            fault = f"{changed}; try again" if self._interrupted else self._fault
            return Source(name, origin=LIVE, refusal=fault)
        warning = f"{changed}, and only the first was kept; check the face"
        samples = varied(self._samples, SAMPLES_PER_CLIP)
        return Source(name, samples, LIVE, warning=warning if self._interrupted else None)

    def _add(self, sample: Sample) -> None:
        first = [one.vector for one in self._samples[:MIN_LOOKS]]
        if first:
            ratio = self._likeness.same_person(sample.vector, np.stack(first))
            self._rivals += ratio < SAME_SITTER
            self._interrupted = self._rivals >= MIN_LOOKS
            if ratio < self._least_ratio:
                return
            if len(first) == 1:
                self._least_ratio = max(SAME_SITTER, ratio * SHARE_OF_FIRST)
        self._samples.append(sample)
        self._rivals, self._fault = 0, "too few clear looks came; try again"
        self.hint = "Good. Now turn your head a little" if self.share_done >= 0.5 else "Good"
