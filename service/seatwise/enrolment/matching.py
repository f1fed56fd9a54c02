"""Works out from its path which row of a roster a photo belongs to."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from seatwise.domain.errors import Refused
from seatwise.domain.people import name_key
from seatwise.enrolment.roster import Listing

COPY_NUMBER = re.compile(r"(\s*\(\d{1,3}\)|[\s_-]\d{1,4})$")
"""As in `Zoë Müller (2)` and `zoe_muller_0002`."""


@dataclass(frozen=True, slots=True)
class FileMatch:
    row: int
    parts: tuple[str, ...]
    by_folder: bool
    by_bare_id: bool
    """Only the file's own name says so, and it might be a photo's number."""


class FileMatcher:
    """The file column decides first, then the name, then the id, each exactly before loosely."""

    def __init__(self, listings: Sequence[Listing]) -> None:
        self._listings = listings
        self._rows: dict[tuple[str, str], set[int]] = defaultdict(set)
        folders = {tuple(_parts(file)[:-1]) for listing in listings for file in listing.files}
        for index, listing in enumerate(listings):
            for key in _keys_of(listing, one_folder=len(folders) == 1):
                self._rows[key].add(index)

    def match(self, path: str) -> FileMatch:
        """Raises `Refused` unless exactly one row fits."""
        rivals: set[int] = set()
        parts = _parts(path)
        for key in _keys_for(parts):
            rows = self._rows.get(key, set())
            if len(fitting := rows & rivals if rivals else rows) == 1:
                return self._checked(next(iter(fitting)), parts, by_id=key[0].endswith("id"))
            rivals = rivals or rows
        if rivals:
            names = " or ".join(self._listings[row].name for row in sorted(rivals)[:3])
            raise Refused(f"it could be of {names}; name it after the id, or in a photo column")
        raise Refused(
            "it fits nobody on the list; name it after their id or name, or in a photo column"
        )

    def _checked(self, row: int, parts: list[str], by_id: bool) -> FileMatch:
        stem = _number(PurePosixPath(*parts).stem)
        keys = [
            key for one in parts[-2:-1] for key in (*_name_keys(one), ("loose id", _number(one)))
        ]
        by_folder = any(row in self._rows.get(key, ()) for key in keys)
        counted = len(stem) == 1
        if by_id and not counted and row not in self._rows.get(("loose id", stem), {row}):
            raise Refused("its folder has one person's id and its name another's; rename one")
        return FileMatch(row, tuple(parts), by_folder, by_id and not by_folder and len(parts) > 1)


def mere_numbers(matches: Mapping[str, FileMatch]) -> list[str]:
    """The paths matched by an id that, seen beside the others, only numbers someone's photos."""
    people_folders = {one.parts[:-2] for one in matches.values() if one.by_folder}
    bare = {path: one.parts for path, one in matches.items() if one.by_bare_id}
    repeats = Counter(parts[-1] for parts in set(bare.values()))
    return [
        path
        for path, parts in bare.items()
        if parts[:-2] in people_folders or repeats[parts[-1]] > 1
    ]


def _keys_of(listing: Listing, one_folder: bool) -> Iterator[tuple[str, str]]:
    """A row that names its files takes no others."""
    for file in listing.files:
        parts = _parts(file)[-1:] if one_folder else _parts(file)
        yield "file", "/".join(parts)
        yield from (("end of file", ending) for ending in _endings(parts))
        yield "file without type", "/".join([*parts[:-1], PurePosixPath(*parts).stem])
    if listing.files:
        return
    yield from _name_keys(listing.name)
    if listing.external_id:
        yield "id", name_key(listing.external_id)
        yield "loose id", _number(name_key(listing.external_id))
        yield "loose name", _loose(f"{listing.external_id} {listing.name}")


def _keys_for(parts: list[str]) -> Iterator[tuple[str, str]]:
    folder, stem = parts[-2:-1], PurePosixPath(*parts).stem
    yield from (("file", ending) for ending in _endings(parts))
    yield "end of file", "/".join(parts)
    for ending in _endings([*parts[:-1], stem]):
        yield from (("file", ending), ("file without type", ending))
    stems = stem, COPY_NUMBER.sub("", stem)
    for text in (*stems, *folder):
        yield from _name_keys(text)
    # In a folder a person, the files are often called 1.jpg and 2.jpg, which are no ids.
    for text in (*folder, *stems):
        yield from (("id", text), ("loose id", _number(text)))


def _name_keys(text: str) -> Iterator[tuple[str, str]]:
    yield "name", name_key(text)
    yield "joined name", "".join(plain_words(text))
    yield "loose name", _loose(text)


def _endings(parts: list[str]) -> list[str]:
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _parts(path: str) -> list[str]:
    return [name_key(part) for part in re.split(r"[/\\]", path) if part.strip()]


def _number(text: str) -> str:
    """A spreadsheet drops an id's leading zeros."""
    return text.lstrip("0") if text.isdecimal() else text


def _loose(text: str) -> str:
    return " ".join(sorted(map(_number, plain_words(text))))


def plain_words(text: str) -> list[str]:
    """Without Latin accents and punctuation. The marks of other scripts are letters, and stay."""
    plain = re.sub("[\u0300-\u036f'’]", "", unicodedata.normalize("NFD", name_key(text)))
    return re.sub(r"[\s_.,;:()/\u2010-\u2015-]", " ", plain).split() or [text.strip()]
