"""The whole configuration, and reading it from TOML."""

import tomllib
from collections import Counter
from datetime import time
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, ValidationError, field_validator

from seatwise.config.cluster import ClusterConfig
from seatwise.config.control import CoconConfig, ControlConfig
from seatwise.config.outputs import EventsConfig, HttpConfig
from seatwise.config.recognition import (
    AttentionConfig,
    EngineName,
    LearningConfig,
    RecognitionConfig,
    RoomConfig,
    WindowConfig,
)
from seatwise.config.seats import SeatConfig, expand_ranges
from seatwise.config.section import AnyCase, ConfigPath, Section
from seatwise.domain.errors import SeatwiseError

MAX_FILE_BYTES = 2_000_000


class RetentionConfig(Section):
    """The `[retention]` section."""

    events_days: int = Field(default=730, ge=1, le=36_500)
    """How long events, and so attendance lists, are kept."""
    most_events: int = Field(default=2_000_000, ge=1000, le=10**10)
    """Past this many, the oldest go sooner."""


class BackupConfig(Section):
    """The `[backup]` section."""

    folder: ConfigPath | None = None
    """Where the service puts a backup each night. Without it, it makes none."""
    at: time = time(3)
    keep: int = Field(default=7, ge=1, le=1000)


class Config(Section):
    """The whole configuration file."""

    data_dir: ConfigPath = Field(default=Path("data"), validate_default=True)
    engine: Annotated[EngineName, AnyCase] = "neural"
    http: HttpConfig = HttpConfig()
    events: EventsConfig = EventsConfig()
    recognition: RecognitionConfig = RecognitionConfig()
    window: WindowConfig = WindowConfig()
    attention: AttentionConfig = AttentionConfig()
    room: RoomConfig = RoomConfig()
    learning: LearningConfig = LearningConfig()
    retention: RetentionConfig = RetentionConfig()
    backup: BackupConfig = BackupConfig()
    cocon: CoconConfig = CoconConfig()
    control: ControlConfig | None = None
    cluster: ClusterConfig | None = None
    seats: Annotated[tuple[SeatConfig, ...], BeforeValidator(expand_ranges)] = ()

    @field_validator("seats")
    @classmethod
    def _each_once(cls, seats: tuple[SeatConfig, ...]) -> tuple[SeatConfig, ...]:
        for key in ("id", "control_id"):
            for value, count in Counter(getattr(seat, key) for seat in seats).items():
                if count > 1:
                    raise ValueError(f"{count} seats have {key} {value}; give each its own")
        return seats


def load_config(path: Path) -> Config:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise SeatwiseError(
                f"{path} is over {MAX_FILE_BYTES} bytes, so it is no configuration."
            )
        written = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        raise SeatwiseError(
            f"There is no configuration at {path}. Run `seatwise init`, or name one with -c FILE."
        ) from None
    except OSError as error:
        raise SeatwiseError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise SeatwiseError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise SeatwiseError(
            f"{path} is not valid TOML: {error}. Each [section] may appear only once, and text "
            'goes in straight quotes, as in key = "text".'
        ) from None
    try:
        return Config.model_validate(written, context={"folder": path.absolute().parent})
    except ValidationError as error:
        raise SeatwiseError(f"{path}: {_explain(error, written)}") from None


def _explain(error: ValidationError, written: dict[str, Any]) -> str:
    """The first fault, with a seat named by its id and no value repeated."""
    fault = error.errors()[0]
    keys = [str(key) for key in fault["loc"]]
    place = ".".join(keys)
    if keys[:1] == ["seats"] and len(keys) > 1:
        seat_id = expand_ranges(written["seats"])[int(keys[1])].get("id", "without an id")
        place = ", ".join([f"seat {seat_id}", *keys[2:3]])
    message = fault["msg"].removeprefix("Value error, ")
    if fault["type"] == "model_type":
        message = f"this is a section; write [{place}] on a line of its own, with its keys below"
    return f"{place}: {message}" if place else message
