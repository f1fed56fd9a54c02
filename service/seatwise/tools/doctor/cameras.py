"""Watches each camera for a few seconds, as the daemon would, and judges what it sends."""

import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from threading import Semaphore

from seatwise.capture.camera import Camera
from seatwise.capture.kinds import make_camera
from seatwise.config.seats import CameraConfig, SeatConfig, cameras_of
from seatwise.domain.picture import Picture, Region, RotatedPicture
from seatwise.host.concurrency import usable_cores
from seatwise.tools.doctor.results import CheckResult, Installation, fail, failure, ok, warn
from seatwise.vision.appearance import Scene
from seatwise.vision.engine import Engine
from seatwise.vision.faces import Face, choose, judge
from seatwise.vision.models import ModelsMissing
from seatwise.vision.portrait import MIN_SHARPNESS
from seatwise.vision.tracker import FaceTracker, SearchArea
from seatwise.vision.upright import TURNS, turn_needed

AT_ONCE = 32
FIRST_PICTURE_S = 15
GOP_WATCH_S = 3.6
MAX_GOP_S = 2.3
MAX_PIXELS = 1920 * 1088
SMALL_FACE_PX = 48
DARK, BRIGHT = 50, 220
LOWEST_MIN_FACE = 0.03


def check_cameras(installation: Installation) -> Iterator[CheckResult]:
    config, asked = installation.config, set(installation.seats)
    for seat_id in sorted(asked - {seat.id for seat in config.seats}):
        yield fail(f"seat {seat_id}", "it is not in the configuration", "Add it, or check its id.")
    if config.cluster and not asked:
        yield ok("cameras", "left to the workers; `--seat ID` tries one from here")
        return
    try:
        engine = installation.engine
    except ModelsMissing:
        engine = None
    cores = Semaphore(usable_cores())

    def check(wanted: CameraConfig) -> list[CheckResult]:
        subjects = {f"seat {seat.id}": seat for seat in wanted.seats}
        if wanted.source.kind == "device" and installation.serving:
            fix = "Stop it, to check this."
            return [warn(subject, "the service holds this device", fix) for subject in subjects]
        camera = make_camera(wanted)
        camera.start()
        try:
            picture = _first_picture(camera)
            if isinstance(picture, str):
                return [failure(subject, picture) for subject in subjects]
            findings = list(_judge_stream(f"seat {wanted.id}", camera, picture))
        finally:
            camera.stop()
        with cores:
            for subject, seat in subjects.items():
                findings += _judge_view(subject, seat, Region(picture, seat.region), engine)
        return findings

    cameras = cameras_of(seat for seat in config.seats if not asked or seat.id in asked)
    with ThreadPoolExecutor(AT_ONCE) as pool:
        for findings in pool.map(check, cameras):
            yield from findings


def _first_picture(camera: Camera) -> Picture | str:
    """Or else why there is none."""
    deadline = time.monotonic() + FIRST_PICTURE_S
    while (now := time.monotonic()) < deadline:
        if frame := camera.frame(now):
            return frame.picture
        if problem := camera.problem(now):
            return problem
        time.sleep(0.1)
    return (
        f"{camera.config.source} sent no picture that can be decoded in {FIRST_PICTURE_S} s; "
        "set it to H.264 with a keyframe every second, and check the network"
    )


def _judge_stream(subject: str, camera: Camera, picture: Picture) -> Iterator[CheckResult]:
    buffer, gop_s = camera.buffer, 0.0
    detail = f"{camera.config.source} sends {buffer.codec}, {picture.width} x {picture.height}"
    if buffer.codec != "jpeg":
        time.sleep(GOP_WATCH_S)
        gop_s = buffer.cheap_every_s
    if gop_s > MAX_GOP_S:
        fix = "Set the camera's keyframe interval (GOP) to one second: it costs less and is faster."
        yield warn(subject, f"{detail}, with keyframes over 2 s apart", fix)
    else:
        yield ok(subject, detail + (f", a keyframe every {gop_s:.1f} s" if gop_s else ""))
    if picture.width * picture.height > MAX_PIXELS * len(camera.config.seats):
        yield warn(subject, "so large a picture only costs time", "Use a 720p stream.")


def _judge_view(
    subject: str, seat: SeatConfig, picture: Picture, engine: Engine | None
) -> Iterator[CheckResult]:
    scene = Scene(picture)
    if scene.blank and not scene.could_be_wall:
        yield fail(subject, "the picture shows nothing", "Uncover the lens, or light the room.")
    elif engine and (face := _sitter(engine, picture, seat.min_face)):
        yield _judge_face(subject, picture, face)
    elif engine:
        yield _explain_no_face(subject, seat, picture, engine)


def _judge_face(subject: str, picture: Picture, face: Face) -> CheckResult:
    quality = judge(picture, face)
    detail = f"a face of {quality.size_px:.0f} px, at a light level of {quality.brightness:.0f}/255"
    if quality.size_px < SMALL_FACE_PX:
        fix = f"Move the camera closer or raise its resolution, to reach {SMALL_FACE_PX} px."
        return warn(subject, f"{detail}: small", fix)
    if quality.brightness < DARK:
        return warn(subject, f"{detail}: dark", "Add light, or turn on backlight compensation.")
    if quality.brightness > BRIGHT:
        return warn(subject, f"{detail}: washed out", "Lower the camera's exposure.")
    if quality.sharpness < MIN_SHARPNESS:
        return warn(subject, f"{detail}: blurred", "Clean and focus the lens.")
    return ok(subject, detail)


def _explain_no_face(
    subject: str, seat: SeatConfig, picture: Picture, engine: Engine
) -> CheckResult:
    turned = {
        turn: face.score
        for turn in TURNS
        if (face := _sitter(engine, RotatedPicture(picture, turn), seat.min_face))
    }
    if turned:
        rotation = (seat.rotation + max(turned, key=turned.__getitem__)) % 360
        return fail(subject, "the face is not upright", f"Set rotation = {rotation} for this seat.")
    if face := _sitter(engine, picture, max(seat.min_face / 2.5, LOWEST_MIN_FACE)):
        detail = f"the only face is of {face.box.size:.0f} px, and is taken for someone behind"
        return warn(subject, detail, "If it is the sitter's, set a region or lower min_face.")
    return ok(subject, "no face in view; seat someone to have its size and light checked")


def _sitter(engine: Engine, picture: Picture, min_face: float) -> Face | None:
    tracker = FaceTracker(engine.detector)
    smallest_px = min_face * min(picture.width, picture.height)
    tracker.search(picture, [SearchArea(picture.bounds, smallest_px)], now=0)
    faces = [track.face for track in tracker.visible if track.face.box.size >= smallest_px]
    face = choose(faces, picture.bounds)
    return None if face is None or turn_needed(engine.detector, picture, face) else face
