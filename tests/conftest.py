"""Fixtures for real parts. One that is missing skips the test, which under CI is a failure."""

import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from seatwise.vision.engine import load_engine
from seatwise.vision.models import MINIFASNET, MODELS

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("SEATWISE_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"A skip is a failure here: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def _face_memory(tmp_path_factory):
    """Keeps the daemons' face memories out of the machine's shared memory."""
    os.environ["RUNTIME_DIRECTORY"] = str(tmp_path_factory.mktemp("runtime"))


@pytest.fixture(scope="session")
def data():
    """The folder of real faces and video."""
    folder = Path(os.environ.get("SEATWISE_TEST_DATA", ROOT.parent / "shared" / "data"))
    if not (folder / "seated").is_dir():
        pytest.skip(f"no test data in {folder}; set SEATWISE_TEST_DATA")
    return folder.resolve()


@pytest.fixture(scope="session")
def models():
    folder = Path(os.environ.get("SEATWISE_MODELS", ""))
    if not all((folder / model.file).is_file() for model in MODELS):
        pytest.skip("SEATWISE_MODELS does not hold the models; `make test` fetches them")
    return folder


@pytest.fixture(scope="session")
def all_models(models, data, tmp_path_factory):
    """A folder that has MiniFASNetV2 too, which would take the cut-outs of scenes for prints."""
    source, folder = data.parent / "models" / MINIFASNET.file, tmp_path_factory.mktemp("models")
    if not source.is_file():
        pytest.skip(f"there is no {source}")
    for path in (source, *models.iterdir()):
        (folder / path.name).symlink_to(path.resolve())
    return folder


@pytest.fixture(scope="session")
def neural(models):
    return load_engine("neural")


@pytest.fixture(scope="session")
def classic():
    return load_engine("classic")


@pytest.fixture(scope="session", params=["neural", "classic"])
def engine(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def tool():
    """Gives the path of a system program."""

    def find(name):
        return shutil.which(name) or pytest.skip(f"{name} is not installed")

    return find
