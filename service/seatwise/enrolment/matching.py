"""Works out from its path whom a photo is of."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from seatwise.domain.errors import Refused
from seatwise.domain.names import name_key, plain_words, text_key
from seatwise.enrolment.roster import Listing

COPY_NUMBER = re.compile(r"(\s*\(\d{1,3}\)|[\s_-]\d{1,4})$")
"""As in `Zoë Müller (2)` and `zoe_muller_0002`."""
SURE_COPY = re.compile(r"\)$| .*_\d+$|_.*_0\d{3}$")
"""Of names with a copy number: `Jo (2)`, `Jo Doe_2` and `Jo_Doe_0002`, but not `Subject_2`."""


@dataclass(frozen=True, slots=True)
class FileMatch:
    """The row that a file belongs to, and how that is known."""

    row: int
    parts: tuple[str, ...]
    by_folder: bool
    by_bare_id: bool
    """Only the file's own name says so, and it might be a photo's number."""


class FileMatcher:
    """Finds the row of a roster that a file belongs to.

    The file column decides first, then the name, then the id, each exactly before loosely.
    """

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
            names = " or ".join(self._listings[row].label for row in sorted(rivals)[:3])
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


def people_in_paths[File](
    files: Mapping[File, Sequence[str]], is_known: Callable[[str], object]
) -> dict[str, list[File]]:
    """Where there is no roster: files by name, given the parts of each path under the top folder.

    The name is that of the subfolder, or else of the file. A number is part of the name, as in
    `Subject 2.jpg`, unless it is a `SURE_COPY` or the bare name is among the files or known.
    """
    typed = {
        file: parts[0] if len(parts) > 1 else PurePosixPath(parts[0]).stem
        for file, parts in files.items()
    }
    present = {name_key(name) for name in typed.values()}
    spellings: dict[str, str] = {}
    groups: dict[str, list[File]] = defaultdict(list)
    for file, name in typed.items():
        bare = COPY_NUMBER.sub("", name)
        if len(files[file]) == 1 and bare not in ("", name) and not is_known(name):
            is_copy = SURE_COPY.search(name) or name_key(bare) in present or is_known(bare)
            name = bare if is_copy else name
        groups[spellings.setdefault(name_key(name), name)].append(file)
    return dict(groups)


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
        yield "id", text_key(listing.external_id)
        yield "loose id", _number(text_key(listing.external_id))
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
    # With a folder for each person, the files are often called 1.jpg and 2.jpg, which are no ids.
    for text in (*folder, *stems):
        yield from (("id", text), ("loose id", _number(text)))


def _name_keys(text: str) -> Iterator[tuple[str, str]]:
    yield "name", name_key(text)
    yield "joined name", "".join(plain_words(text))
    yield "loose name", _loose(text)


def _endings(parts: list[str]) -> list[str]:
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _parts(path: str) -> list[str]:
    return [text_key(part) for part in re.split(r"[/\\]", path) if part.strip()]


def _number(text: str) -> str:
    """A spreadsheet drops an id's leading zeros."""
    return text.lstrip("0") if text.isdecimal() else text


def _loose(text: str) -> str:
    return " ".join(sorted(map(_number, plain_words(text))))
