"""Prints, living people and replayed video before a seat, with both checks for pictures."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile

import cv2
import numpy as np

from seatwise.capture.clip import read_clip
from seatwise.domain.errors import Refused
from seatwise.domain.picture import ArrayPicture
from seatwise.live.replay import replay
from seatwise.tools.evaluation.trials import classifier_of
from seatwise.vision.portrait import find_portrait


@dataclass(frozen=True)
class Shown:
    """What a seat made of one clip."""

    clip: str
    names: set
    named_after_s: float | None
    """When the name of the person in the clip came."""
    refused: bool
    """The seat asked for help because of a picture."""


def play_webcam(data, tools, config, kind, longest_s):
    """`kind` is `live` or `print`. Each person is enrolled from stills of their live recordings."""
    folders = sorted((data / "webcam").iterdir())
    photos = {
        one.name: [ArrayPicture(cv2.imread(str(path))) for path in one.glob("*.jpg")]
        for one in folders
    }
    clips = [path for folder in folders for path in sorted(folder.glob(f"{kind}-*.mp4"))]
    return _play(tools, config, photos, clips, longest_s)


def play_seated(data, tools, config, longest_s, disguise=lambda picture, time_s: picture):
    """Each person is enrolled from the fifth second of each of their clips."""
    clips, photos = sorted((data / "seated").glob("*/*.mp4")), {}
    for path in clips:
        late = [picture for _, picture in _beginning(path, 4.6, 0.4)][-3:]
        photos.setdefault(path.parent.name, []).extend(late)
    return _play(tools, config, photos, clips, longest_s, disguise)


def on_a_screen(picture, time_s):
    """As on a tablet that is held before the camera: a bezel, a tremor and a lower contrast."""
    screen = cv2.convertScaleAbs(cv2.resize(picture.view().image, (480, 320)), alpha=0.8, beta=25)
    tablet = cv2.copyMakeBorder(screen, *[18] * 4, cv2.BORDER_CONSTANT, value=(20, 20, 20))
    matrix = cv2.getRotationMatrix2D((258, 178), 2 * np.sin(time_s), 1)
    matrix[:, 2] += (62 + 5 * np.sin(2 * time_s), 62)
    return ArrayPicture(cv2.warpAffine(tablet, matrix, (640, 480), borderValue=(150, 165, 175)))


def _play(tools, config, photos, clips, longest_s, disguise=lambda picture, time_s: picture):
    engine, samples = tools.engine, {name: [] for name in photos}
    for name, pictures in photos.items():
        for picture in pictures:
            with suppress(Refused):
                samples[name].append(find_portrait(engine, picture).vector(engine))
    classifier, shown = classifier_of(engine.fingerprint, config.recognition, samples), []
    for path in clips:
        pictures = ((at, disguise(one, at)) for at, one in _beginning(path, longest_s, 0))
        records = list(replay(pictures, tools, classifier, config))
        named = (at for at, record in records if record.person_id == path.parent.name)
        shown.append(
            Shown(
                clip=f"{path.parent.name}/{path.name}",
                names={record.person_id for _, record in records} - {None},
                named_after_s=next(named, None),
                refused=any(record.reason == "picture" for _, record in records),
            )
        )
    return shown


def _beginning(path, seconds, every_s):
    return takewhile(lambda timed: timed[0] <= seconds, read_clip(path, every_s))
