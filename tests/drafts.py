"""Builds rosters, archives and drafts from the demo's faces."""

import io
import subprocess
import zipfile

from seatwise.enrolment.draft import Draft
from seatwise.enrolment.files import InputFile, fill
from seatwise.enrolment.roster import read_roster
from tests.cast import NAMES, PHOTOS


def photo(subject, index=0):
    """`subject` counts through `NAMES`."""
    return PHOTOS[NAMES[subject]][index].read_bytes()


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def drafted(engine, roster, photos, name="roster.csv"):
    draft = Draft()
    draft.set_roster(read_roster(roster.encode(), name), name)
    list(fill(draft, engine, [InputFile(n, len(p), lambda p=p: p) for n, p in photos.items()]))
    return draft


def bytes_of(path):
    """Read by another process: closing the file here would drop this one's SQLite locks."""
    return subprocess.run(["cat", path], capture_output=True).stdout


def files_holding(folder, *secrets):
    """The files under `folder` in which any of the texts or bytes stands."""
    needles = [one.encode() if isinstance(one, str) else one for one in secrets]
    contents = {path: bytes_of(path) for path in folder.rglob("*") if path.is_file()}
    return [path.name for path, held in contents.items() if any(one in held for one in needles)]


class RemoteDraft:
    """A draft in a running site."""

    def __init__(self, site, **start):
        self.http = site.http
        self.id = self.http.post("/api/v1/drafts", json=start).raise_for_status().json()["id"]
        self.url = f"/api/v1/drafts/{self.id}"

    def roster(self, text):
        self.http.put(f"{self.url}/roster", content=text).raise_for_status()
        return self

    def send(self, name, content):
        return self.http.post(
            f"{self.url}/files", params={"name": name}, content=content, timeout=200
        )

    def capture(self, **body):
        return self.http.post(f"{self.url}/capture", json=body, timeout=200)

    def entries(self):
        return {entry["name"]: entry for entry in self.http.get(self.url).json()["entries"]}

    def store(self, **terms):
        return self.http.post(f"{self.url}/store", json=terms).raise_for_status().json()
