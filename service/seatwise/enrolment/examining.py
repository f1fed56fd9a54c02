"""Makes a draft's source from the bytes of a file."""

import hashlib
import tempfile
from pathlib import Path

from seatwise.domain.errors import Refused
from seatwise.enrolment.draft import Source
from seatwise.enrolment.photos import MAX_BYTES, portrait_of
from seatwise.enrolment.samples import CLIP_SUFFIXES, samples_of
from seatwise.recognition.classifiers import load_likeness
from seatwise.vision.engine import Engine


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise Refused(f"it is over {MAX_BYTES // 10**6} MB; save it smaller")


def examine(engine: Engine, name: str, content: bytes) -> Source:
    digest, suffix = hashlib.sha256(content).hexdigest(), Path(name).suffix.lower()
    try:
        if suffix not in CLIP_SUFFIXES:
            return Source(name, [portrait_of(engine, content).sample(engine, digest)])
        with tempfile.NamedTemporaryFile(suffix=suffix) as clip:
            clip.write(content)
            clip.flush()
            likeness = load_likeness(engine.fingerprint)
            return Source(name, samples_of(engine, likeness, Path(clip.name), digest), "clip")
    except Refused as refusal:
        return Source(name, refusal=str(refusal))
    except OSError as error:
        return Source(name, refusal=f"cannot use the temporary folder ({error.strerror}); free it")
