"""Text files and tables as people save them: any usual separator, titles above the header."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from seatwise.domain.errors import SeatwiseError
from seatwise.domain.names import text_key

MAX_TABLE_BYTES = 20_000_000
SEPARATORS = ",;\t|"
HEADER_WITHIN_ROWS = 50

Columns = Mapping[str, Collection[str]]
"""Each column that is wanted, with the headings that mean it, in lower case."""
FindPlaces = Callable[[Sequence[str]], dict[str, int]]
"""Given a row that may be the header: the wanted columns that it has, with their places."""


@dataclass(frozen=True, slots=True)
class Row:
    """One row under a table's header."""

    line: int
    """Counts from 1, as a spreadsheet does."""
    cells: Mapping[str, str]
    """Every wanted column that the header has, without surrounding spaces."""
    headings: Sequence[tuple[str, Collection[str]]]
    """Each heading of the table as it is typed, with the wanted columns that it stands for."""


class WrongEncoding(SeatwiseError):
    """The bytes of a file are not text in the encoding that was tried."""


def read_text(path: Path, encoding: str = "utf-8-sig") -> str:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_TABLE_BYTES + 1)
    except OSError as error:
        raise SeatwiseError(f"Cannot read {path}: {error.strerror}") from error
    check_size(content, str(path))
    return io.StringIO(decode(content, str(path), encoding), newline=None).read()


def check_size(content: bytes, source: str) -> None:
    if len(content) > MAX_TABLE_BYTES:
        limit = MAX_TABLE_BYTES // 10**6
        raise SeatwiseError(f"{source} is over {limit} MB; is it the right file?")


def decode(content: bytes, source: str, encoding: str) -> str:
    """`source` is the file's name, for messages."""
    try:
        with suppress(UnicodeError):
            if "\0" not in (text := content.decode(encoding)):
                return text
    except LookupError:
        raise SeatwiseError(f"There is no encoding {encoding}; try cp1252 or utf-16") from None
    kind = encoding.removesuffix("-sig").upper()
    raise WrongEncoding(f"{source} is not {kind} text; save it with the encoding UTF-8")


def heading_key(cell: str) -> str:
    """The form in which headings are compared: "Start_Time (s)" reads as "start time"."""
    return text_key(re.sub(r"\(.*?\)|[\W_]", " ", text_key(cell)))


def places_of(columns: Columns, row: Iterable[str]) -> dict[str, int]:
    """Where a row has several headings for one column, the earliest spelling wins."""
    headings = [heading_key(cell) for cell in row]
    places = {}
    for column, spellings in columns.items():
        for spelling in reversed(list(spellings)):
            if spelling in headings:
                places[column] = headings.index(spelling)
    return places


def parse_table(text: str, find: FindPlaces, required: Collection[str], source: str) -> list[Row]:
    """The rows of a CSV text. The separator is the one under which a header fits best."""

    def rows(separator: str) -> Iterator[list[str]]:
        return csv.reader(io.StringIO(text, None), delimiter=separator, skipinitialspace=True)

    def fit(separator: str) -> int:
        try:
            return len(_header([*islice(rows(separator), HEADER_WITHIN_ROWS)], find, required)[1])
        except csv.Error:
            return -1

    try:
        return find_table([*rows(max(SEPARATORS, key=fit))], find, required, source)
    except csv.Error as error:
        raise SeatwiseError(
            f"{source} is not a CSV table ({error}); check its quotation marks"
        ) from None


def find_table(
    rows: Sequence[Sequence[str]], find: FindPlaces, required: Collection[str], source: str
) -> list[Row]:
    """The rows under the header, without empty ones and repeats of the header."""
    header, places = _header(rows, find, required)
    if not places:
        wanted = ", ".join(f"'{one}'" for one in required)
        raise SeatwiseError(f"{source} has no header row; it needs the columns {wanted}")
    found = []
    headings = [
        (cell.strip(), [name for name in places if places[name] == at])
        for at, cell in enumerate(rows[header])
        if cell.strip()
    ]
    for line, row in enumerate(rows[header + 1 :], header + 2):
        if any(cell.strip() for cell in row[len(rows[header]) :]):
            raise SeatwiseError(
                f"{source}, line {line}: more cells than the header has; "
                "put quotation marks around a cell that holds the separator"
            )
        cells = {name: row[at].strip() if at < len(row) else "" for name, at in places.items()}
        if any(cells.values()) and row != rows[header]:
            found.append(Row(line, cells, headings))
    return found


def _header(
    rows: Sequence[Sequence[str]], find: FindPlaces, required: Collection[str]
) -> tuple[int, dict[str, int]]:
    """The first row with the most wanted columns, and their places; none if it lacks one."""
    best: tuple[int, dict[str, int]] = (0, {})
    for index, row in enumerate(rows[:HEADER_WITHIN_ROWS]):
        places = find(row)
        if places.keys() >= set(required) and len(places) > len(best[1]):
            best = index, places
    return best
