"""Reads ZIP files in memory. Nothing is unpacked to the disk, so a path in one leads nowhere."""

import lzma
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import PurePosixPath
from typing import IO

from seatwise.domain.errors import Refused

MAX_ARCHIVE_BYTES = 4_000_000_000
MAX_EXPANDED_BYTES = 8_000_000_000
MAX_FILES = 50_000
MAX_DIRECTORY_BYTES = 16_000_000
MAX_EXPANSION = 100
"""Photos hardly shrink in a ZIP, and plain bitmaps by about ten."""
SMALL_BYTES = 10_000_000
"""Up to this size, any expansion is harmless."""
UTF8_FLAG, ENCRYPTED_FLAG = 0x800, 0x1
DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, ValueError)
LITTER_NAMES = {
    "thumbs.db",
    "ehthumbs.db",
    "desktop.ini",
    "__macosx",
    "@eadir",
    "$recycle.bin",
    "lost+found",
}
LITTER_SUFFIXES = {".aae", ".xmp", ".lnk"}


def is_litter(name: str) -> bool:
    """What operating systems and photo programs leave beside pictures."""
    name = name.lower()
    return (
        name.startswith(".")
        or name in LITTER_NAMES
        or PurePosixPath(name).suffix in LITTER_SUFFIXES
    )


@contextmanager
def open_archive(file: IO[bytes], max_bytes: int = MAX_EXPANDED_BYTES) -> Iterator[zipfile.ZipFile]:
    """Raises `Refused`, before anything is expanded, if it would come to over `max_bytes`."""
    too_many = Refused(f"it holds over {MAX_FILES:,} files; split it")
    try:
        # `ZipFile` would first build the whole list of files, at ten times its size in memory.
        end = zipfile._EndRecData(file)  # type: ignore[attr-defined]
        if end and end[zipfile._ECD_SIZE] > MAX_DIRECTORY_BYTES:  # type: ignore[attr-defined]
            raise too_many
        archive = zipfile.ZipFile(file)
    except (*DAMAGE, NotImplementedError):
        raise Refused("it is damaged, or not a ZIP file; save it again") from None
    with archive:
        members = archive.infolist()
        if len(members) > MAX_FILES:
            raise too_many
        most = min(max_bytes, max(file.seek(0, 2) * MAX_EXPANSION, SMALL_BYTES))
        if sum(member.file_size for member in members) > most:
            raise Refused(f"it expands to over {most // 10**6} MB; send less at a time")
        # Other methods expand a block whole, whatever size the file declares.
        if {one.compress_type for one in members} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
            raise Refused("it uses an unusual compression; zip it again with the default")
        if any(member.flag_bits & ENCRYPTED_FLAG for member in members):
            raise Refused("it has a password; zip it again without one")
        yield archive


def files_of(
    archive: zipfile.ZipFile, encoding: str | None = None
) -> list[tuple[str, zipfile.ZipInfo]]:
    """Each file with its path, without what operating systems leave in archives.

    `encoding` is that of names which are not in Unicode. Without it, they are `Refused`.
    """
    members = [member for member in archive.infolist() if member.filename and not member.is_dir()]
    return [(path, member) for member in members if not in_litter(path := _path(member, encoding))]


def is_zip(name: str) -> bool:
    return name.lower().endswith(".zip")


def in_litter(path: str) -> bool:
    return any(is_litter(part) for part in PurePosixPath(path).parts if part != "..")


def read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)
    except (*DAMAGE, NotImplementedError):
        raise Refused("it is damaged inside the ZIP file; zip it again") from None


def _path(member: zipfile.ZipInfo, encoding: str | None) -> str:
    """`zipfile` reads the Unicode path field if there is one, and else assumes cp437."""
    stored = member.orig_filename.encode("cp437", "replace")
    has_field = struct.pack("<BL", 1, zlib.crc32(stored)) in member.extra  # its version and check
    if member.flag_bits & UTF8_FLAG or has_field:
        return member.filename.replace("\\", "/")
    for likely in ("utf-8", encoding or "utf-8"):  # macOS writes UTF-8 and leaves the flag out
        with suppress(UnicodeError, LookupError):
            return stored.decode(likely).replace("\\", "/")
    raise Refused(
        "its file names are not Unicode; unpack it on the computer that made it, or give their "
        "encoding (--zip-encoding), such as cp850 for Western Europe or cp852 for Central Europe"
    )
