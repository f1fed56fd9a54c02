"""The table of checks, and running it."""

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from seatwise.config.file import Config, load_config
from seatwise.domain.errors import SeatwiseError
from seatwise.tools.doctor.cameras import check_cameras
from seatwise.tools.doctor.capacity import check_capacity
from seatwise.tools.doctor.control import check_control
from seatwise.tools.doctor.machine import check_clock, check_disk, check_ports, check_recovery_key
from seatwise.tools.doctor.results import Check, CheckResult, Installation, fail, failure, ok, warn
from seatwise.tools.doctor.workers import check_workers
from seatwise.vision.models import ModelsMissing
from seatwise.vision.print_model import HOW_TO_GET_IT, WITHOUT_IT, PrintModel


def check_models(installation: Installation) -> Iterator[CheckResult]:
    try:
        yield ok(
            "models",
            f"the {installation.config.engine} engine loads ({installation.engine.fingerprint})",
        )
    except ModelsMissing as error:
        yield failure("models", error)
    yield _picture_check(installation.config)


def _picture_check(config: Config) -> CheckResult:
    if not config.recognition.picture_check:
        fix = "Take `picture_check = false` out of [recognition], unless this is a simulator."
        return warn("picture check", "it is off, so a photo or a poster can be named", fix)
    try:
        PrintModel(config.engine)
    except ModelsMissing as error:
        return warn("picture check", f"{error.cause}, so {WITHOUT_IT}", HOW_TO_GET_IT)
    return ok("picture check", "MiniFASNetV2 loads")


CHECKS: Mapping[str, Check] = {
    "models": check_models,
    "clock": check_clock,
    "disk": check_disk,
    "recovery key": check_recovery_key,
    "ports": check_ports,
    "cameras": check_cameras,
    "control system": check_control,
    "workers": check_workers,
    "capacity": check_capacity,
}


def examine(config_file: Path, seats: Collection[int] = ()) -> Iterator[CheckResult]:
    """With `seats`, only their cameras are checked."""
    try:
        config = load_config(config_file)
    except SeatwiseError as error:
        yield failure("configuration", error)
        return
    if config.seats:
        yield ok("configuration", f"{config_file} is valid. Seats: {len(config.seats)}")
    else:
        yield fail("configuration", f"{config_file} has no seats", "Add a [[seats]] block.")
    installation = Installation(config, seats)
    checks = {name: CHECKS[name] for name in (("models", "cameras") if seats else CHECKS)}
    for subject, check in checks.items():
        try:
            yield from check(installation)
        except ModelsMissing:
            continue
        except SeatwiseError as error:
            yield failure(subject, error)
