"""A large gallery, and photos in bulk."""

import shutil
import subprocess
import sys
import time
from contextlib import closing

import numpy as np

from benchmarks.capacity import footage
from benchmarks.capacity.cost import measure
from benchmarks.capacity.rig import enrolled, streams
from seatwise.config.file import load_config
from seatwise.domain.people import Person, Sample
from seatwise.storage.database import Database
from seatwise.storage.gallery import Gallery
from seatwise.vision.neural import SFace


def resize_gallery(site, count):
    """Drop some of the other people, or add people whose vectors are random."""
    generator = np.random.default_rng(0)
    with closing(Database(load_config(site.config).data_dir)) as database:
        gallery = Gallery(database)
        people = gallery.people()
        crop = gallery.crop(gallery.samples(people[-1].id)[0].id)
        with database.writing() as connection:
            for person in people[: max(len(people) - count, 0)]:  # "other" sorts before "p02"
                connection.execute("DELETE FROM people WHERE id = ?", (person.id,))
            for index in range(count - len(people)):
                vector = generator.normal(size=128).astype(np.float32)
                sample = Sample(crop, 1, vector / np.linalg.norm(vector), SFace.fingerprint, "-")
                gallery.add(Person(f"random {index}"), [sample], "photo")


def large():
    people, results = list(footage.sitters())[:16], {}
    with (
        enrolled(footage.enrolment(False)) as site,
        streams([footage.settled(name) for name in people]) as publishers,
    ):
        urls = [publisher.url for publisher in publishers]
        for count in (100, 10_000):
            resize_gallery(site, count)
            site.configure(urls)
            result = {"ready_s": timed(site.start)}
            site.stop()
            result |= measure(site, urls, people, 20)
            results[count] = result | {"look_ms": result["seatwise_ms"] / result["looks_per_s"]}
    return results | {"look_ratio": results[10_000]["look_ms"] / results[100]["look_ms"]}


def bulk():
    """Photos a second of whole commands, start-up included."""

    def make(folder):
        folder.mkdir()
        for person in sorted((footage.DATA / "lfw").iterdir()):
            shutil.copyfile(min(person.iterdir()), folder / f"{person.name}.jpg")

    photos = footage.cached("portraits", make)
    count = len(list(photos.iterdir()))
    loop = [sys.executable, "-m", "benchmarks.capacity.baselines", "photos", photos]
    with enrolled(None) as site:
        rates = {
            "opencv": count / timed(subprocess.check_call, loop),
            "enroll": count / timed(site.run, "enroll", photos),
            "identify": count / timed(site.run, "identify", photos),
        }
        rates["people"] = len(site.run("people", "list", "--json").stdout.splitlines())
        rates["one_photo_s"] = timed(site.run, "identify", min(photos.iterdir()))
    return rates | {
        f"{name}_ratio": rates[name] / rates["opencv"] for name in ("enroll", "identify")
    }


def timed(work, *arguments):
    start = time.monotonic()
    work(*arguments)
    return time.monotonic() - start
