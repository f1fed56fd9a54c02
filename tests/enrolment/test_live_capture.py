import pytest

from seatwise.config.file import Config
from seatwise.config.seats import CameraConfig
from seatwise.domain.looks import CameraHealth, FaceFault, SeatLook, Seen
from seatwise.domain.picture import ArrayPicture
from seatwise.domain.seats import Moment
from seatwise.enrolment.live_capture import CAPTURE_TIMEOUT_S, LiveCapture
from seatwise.live.replay import SEAT, START
from seatwise.live.seating import Seating, score_faces
from seatwise.live.viewing import FACES
from seatwise.recognition.classifiers import NobodyEnrolled, load_likeness
from seatwise.tools.demo.stage import Stage
from seatwise.vision.observer import CameraObserver, LookTools
from tests.cast import NAMES, actor
from tests.looks import observation, seen_face


def take_of(engine, sitters, check=False):
    """The take, and the crops that each sitter gave. A look a sitter, four a second.

    The first has sat for a second already. With the picture `check` on, each is one still.
    """
    config = Config(recognition={"picture_check": check}).model_copy(update={"seats": (SEAT,)})
    seating = Seating(config, engine.fingerprint, Moment(0, START))
    observer = CameraObserver(LookTools(engine, picture_check=check))
    observer.set_seats(CameraConfig((SEAT,)), {})
    take, crops = (
        LiveCapture(load_likeness(engine.fingerprint), 0),
        {sitter: set() for sitter in sitters},
    )
    for index, sitter in enumerate(sitters[:1] * 4 + sitters):
        now = Moment(index / 4, START)
        picture = ArrayPicture(
            Stage().draw(actor(sitter), max(now.steady_s - 1, 0) % (1.5 if check else 99))
        )
        seen = observer.look(picture, now.steady_s, {1: seating.room.attention(1, now) | FACES})
        (look,) = seating.observe(seen, score_faces(seen, NobodyEnrolled()), now)
        crops[sitter] |= {face.crop for face in seen.faces}
        if index >= 4:
            take.add(look)
    return take, crops


def test_a_picture_is_not_enrolled(engine):
    source = take_of(engine, [NAMES[0]] * 20, check=True)[0].source("seat")
    assert not source.samples and "looks like a picture" in source.refusal


def test_a_sitter_gives_several_faces_in_three_seconds(engine):
    take, _ = take_of(engine, [NAMES[0]] * 16)
    assert take.finished(3) and not take.finished(2)
    assert len(take.source("seat").samples) >= 3


@pytest.mark.parametrize("between", [[], [None]], ids=["at once", "after an empty picture"])
def test_when_people_swap_the_second_is_not_stored(engine, between):
    take, crops = take_of(engine, [NAMES[0]] * 4 + between + [NAMES[1]] * 8)
    source = take.source("seat")
    assert take.finished(2)
    assert source.samples and {sample.crop for sample in source.samples} <= crops[NAMES[0]]
    assert "sitter changed" in source.warning


def test_a_swap_at_the_very_start_stores_neither(engine):
    source = take_of(engine, [NAMES[0]] + [NAMES[1]] * 8)[0].source("seat")
    assert not source.samples and "sitter changed" in source.refusal


@pytest.mark.parametrize(
    ("camera", "seen", "fault", "hint"),
    [
        (CameraHealth.OK, Seen.FACE, FaceFault.TURNED, "Look at the camera"),
        (CameraHealth.OK, Seen.FACE, FaceFault.SMALL, "Come closer to the camera"),
        (CameraHealth.OK, Seen.VACANT, None, "Sit down, please"),
        (CameraHealth.FROZEN, Seen.FACE, None, "The camera is frozen"),
    ],
)
def test_a_poor_look_gives_a_hint_and_at_last_a_refusal(classic, camera, seen, fault, hint):
    take = LiveCapture(load_likeness(classic.fingerprint), 0)
    take.add(SeatLook(1, seen, observation(1, camera), fault and seen_face(1, None, fault=fault)))
    assert take.hint == hint
    assert take.finished(CAPTURE_TIMEOUT_S) and ";" in take.source("seat").refusal
