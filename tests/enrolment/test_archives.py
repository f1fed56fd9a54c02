import io
import struct
import tracemalloc
import zipfile
import zlib

import pytest

from seatwise.domain.errors import Refused
from seatwise.enrolment.archives import files_of, open_archive, read_member
from tests.drafts import zipped


def contents(packed, encoding=None):
    with open_archive(io.BytesIO(packed)) as archive:
        return {name: read_member(archive, member) for name, member in files_of(archive, encoding)}


def test_litter_is_skipped_and_names_from_macos_are_read():
    packed = zipped({"Zo??.jpg": b"1", "__MACOSX/._a.jpg": b"", "a/Thumbs.db": b"", "a/": b""})
    assert contents(packed.replace(b"Zo??", "Zoë".encode())) == {"Zoë.jpg": b"1"}


def from_windows(name, encoding, unicode_field=False):
    stored = name.encode(encoding, "replace")
    member = zipfile.ZipInfo("#" * len(stored))
    if unicode_field:
        field = struct.pack("<BL", 1, zlib.crc32(stored)) + name.encode()
        member.extra = struct.pack("<HH", 0x7075, len(field)) + field
    return zipped({member: b"1"}).replace(b"#" * len(stored), stored)


@pytest.mark.parametrize(("name", "encoding"), [("João.jpg", "cp850"), ("Łukasz.jpg", "cp852")])
def test_names_from_windows_need_the_unicode_field_or_an_encoding(name, encoding):
    assert list(contents(from_windows(name, "cp437", unicode_field=True))) == [name]
    assert list(contents(from_windows(name, encoding), encoding)) == [name]
    with pytest.raises(Refused, match=r"not Unicode.*encoding"):
        contents(from_windows(name, encoding))


def understated():
    packed = bytearray(zipped({"a.jpg": bytes(50_000_000)}))
    struct.pack_into("<I", packed, packed.rindex(b"PK\x01\x02") + 24, 1000)
    return bytes(packed)


def overlong_directory():
    return bytes(17_000_000) + struct.pack("<4s4H2LH", b"PK\x05\x06", 0, 0, 1, 1, 17_000_000, 0, 0)


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: zipped({"a.jpg": bytes(50_000_000)}), "expands to over"),
        (understated, "damaged inside"),
        (overlong_directory, "over 50,000 files"),
        (lambda: zipped({"a.jpg": b"1"}, zipfile.ZIP_BZIP2), "unusual compression"),
        (lambda: zipped({"a.jpg": b"1"})[:-30], "damaged"),
    ],
)
def test_a_bad_archive_is_refused_without_expanding_it(make, reason):
    packed = make()
    tracemalloc.start()
    try:
        with pytest.raises(Refused, match=reason):
            contents(packed)
        assert tracemalloc.get_traced_memory()[1] < 2_000_000
    finally:
        tracemalloc.stop()
