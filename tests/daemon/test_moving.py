"""A room moves to a new board with its backup and its recovery key, and nothing else."""

import re
import shutil
import ssl

import httpx

from tests.cast import NAMES, SeatCamera, enrolment_folder
from tests.harness import Site, until

A = NAMES[0]


def test_a_room_works_from_an_empty_folder(tmp_path, models):
    (medium := tmp_path / "medium").mkdir()
    with SeatCamera(A) as camera, Site(tmp_path / "old") as site:
        site.config.unlink()
        del site.environment["SEATWISE_OPERATOR_TOKEN"]
        printed = site.run("init", "--lan", "--data-dir", tmp_path / "old data").stdout
        key, token = (re.search(one, printed)[1] for one in (r"key: (\S+)", r"#token=(\S+)"))
        text = site.config.read_text().replace("0.0.0.0:8800", f"127.0.0.1:{site.port}")
        text += f'[recognition]\npicture_check = false\n[backup]\nfolder = "{medium}"\n'
        text += f'[[seats]]\nid = 1\nsource = "{camera.address}"\n'
        site.config.write_text(text.replace(":8801", f":{site.events_port}"))
        site.run("enroll", enrolment_folder(tmp_path / "people", NAMES[:2]))
        clerk = re.search(r"Token: (\S+)", site.run("operators", "add", "Clerk").stdout)[1]
        as_clerk = {"Authorization": f"Bearer {clerk}"}
        captions = f"/api/v1/captions.json?token={site.run('token', 'show', 'read-only').stdout}"
        site.http.close()
        site.http = http = httpx.Client(
            base_url=f"https://127.0.0.1:{site.port}",
            headers={"Authorization": f"Bearer {token}"},
            verify=ssl.create_default_context(cafile=tmp_path / "old data" / "certificate.pem"),
            trust_env=False,
        )

        site.start().await_seat(1, A)
        until(lambda: http.get("/api/v1/backups").json()["nightly"])
        assert "recovery key" in http.get("/api/v1/ready").text
        http.post("/api/v1/meetings", json={"title": "Before the move"})
        http.post("/api/v1/meetings/latest/end")
        attendance = http.get("/api/v1/meetings/latest/attendance").json()
        assert http.post("/api/v1/backups", headers=as_clerk).status_code == 403
        assert http.get("/api/v1/recovery-key", headers=as_clerk).status_code == 403
        (medium / "download").write_bytes(http.post("/api/v1/backups").raise_for_status().content)
        assert site.stop() == 0
        for folder in ("old", "old data"):
            shutil.rmtree(tmp_path / folder)

        (new := tmp_path / "new").mkdir()
        site.folder, site.log = new, new / "serve.log"
        restored = site.run("restore", medium / "download", "--key", key)
        assert restored.returncode == 0, restored.stderr
        site.start().await_seat(1, A)
        http.put("/api/v1/microphones", json={"speakers": [1]}, headers=as_clerk).raise_for_status()
        until(lambda: A in http.get(captions.strip(), headers={"Authorization": ""}).text)
        assert http.get("/api/v1/meetings/latest/attendance").json() == attendance
        assert http.get("/api/v1/backups").json()["key_confirmed"]
        assert "recovery key" not in http.get("/api/v1/ready").text
        assert not (tmp_path / "old data").exists()
