"""Makes format-1.zip: a data folder and a backup from version 0.1.0, with what it said of them.

Run `python tests/released/make_format_1.py` in a git checkout. The faces are drawn circles with
random vectors, so the file holds no photo.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

RELEASE = "6776a8d"
TOKENS = {"operator": "released-operator-token-for-tests", "read-only": "released-reader-for-tests"}
CONFIG = """engine = "classic"
http.listen = "127.0.0.1:18800"
events.listen = "127.0.0.1:18801"
room.restore_s = 1e12
retention.events_days = 36500
""" + "".join(f'[[seats]]\nid = {n}\nsource = "tcp://127.0.0.1:{n}"\n' for n in (1, 2, 3))
NAMES = ("Example, Zoë", "Second_Example", "Third Example", "Twice Example", "Gone Example")


def main():
    with tempfile.TemporaryDirectory() as folder:
        archive = subprocess.run(
            ["git", "archive", RELEASE, "service"], capture_output=True, check=True
        )
        subprocess.run(["tar", "-xC", folder], input=archive.stdout, check=True)
        (site := Path(folder, "site")).mkdir()
        environment = os.environ | {"PYTHONPATH": f"{folder}/service", "SUDO_USER": "technician"}
        subprocess.run(
            [sys.executable, Path(__file__).resolve(), "fill"],
            cwd=site,
            env=environment,
            check=True,
        )
        shutil.make_archive(Path(__file__).with_name("format-1"), "zip", site)


def seatwise(*arguments):
    command = [sys.executable, "-m", "seatwise", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def enrol():
    """With the released code, which this process has on its path."""
    import cv2
    import numpy as np
    from seatwise.recognition.prior import load_prior

    from seatwise.domain.people import Person, Sample
    from seatwise.storage.database import Database
    from seatwise.storage.gallery import Gallery

    chance, size = np.random.default_rng(1), len(load_prior("hog-1").mean)
    people = [Person(name, external_id=str(number)) for number, name in enumerate(NAMES, 101)]
    with closing(Database(Path("data"))) as database:
        for number, person in enumerate(people):
            drawing = cv2.circle(np.zeros((32, 32, 3), np.uint8), (16, 16), 4 + number, (200,) * 3)
            crop, vector = cv2.imencode(".jpg", drawing)[1].tobytes(), chance.random(size, "f4")
            sample = Sample(crop, 1.0, vector, "hog-1", f"digest-{number}")
            Gallery(database).add(person, [sample], "photo", f"batch-{min(number, 1)}")
    return [person.id for person in people]


def hold_meetings(http, first, second):
    http.post("meetings", json={"title": "Ended meeting"})
    http.put("seats/1/person", json={"person": first})
    http.put("microphones", json={"speakers": [1], "requests": [2]})
    time.sleep(1)
    http.put("seats/3/pause", json={"paused": True})
    time.sleep(2.5)
    http.put("microphones", json={"speakers": []})
    ended = http.post("meetings/latest/end").json()["id"]
    http.post("meetings", json={"title": "Running meeting"})
    http.put("seats/2/person", json={"person": second})
    http.patch(f"people/{second}", json={"title": "Chair", "delegation": "North"})
    return {
        "people": http.get("people").json()["people"],
        "attendance": http.get(f"meetings/{ended}/attendance").json(),
        "audit": http.get("audit").json(),
    }


def fill():
    import httpx

    Path("seatwise.toml").write_text(CONFIG)
    first, second, *_ = enrol()
    for name, token in TOKENS.items():
        Path("data", f"{name}.token").write_text(token)
    Path("data/operators.token").write_text(json.dumps({"Front desk": "released-front-desk-token"}))
    seatwise("people", "change", "101", "--consent", "Notice 1", "--erase-on", "2199-01-01")
    seatwise("people", "change", "103", "--declined")
    seatwise("people", "merge", "102", "104")
    seatwise("people", "forget", "105", "--yes")
    with subprocess.Popen([sys.executable, "-m", "seatwise", "serve"]) as daemon:
        time.sleep(5)
        headers = {"Authorization": f"Bearer {TOKENS['operator']}"}
        with httpx.Client(
            base_url="http://127.0.0.1:18800/api/v1/", headers=headers, trust_env=False
        ) as http:
            said = hold_meetings(http, first, second)
        seatwise("backup", "backup.db")
        daemon.terminate()
    Path("data/reserve").unlink()
    Path("said.json").write_text(json.dumps(said, indent=1))


if __name__ == "__main__":
    fill() if sys.argv[1:] else main()
