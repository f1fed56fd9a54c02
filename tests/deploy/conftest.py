"""Debian systems and bundles for the slow tests, which need root, Debian's mirror and PyPI."""

import os
import shutil
import ssl
import subprocess
from functools import cache
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def debian(tool):
    """Gives a minimal Debian 12, which is kept in .tools for the next run."""
    if os.geteuid():
        pytest.skip("debootstrap needs root")

    def make(name, *options):
        root = ROOT / ".tools" / f"debian-{name}"
        if not root.exists():
            draft = root.with_suffix(".draft")
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir(parents=True)
            command = [tool("debootstrap"), "--variant=minbase", *options, "bookworm", draft]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            draft.rename(root)
        return root

    return make


@pytest.fixture(scope="session")
def amd64(debian):
    root = debian("amd64", "--include=ca-certificates")
    # It trusts whom this machine trusts, so that it works behind the same proxies.
    shutil.copy(ssl.get_default_verify_paths().cafile, root / "etc/ssl/certs/ca-certificates.crt")
    return root


@pytest.fixture(scope="session")
def bundle(tmp_path_factory, models):
    """Gives the unpacked bundle for an architecture."""

    @cache
    def make(arch):
        out = tmp_path_factory.mktemp(arch)
        subprocess.run([ROOT / "deploy" / "bundle.sh", "--arch", arch, "--out", out], check=True)
        subprocess.run(["tar", "-xf", *out.glob("*.tar"), "-C", out], check=True)
        return next(path for path in out.iterdir() if path.is_dir())

    return make
