import json
import os
import shutil
import subprocess
from pathlib import Path

import psutil
import pytest

from seatwise.tools.demo.stage import Stage
from tests.cast import NAMES, actor, enrolment_folder
from tests.harness import TOKEN, Site
from tests.rtsp import RATE, Publisher, encode, rtsp_server

ROOT = Path(__file__).parents[2]


@pytest.mark.slow
@pytest.mark.timeout(1200)
def test_the_image_builds_and_names_a_person_from_a_stream(tmp_path, amd64, bundle, models, tool):
    store = ["--root", tmp_path / "store", "--runroot", tmp_path / "run", "--storage-driver=vfs"]
    buildah = [tool("buildah"), *store]
    environment = os.environ | {"BUILDAH_ISOLATION": "chroot"}

    def run(*arguments):
        command = [*buildah, *arguments]
        return subprocess.check_output(command, env=environment, text=True).strip()

    base = run("from", "scratch")
    run("add", "--quiet", base, amd64, "/")
    run("add", "--quiet", base, bundle("x86_64") / "python", "/usr/local")
    run("config", "--env=PATH=/usr/local/bin:/usr/sbin:/usr/bin", base)
    run("config", "--env=PIP_CERT=/etc/ssl/certs/ca-certificates.crt", base)
    run("commit", "--quiet", "--rm", base, "base")
    context = shutil.copytree(ROOT, tmp_path / "context", ignore=shutil.ignore_patterns(".*"))
    shutil.copy(ROOT / ".dockerignore", context)
    shutil.copytree(models, context / "models", dirs_exist_ok=True)
    run("build", "--format=docker", "--build-arg=BASE=localhost/base", "-t", "seatwise", context)

    config = json.loads(run("inspect", "--type=image", "seatwise"))["Docker"]["config"]
    assert "/data" in config["Volumes"]
    container = run("from", "localhost/seatwise")
    run("config", "--volume=/data-", container)  # buildah would mount its own over ours
    (volume := tmp_path / "volume").mkdir()
    shutil.chown(volume, int(config["User"]))
    inside = [*buildah, "run", f"-v={volume}:/data", f"-e=SEATWISE_OPERATOR_TOKEN={TOKEN}"]
    inside += [container, "--"]

    stage, sitter = Stage(), actor(NAMES[0])
    clip = encode(tmp_path / "sitter.mkv", (stage.draw(sitter, n / RATE) for n in range(3 * RATE)))
    enrolment_folder(volume / "people", NAMES[:3])
    with (
        rtsp_server(tmp_path, tool("mediamtx")) as server,
        Publisher(url := f"rtsp://{server}/unit", clip),
        Site(volume, [url], command=[*inside, *config["Entrypoint"]]) as site,
    ):
        site.environment = environment

        def healthy():
            command = [*inside, *config["Healthcheck"]["Test"][1:]]
            return subprocess.run(command, env=environment).returncode == 0

        assert (enrolled := site.run("enroll", "people")).returncode == 0, enrolled.stderr
        assert not healthy()
        site.start().await_seat(1, NAMES[0])
        assert healthy()
        daemon = psutil.Process(site.process.pid).children(recursive=True)[-1]
        assert daemon.uids().effective != 0
        daemon.terminate()
        assert site.process.wait(10) == 0
    size = sum(f.lstat().st_size for f in Path(run("mount", container), "opt").rglob("*"))
    print(f"\nSeatwise adds {size / 1e6:.0f} MB to the base image")
    shutil.rmtree(tmp_path / "store")
