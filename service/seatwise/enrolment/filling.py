"""Fills a draft from files on this machine."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from seatwise.domain.errors import Refused, SeatwiseError
from seatwise.enrolment import archives
from seatwise.enrolment.draft import Draft, Entry, Source
from seatwise.enrolment.examining import check_size, examine
from seatwise.enrolment.folders import files_in
from seatwise.enrolment.roster import Listing, read_roster
from seatwise.enrolment.samples import read_photo_file
from seatwise.host.concurrency import in_order
from seatwise.vision.engine import Engine


@dataclass(frozen=True, slots=True)
class File:
    name: str
    size: int
    read: Callable[[], bytes]


def roster_at(path: Path, encoding: str) -> list[Listing]:
    with _explained(path):
        return read_roster(read_photo_file(path), str(path), encoding)


@contextmanager
def files_under(paths: Iterable[Path]) -> Iterator[list[File]]:
    """The photos in these folders and ZIP files, or the paths themselves."""
    with ExitStack() as stack:
        files = []
        for top in paths:
            with _explained(top):
                for path in files_in(top):
                    if path.suffix.lower() == ".zip":
                        zipped = stack.enter_context(path.open("rb"))
                        archive = stack.enter_context(archives.open_archive(zipped))
                        files += [
                            File(name, one.file_size, partial(archives.read_member, archive, one))
                            for name, one in archives.files_of(archive)
                        ]
                    else:
                        size = path.stat().st_size if path == top else 0
                        name = str(path.relative_to(top.parent))
                        files.append(File(name, size, partial(read_photo_file, path)))
        yield files


def fill(draft: Draft, engine: Engine, files: Iterable[File]) -> Iterator[None]:
    """On all cores. It yields once for each file."""

    def work(job: tuple[Entry | None, File]) -> None:
        entry, file = job
        if entry:
            try:
                check_size(file.size)
                entry.sources[file.name] = examine(engine, file.name, file.read())
            except Refused as refusal:
                entry.sources[file.name] = Source(file.name, refusal=str(refusal))

    return in_order(work, ((draft.entry_for(file.name), file) for file in files))


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise SeatwiseError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except Refused as refusal:
        raise SeatwiseError(f"{path}: {refusal}") from None
