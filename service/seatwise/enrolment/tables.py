"""Text files, and CSV and XLSX tables, as people save them: any separator, titles on top."""

import csv
import io
import re
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from seatwise.domain.errors import Refused, SeatwiseError
from seatwise.domain.names import search_text, text_key
from seatwise.enrolment.archives import open_archive

MAX_TABLE_BYTES = 20_000_000
MAX_ROWS, MAX_COLUMNS = 50_000, 200
MAX_WORKBOOK_BYTES = 100_000_000
SEPARATORS = ",;\t|"
HEADER_WITHIN_ROWS = 50

Columns = Mapping[str, Collection[str]]
"""Each column that is wanted, with the headings that mean it, as `heading_key` gives them."""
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


def read_content(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_TABLE_BYTES + 1)
    except OSError as error:
        raise SeatwiseError(f"Cannot read {path}: {error.strerror}") from error
    check_size(content, str(path))
    return content


def check_size(content: bytes, source: str) -> None:
    if len(content) > MAX_TABLE_BYTES:
        limit = MAX_TABLE_BYTES // 10**6
        raise SeatwiseError(f"{source} is over {limit} MB; is it the right file?")


def decode(content: bytes, source: str, encoding: str) -> str:
    """`source` is the file's name, for messages."""
    try:
        with suppress(UnicodeError):
            if "\0" not in (text := content.decode(encoding)):
                return io.StringIO(text, newline=None).read()
    except LookupError:
        raise SeatwiseError(f"There is no encoding {encoding}; try cp1252 or utf-16") from None
    kind = encoding.removesuffix("-sig").upper()
    raise WrongEncoding(f"{source} is not {kind} text; save it with the encoding UTF-8")


def heading_key(cell: str) -> str:
    """The form in which headings are compared: "Début_Parole (s)" reads as "debut parole"."""
    return search_text(re.sub(r"\(.*?\)|\[.*?\]|[\W_]", " ", text_key(cell)))


def places_of(columns: Columns, row: Iterable[str]) -> dict[str, int]:
    """Where a row has several headings for one column, the earliest spelling wins."""
    headings = [heading_key(cell) for cell in row]
    places = {}
    for column, spellings in columns.items():
        for spelling in reversed(list(spellings)):
            if spelling in headings:
                places[column] = headings.index(spelling)
    return places


def read_table(
    content: bytes, find: FindPlaces, required: Collection[str], source: str, encoding: str
) -> list[Row]:
    """The rows of a CSV or XLSX file."""
    check_size(content, source)
    if content.startswith(b"PK"):
        return _workbook_rows(content, find, required, source)
    return parse_table(_text(content, source, encoding), find, required, source)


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


def _text(content: bytes, source: str, encoding: str) -> str:
    try:
        text = decode(content, source, encoding)
    except WrongEncoding as error:
        raise SeatwiseError(
            f"{error} (in Excel: 'CSV UTF-8') or as XLSX, or name its encoding"
        ) from None
    if text.count("\n") > 20 * MAX_ROWS:
        raise SeatwiseError(f"{source} has over {MAX_ROWS:,} rows; split it")
    return text


def _workbook_rows(
    content: bytes, find: FindPlaces, required: Collection[str], source: str
) -> list[Row]:
    """Of the sheet that was open or, if that has no header, of the first visible one that does."""
    import openpyxl

    try:
        with open_archive(io.BytesIO(content), MAX_WORKBOOK_BYTES), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            sheets = sorted(book.worksheets, key=lambda sheet: sheet is not book.active)
            tables = [_cells(sheet) for sheet in sheets if sheet.sheet_state == "visible"]
    except Refused as refusal:
        raise SeatwiseError(f"{source}: {refusal}") from None
    except Exception:  # openpyxl lets through whatever its parsers raise
        raise SeatwiseError(f"{source} is not an XLSX workbook; save it as XLSX or CSV") from None
    faults = []
    for table in tables or [[]]:
        try:
            return find_table(table, find, required, source)
        except SeatwiseError as fault:
            faults.append(fault)
    raise faults[0]


def _cells(sheet: Any) -> list[list[str]]:
    sheet.reset_dimensions()  # some programs declare them wrong
    rows = [[_shown(cell) for cell in row[:MAX_COLUMNS]] for row in islice(sheet, 2 * MAX_ROWS)]
    width = max(map(len, rows), default=0)
    return [row + [""] * (width - len(row)) if any(row) else [] for row in rows]


def _shown(cell: Any) -> str:
    value = cell.value
    if type(value) in (int, float) and value == int(value):
        return str(int(value)).zfill(len(zeros) if set(zeros := cell.number_format) == {"0"} else 0)
    return "" if value is None else str(value)
