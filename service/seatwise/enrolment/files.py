"""Finds photos and clips in folders and ZIP files, and examines them for a draft."""

import hashlib
import io
import os
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

from seatwise.domain.errors import Refused, SeatwiseError
from seatwise.enrolment import archives
from seatwise.enrolment.draft import Draft, Source
from seatwise.enrolment.matching import people_in_paths
from seatwise.enrolment.photos import MAX_BYTES, portrait_of
from seatwise.enrolment.samples import is_clip, samples_of_clip
from seatwise.host.concurrency import in_order
from seatwise.vision.engine import Engine


@dataclass(frozen=True, slots=True)
class InputFile:
    """A file on disk, in a ZIP or in an upload, which has not been read yet."""

    name: str
    size: int
    read: Callable[[], bytes]

    def content(self, max_bytes: int = MAX_BYTES) -> bytes:
        _check_size(self.size, max_bytes)
        return self.read()


def files_in(path: Path) -> Iterator[Path]:
    """The path itself or, for a folder, every file under it but the litter."""
    if not _is_open_folder(path):
        yield path
        return
    for entry in sorted(one for one in path.iterdir() if not archives.is_litter(one.name)):
        if not path.resolve().is_relative_to(entry.resolve()):  # a link back up would never end
            yield from files_in(entry)


def by_person(
    paths: Iterable[Path], name: str | None = None, is_known: Callable[[str], object] = lambda _: 0
) -> dict[str, list[Path]]:
    """Files by the name of their person: `name` if it is given, and else as `people_in_paths`."""
    files = {
        file: file.relative_to(path).parts or (file.name,)
        for path in paths
        for file in files_in(path)
    }
    return {name: list(files)} if name and files else people_in_paths(files, is_known)


@contextmanager
def files_under(
    paths: Iterable[Path], zip_encoding: str | None = None
) -> Iterator[list[InputFile]]:
    """The photos in these folders and ZIP files, or the paths themselves."""
    with ExitStack() as stack:
        files = []
        for top in paths:
            with explained(top):
                for path in files_in(top):
                    if archives.is_zip(path.name):
                        files += stack.enter_context(
                            files_in_zip(stack.enter_context(path.open("rb")), zip_encoding)
                        )
                    else:
                        size = path.stat().st_size if path == top else 0
                        name = str(path.relative_to(top.parent))
                        files.append(InputFile(name, size, partial(read_file, path)))
        yield files


@contextmanager
def files_in_zip(file: IO[bytes], encoding: str | None) -> Iterator[list[InputFile]]:
    with archives.open_archive(file) as archive:
        yield [
            InputFile(name, member.file_size, partial(archives.read_member, archive, member))
            for name, member in archives.files_of(archive, encoding)
        ]


def fill(draft: Draft, engine: Engine, files: Iterable[InputFile]) -> Iterator[None]:
    """Examine the files on all cores, and add them to the draft. It yields once for each."""

    def work(job: tuple[InputFile, bool]) -> None:
        file, wanted = job
        try:
            if wanted:
                draft.add(examine(engine, file.name, file.content()))
        except Refused as refusal:
            draft.add(Source(file.name, refusal=str(refusal)))

    return in_order(work, ((file, draft.wants(file.name, strays=False)) for file in files))


def examine(engine: Engine, name: str, content: bytes) -> Source:
    """The samples in a photo or a clip, or why there are none."""
    digest = hashlib.sha256(content).hexdigest()
    try:
        if not is_clip(name):
            return Source(name, [portrait_of(engine, content).sample(engine, digest)])
        with tempfile.NamedTemporaryFile(suffix=Path(name).suffix.lower()) as clip:
            clip.write(content)
            clip.flush()
            return examine_file(engine, name, Path(clip.name), digest)
    except Refused as refusal:
        return Source(name, refusal=str(refusal))
    except OSError as error:
        return Source(name, refusal=f"cannot use the temporary folder ({error.strerror}); free it")


def examine_file(engine: Engine, name: str, path: Path, digest: str) -> Source:
    """The same for a file on disk, where a clip may have any size."""
    try:
        if is_clip(name):
            return Source(name, samples_of_clip(engine, path, digest), "clip")
        return Source(name, [portrait_of(engine, read_file(path)).sample(engine, digest)])
    except Refused as refusal:
        return Source(name, refusal=str(refusal))


def digest_of(path: Path) -> str:
    """The file's hash, with which the digests of its samples begin."""
    with _opened(path, limited=not is_clip(path.name)) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_file(path: Path) -> bytes:
    with _opened(path, limited=True) as file:
        return file.read()


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turns a failure to read into an error that names the path."""
    try:
        yield
    except OSError as error:
        raise SeatwiseError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except Refused as refusal:
        raise SeatwiseError(f"{path}: {refusal}") from None


@contextmanager
def _opened(path: Path, limited: bool) -> Iterator[io.BufferedReader]:
    try:
        if not path.is_file() and not path.is_dir():
            raise Refused("there is no such file; check the path")
        _check_size(path.stat().st_size if limited else 0)
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise Refused(f"cannot read it ({error.strerror}); check its permissions") from None


def _check_size(size: int, max_bytes: int = MAX_BYTES) -> None:
    if size > max_bytes:
        raise Refused(f"it is over {max_bytes // 10**6} MB; save it smaller")


def _is_open_folder(path: Path) -> bool:
    """One that cannot be read counts as a file, and is refused as such with its reason."""
    return os.access(path, os.R_OK | os.X_OK) and path.is_dir()
