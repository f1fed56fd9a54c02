"""`[[seats]]`: one seat, or a range of them with a template."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PlainValidator, ValidationInfo, field_validator

from seatwise.config.section import AnyCase, Section, folder_of
from seatwise.config.sources import CameraSource, parse_source

MAX_SEATS = 5000
PLACEHOLDER = re.compile(r"\{id\s*([+-]\s*\d{1,9})?(?::(0\d)d?)?\}", re.IGNORECASE)


def _source(text: object, info: ValidationInfo) -> CameraSource:
    return parse_source(str(text), folder_of(info))


class SeatConfig(Section):
    """One seat, and its part of a camera's picture."""

    id: int = Field(ge=0, lt=2**31)
    source: Annotated[CameraSource, PlainValidator(_source)]
    label: Annotated[str, BeforeValidator(str)] = Field(
        default_factory=lambda data: str(data.get("id"))
    )
    control_id: int = Field(default_factory=lambda data: data.get("id", 0))
    """The seat's number in the control system."""
    rotation: Literal[0, 90, 180, 270] = 0
    """Degrees clockwise that turn the picture upright."""
    region: tuple[float, float, float, float] = (0, 0, 1, 1)
    """Left, top, width and height of the part to watch, as shares of the upright picture."""
    min_face: float = Field(default=0.11, ge=0.03, le=0.8)
    """A face under this share of the region's shorter side belongs to someone further back."""
    transport: Annotated[Literal["tcp", "udp"], AnyCase] = "tcp"

    @field_validator("region")
    @classmethod
    def _inside_picture(cls, region: tuple[float, ...]) -> tuple[float, ...]:
        left, top, width, height = region
        if (
            min(left, top) < 0
            or min(width, height) < 0.05
            or max(left + width, top + height) > 1.01
        ):
            raise ValueError("write [left, top, width, height] as shares, as in [0.25, 0, 0.5, 1]")
        return region


@dataclass(frozen=True, slots=True)
class CameraConfig:
    """The seats that one camera shows. They share its connection and its decoded pictures."""

    seats: tuple[SeatConfig, ...]
    """In the order of their ids."""

    @property
    def id(self) -> int:
        """The id of its first seat."""
        return self.seats[0].id

    @property
    def seat_ids(self) -> list[int]:
        return [seat.id for seat in self.seats]

    @property
    def source(self) -> CameraSource:
        return self.seats[0].source

    @property
    def rotation(self) -> int:
        return self.seats[0].rotation

    @property
    def transport(self) -> str:
        return self.seats[0].transport

    @property
    def key(self) -> CameraKey:
        """Stays the same while seats are added to the camera, moved or removed."""
        return self.source, self.rotation


CameraKey = tuple[CameraSource, int]


def cameras_of(seats: Iterable[SeatConfig]) -> list[CameraConfig]:
    grouped: dict[CameraKey, list[SeatConfig]] = {}
    for seat in sorted(seats, key=lambda seat: seat.id):
        grouped.setdefault(CameraConfig((seat,)).key, []).append(seat)
    return [CameraConfig(tuple(group)) for group in grouped.values()]


def expand_ranges(blocks: Any) -> Any:
    """Make one block for each seat in `ids`, and fill in `{id}`, `{id+100}` and `{id:03}`."""
    if not isinstance(blocks, list) or not all(isinstance(block, dict) for block in blocks):
        raise ValueError("start each seat with a line [[seats]], in double brackets")
    seats = []
    for block in blocks:
        if "ids" not in block:
            seats.append(_filled(block))
            continue
        if "id" in block:
            raise ValueError("a block has either id or ids")
        if not PLACEHOLDER.search(str(block.get("source"))):
            raise ValueError('with ids, the source needs {id}, as in "rtsp://unit-{id}/stream"')
        template = {key: value for key, value in block.items() if key != "ids"}
        for seat_id in _ids(block["ids"]):
            seats.append(_filled(template | {"id": seat_id}))
            if len(seats) > MAX_SEATS:
                raise ValueError(f"there are more than {MAX_SEATS} seats; check ids")
    return seats


def _ids(written: object) -> Iterator[int]:
    text = ",".join(map(str, written)) if isinstance(written, list) else str(written)
    for part in re.split("[,;]", text.strip(" ,;")):
        match = re.fullmatch(r"\s*(\d+)\s*(?:(?:[-–]|\.\.)\s*(\d+)\s*)?", part)
        if not match or int(match[2] or match[1]) < int(match[1]):
            raise ValueError(f'cannot read ids "{text}"; write them as in "1-40, 45"')
        yield from range(int(match[1]), int(match[2] or match[1]) + 1)


def _filled(block: dict[str, Any]) -> dict[str, Any]:
    if not isinstance(seat_id := block.get("id"), int):
        return block

    def fill(match: re.Match[str]) -> str:
        return format(seat_id + int("".join((match[1] or "0").split())), match[2] or "")

    return {
        key: PLACEHOLDER.sub(fill, value) if isinstance(value, str) else value
        for key, value in block.items()
    }
