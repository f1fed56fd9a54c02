"""Enrols whoever tries the demo, from their own webcam or clip."""

import time

from seatwise.capture.kinds import make_camera
from seatwise.config.seats import CameraConfig, SeatConfig
from seatwise.domain.errors import Refused, SeatwiseError
from seatwise.domain.people import LIVE, Sample
from seatwise.enrolment.draft import Draft, Entry, Source
from seatwise.enrolment.roster import Listing
from seatwise.enrolment.samples import SAMPLES_PER_CLIP, of_one_person, varied
from seatwise.vision.engine import Engine
from seatwise.vision.portrait import find_portrait

ENOUGH_LOOKS = 10
CAPTURE_TIMEOUT_S = 20


def draft_of_newcomer(engine: Engine, seat: SeatConfig, name: str) -> Draft:
    camera = make_camera(CameraConfig((seat,)))
    samples: list[Sample] = []
    reason = "no picture came"
    camera.start()
    try:
        deadline = time.monotonic() + CAPTURE_TIMEOUT_S
        while len(samples) < ENOUGH_LOOKS and (now := time.monotonic()) < deadline:
            if problem := camera.problem(now):
                raise SeatwiseError(f"{problem}.")
            try:
                if frame := camera.frame(now):
                    samples.append(find_portrait(engine, frame.picture).sample(engine, str(now)))
            except Refused as refusal:
                reason = str(refusal)
            time.sleep(0.25)
    finally:
        camera.stop()
        camera.join(2)
    if not samples:
        raise SeatwiseError(f"Cannot enrol from {seat.source}: {reason}.")
    source = Source("camera", varied(of_one_person(samples) or samples[:1], SAMPLES_PER_CLIP), LIVE)
    return Draft([Entry(Listing(name), sources={source.name: source}, decision="approve")])
