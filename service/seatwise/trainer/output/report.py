"""Writes tracks.jsonl, and the HTML page on which an operator checks the names."""

import base64
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta
from importlib.resources import files
from pathlib import Path

import jinja2
import numpy as np

from seatwise.domain.errors import SeatwiseError
from seatwise.domain.people import Sample
from seatwise.domain.picture import from_jpeg, to_jpeg
from seatwise.trainer.naming.footage import CONFIDENT
from seatwise.trainer.result import NamedTrack, Result

DOUBTFUL = 0.3
"""From this probability up to that for enrolling, a track is worth a person's look."""
MAX_SHOWN, OFFERED = 48, 6
THUMBNAIL_PX = 112


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft that becomes `path` only when it is whole."""
    draft = path.with_name(f".{path.name}")
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        raise SeatwiseError(f"Cannot write {path}: {error.strerror}") from error
    finally:
        draft.unlink(missing_ok=True)


def write_tracks(result: Result, path: Path) -> None:
    with replacing(path) as draft, draft.open("w", encoding="utf-8") as file:
        for named in result.tracks:
            times_s = named.track.times_s.round(3).tolist()
            boxes = named.track.boxes.round().astype(np.int64).tolist()
            line = {
                "video": str(named.video.path),
                "name": named.name,
                "probability": round(named.probability, 4),
                "boxes": [[time_s, *box] for time_s, box in zip(times_s, boxes, strict=True)],
            }
            print(json.dumps(line), file=file)


def write_report(result: Result, proposals: Mapping[str, Sequence[Sample]], path: Path) -> None:
    spoken_s: dict[str | None, float] = defaultdict(float)
    for video in result.videos:
        for cue in video.heard:
            spoken_s[cue.speaker] += cue.end_s - cue.start_s
    counts = Counter(named.name for named in result.tracks)
    names = dict.fromkeys([*result.speakers, *result.known])
    people = [
        {
            "name": name,
            "spoken_s": spoken_s[name],
            "seen_s": sum(named.track.duration_s for named in result.of(name)),
            "count": counts[name],
            "tracks": _spread(sorted(result.of(name), key=lambda named: named.probability)),
            "samples": proposals.get(name, []),
            "is_known": name in result.known,
            "offers": [result.showing(one)[:OFFERED] for one in result.offers.get(name, ())],
        }
        for name in sorted(names, key=lambda name: (not counts[name], -spoken_s[name]))
    ]
    longest = sorted(result.tracks, key=lambda named: -named.track.duration_s)
    doubtful = [named for named in longest if DOUBTFUL <= named.probability < CONFIDENT]
    unnamed = [named for named in longest if named.probability < DOUBTFUL]

    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters |= {"picture": _picture, "clock": lambda s: timedelta(seconds=round(s))}
    template = environment.from_string((files(__package__) / "report.html").read_text("utf-8"))
    page = template.render(
        result=result, people=people, doubtful=doubtful, unnamed=unnamed, most=MAX_SHOWN
    )
    with replacing(path) as draft:
        draft.write_text(page, "utf-8", errors="replace")


def _spread(tracks: Sequence[NamedTrack]) -> list[NamedTrack]:
    places = np.linspace(0, len(tracks) - 1, min(len(tracks), MAX_SHOWN))
    return [tracks[round(place)] for place in places]


def _picture(jpeg: bytes) -> str:
    picture = from_jpeg(jpeg)
    small = picture.patch(picture.bounds.square(0.8), (THUMBNAIL_PX, THUMBNAIL_PX))
    return f"data:image/jpeg;base64,{base64.b64encode(to_jpeg(small, 80)).decode()}"
