"""Finds, checks and loads the model files."""

import hashlib
import logging
import os
import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import platformdirs

from seatwise.domain.errors import SeatwiseError

log = logging.getLogger(__name__)

GRAPH_VERSION = 2
"""Raise it when `graphs` changes, so that cached graphs are made again."""

PREFERRED_PROVIDERS = ("TensorrtExecutionProvider", "CUDAExecutionProvider", "CPUExecutionProvider")


@dataclass(frozen=True, slots=True)
class Model:
    """A model file, and where to get it."""

    repository: str
    file: str
    sha256: str
    revision: str | None = None
    other_exports: tuple[str, ...] = ()
    """The SHA-256 of other files with the same weights, which serve as well."""


YUNET = Model(
    "opencv/face_detection_yunet",
    "face_detection_yunet_2023mar_int8bq.onnx",
    "49f000ec501fef24739071fc7e68267d32209045b6822c0c72dce1da25726f10",
)
SFACE = Model(
    "opencv/face_recognition_sface",
    "face_recognition_sface_2021dec_int8bq.onnx",
    "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
)
MODELS = (YUNET, SFACE)
"""What the neural engine cannot do without."""
MINIFASNET = Model(
    "garciafido/minifasnet-v2-anti-spoofing-onnx",
    "minifasnet_v2.onnx",
    "d7b3cd9ba8a7ceb13baa8c4720902e27ca3112eff52f926c08804af6b6eecc7b",
    revision="d29c87568ca9b5662da803b10f217c4db20b142b",
    other_exports=("23c35d6762dca2a07e17979b0f76263cc9ffea6e3d55c7ded23108a625bd79f7",),
)
"""Tells a print from a face. Both engines use it where it is at hand, and run without it."""


class ModelsMissing(SeatwiseError):
    """A model file cannot be had or used."""

    def __init__(self, cause: str) -> None:
        super().__init__(
            f"{cause}. Either run `seatwise models fetch --to FOLDER` on a machine with internet "
            'and set SEATWISE_MODELS to a copy of that folder, or set engine = "classic", which '
            "needs no models."
        )
        self.cause = cause


def locate(model: Model, *, download: bool = True) -> Path:
    """The file from `SEATWISE_MODELS` or else the hub, after checking its hash."""
    folder = os.environ.get("SEATWISE_MODELS")
    return _checked(model, Path(folder) / model.file if folder else _from_hub(model, download))


def fetch_to(model: Model, folder: Path | None) -> Path:
    """See that the model is in `folder`, or else in `SEATWISE_MODELS` or the hub's cache."""
    home = os.environ.get("SEATWISE_MODELS")
    at_home = home and (Path(home) / model.file).exists()
    source = locate(model) if at_home else _checked(model, _from_hub(model))
    folder = folder or (Path(home) if home else None)
    if folder is None or (folder / model.file).resolve() == source.resolve():
        return source
    try:
        folder.mkdir(parents=True, exist_ok=True)
        return Path(shutil.copyfile(source, folder / model.file))
    except OSError as error:
        raise SeatwiseError(f"Cannot write to {folder}: {error.strerror}.") from None


def _checked(model: Model, path: Path) -> Path:
    try:
        digest = _sha256(path)
    except OSError as error:
        raise ModelsMissing(f"Cannot read the model {path}: {error.strerror}") from error
    if digest not in (model.sha256, *model.other_exports):
        raise ModelsMissing(f"The model {path} is damaged (its SHA-256 differs), so delete it")
    return path


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def open_session(model: Model, graph: Path | None = None) -> Any:
    """An onnxruntime session that runs on the caller's thread; several threads may share it.

    It runs the file `graph`, or else the model as `graphs` rewrites it.
    """
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    providers = choose_providers(model, onnxruntime.get_available_providers())
    session = onnxruntime.InferenceSession(graph or _prepared(model), options, providers)
    log.info("%s runs on %s", model.file, session.get_providers()[0])
    return session


def choose_providers(model: Model, available: list[str]) -> list[str]:
    """TensorRT builds an engine for each input size, which suits SFace but not YuNet."""
    wanted = PREFERRED_PROVIDERS if model is SFACE else PREFERRED_PROVIDERS[1:]
    return [provider for provider in wanted if provider in available]


def _from_hub(model: Model, download: bool = True) -> Path:
    import huggingface_hub as hub

    cached = hub.try_to_load_from_cache(model.repository, model.file, revision=model.revision)
    if isinstance(cached, str):
        return Path(cached)
    if not download:
        raise ModelsMissing(f"{model.file} has not been downloaded")
    try:
        # One request with a time limit, so that a room without internet hears so promptly.
        url = hub.hf_hub_url(model.repository, model.file, revision=model.revision)
        hub.get_hf_file_metadata(url, timeout=5)
        return Path(hub.hf_hub_download(model.repository, model.file, revision=model.revision))
    except Exception as error:
        cause = f"Cannot download {model.file} from huggingface.co ({type(error).__name__})"
        raise ModelsMissing(cause) from error


def _prepared(model: Model) -> Path | bytes:
    """The rewritten graph: a cached file if possible, since a session keeps bytes for good.

    The file's hash is in its name, so damage is never loaded.
    """
    published = locate(model)
    folder = platformdirs.user_cache_path("seatwise")
    stem = f"{model.sha256[:16]}-{GRAPH_VERSION}"
    for path in folder.glob(f"{stem}-*.onnx"):
        with suppress(OSError):
            if path.stem.endswith(_sha256(path)):
                return path

    from seatwise.vision import graphs

    prepare = graphs.prepare_sface if model is SFACE else graphs.prepare_yunet
    graph = prepare(published.read_bytes())
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            draft = Path(scratch, "graph")
            draft.write_bytes(graph)
            return draft.replace(folder / f"{stem}-{_sha256(draft)}.onnx")
    except OSError as error:
        log.debug("Cannot cache the prepared model in %s: %s", folder, error.strerror)
    return graph
