"""Enrols whoever tries the demo, from their own webcam or clip."""

import time

from seatwise.capture.kinds import make_camera
from seatwise.config.seats import CameraConfig, SeatConfig
from seatwise.domain.errors import Refused, SeatwiseError
from seatwise.domain.people import Person, Sample
from seatwise.enrolment.enroller import Enroller
from seatwise.enrolment.samples import SAMPLES_A_CLIP, of_one_person, varied
from seatwise.vision.portrait import find_portrait

ENOUGH_LOOKS = 10
CAPTURE_TIMEOUT_S = 20


def enrol_newcomer(enroller: Enroller, seat: SeatConfig, name: str) -> None:
    engine, camera = enroller.engine, make_camera(CameraConfig((seat,)))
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
    chosen = varied(of_one_person(enroller.likeness, samples), SAMPLES_A_CLIP)
    enroller.gallery.add(Person(name), chosen, "live")
