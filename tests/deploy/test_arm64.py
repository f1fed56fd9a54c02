import json
import os
import shutil
import subprocess
import sys
from contextlib import closing

import numpy as np
import pytest

from seatwise.storage.database import Database
from tests.cast import NAMES, PHOTOS, enrolment_folder
from tests.harness import Site

CORTEX_A72 = """\
processor\t: {}
BogoMIPS\t: 108.00
Features\t: fp asimd evtstrm crc32 cpuid
CPU implementer\t: 0x41
CPU architecture: 8
CPU variant\t: 0x0
CPU part\t: 0xd08
CPU revision\t: 3

"""


@pytest.fixture(scope="module")
def on_arm64(debian, bundle, tool, tmp_path_factory):
    """The command that runs Seatwise from the arm64 bundle's wheels on an emulated Pi 4 core."""
    root = debian("arm64", "--arch=arm64", "--foreign")
    for package in (root / "var/cache/apt/archives").glob("*.deb"):
        files = subprocess.check_output(["dpkg-deb", "--fsys-tarfile", package])
        subprocess.run(["tar", "-x", "--keep-directory-symlink"], input=files, cwd=root, check=True)
        package.unlink()
    if (root / "proc").is_symlink():
        (root / "proc").unlink()
    (root / "proc").mkdir(exist_ok=True)
    cpuinfo = "".join(CORTEX_A72.format(core) for core in range(os.cpu_count()))
    (root / "proc" / "cpuinfo").write_text(cpuinfo)  # onnxruntime reads it

    packages = tmp_path_factory.mktemp("packages")
    for wheel in (bundle("aarch64") / "wheels").glob("*"):
        assert wheel.name.endswith(("aarch64.whl", "any.whl"))
        shutil.unpack_archive(wheel, packages, "zip")
    subprocess.run([sys.executable, "-m", "compileall", "-qq", packages])  # emulated, it is slow
    emulator = [tool("qemu-aarch64-static"), "-cpu", "cortex-a72", "-L", root]
    python = ["-E", f"PYTHONPATH={packages}", bundle("aarch64") / "python/bin/python"]
    return [*emulator, *python, "-m", "seatwise"]


def vectors_in(folder):
    query = "SELECT digest, vector FROM samples JOIN vectors ON sample_id = id"
    with closing(Database(folder / "data")) as database, database.reading() as connection:
        return {row[0]: np.frombuffer(row[1], "<f4") for row in connection.execute(query)}


@pytest.mark.slow
@pytest.mark.timeout(1800)
@pytest.mark.parametrize("name", ["neural", "classic"])
def test_arm64_gives_the_same_answers_as_this_machine(tmp_path, on_arm64, name):
    photos = [PHOTOS[person][-1] for person in (*NAMES[:3], *NAMES[-2:])]
    with Site(tmp_path, engine=name) as site, Site(tmp_path / "arm", [], name) as arm:
        site.environment["XDG_CACHE_HOME"] = str(tmp_path / "native")
        site.run("enroll", enrolment_folder(tmp_path / "people", NAMES[:3]))
        native = site.run("identify", "--json", *photos)
        site.command, site.environment["XDG_CACHE_HOME"] = on_arm64, str(tmp_path / "emulated")
        emulated = site.run("identify", "--json", *photos, timeout=900)
        arm.command, arm.environment = site.command, site.environment
        arm.run("enroll", tmp_path / "people" / NAMES[0], "--name", NAMES[0], timeout=900)
    here, there = (vectors_in(one.folder) for one in (site, arm))
    error = max(np.linalg.norm(there[d] - here[d]) / np.linalg.norm(here[d]) for d in there)
    ours, theirs = ([*map(json.loads, run.stdout.splitlines())] for run in (native, emulated))
    print(f"\n{name}: vectors differ by at most {error:.1e} of their length")
    # On ARM, OpenCV rounds pixels differently when it resizes, which moves the landmarks a little.
    assert error < 0.3
    for digest, vector in there.items():
        assert min(here, key=lambda one: np.linalg.norm(here[one] - vector)) == digest
    assert [line["person"] for line in theirs] == [line["person"] for line in ours], emulated.stderr
    assert any(line["person"] for line in ours) and not all(line["person"] for line in ours)
    for one, other in zip(ours, theirs, strict=True):
        assert other["probability"] == pytest.approx(one["probability"], abs=0.02)
