"""A report as CSV and XLSX, in which users' text is never a formula."""

import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

from seatwise.domain.spreadsheets import csv_text

COLUMNS = {
    "name": "Name",
    "external_id": "Id",
    "title": "Title",
    "delegation": "Delegation",
    "seats": "Seats",
    "arrived_at": "Arrived (UTC)",
    "left_at": "Left (UTC)",
    "present_s": "Present",
    "seen_s": "Seen",
    "without_picture_s": "Without picture",
    "speaking_s": "Speaking",
    "turns": "Turns",
}
"""The CSV's headers, for programs, and the workbook's, for people."""
XLSX_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def to_csv(report: Mapping[str, Any]) -> bytes:
    return csv_text(COLUMNS, _rows(report)).encode("utf-8-sig")  # the mark tells Excel it is UTF-8


def to_xlsx(report: Mapping[str, Any]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.styles import Font

    book = Workbook()
    attendance, about = book.active, book.create_sheet("Meeting")
    attendance.title, attendance.freeze_panes = "Attendance", "B2"
    meeting = report["meeting"]

    def fill(sheet: Any, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
        for column, title in enumerate(header, 1):
            cell = sheet.cell(1, column, title)
            cell.font = Font(bold=True)
            sheet.column_dimensions[cell.column_letter].width = 32 if column == 1 else 19
        for line, row in enumerate(rows, 2):
            for column, value in enumerate(row, 1):
                if isinstance(value, str):
                    text = NOT_XML.sub(" ", value)
                    sheet.cell(line, column, text).data_type = "s"
                elif value is not None:
                    sheet.cell(line, column, value)
        sheet.auto_filter.ref = sheet.dimensions

    fill(
        attendance,
        COLUMNS.values(),
        (map(_typed, COLUMNS, row, strict=True) for row in _rows(report)),
    )
    details = [_typed(key, meeting[key]) for key in ("title", "started_at", "ended_at", "id")]
    fill(about, ("Title", "Started (UTC)", "Ended (UTC)", "Id"), [details])
    book.save(file := io.BytesIO())
    return file.getvalue()


WRITERS: dict[str, Callable[[Mapping[str, Any]], bytes]] = {
    ".csv": to_csv,
    ".xlsx": to_xlsx,
    ".json": lambda report: json.dumps(report, indent=1).encode(),
}


def _rows(report: Mapping[str, Any]) -> Iterator[Sequence[object]]:
    """People first, then a row with no name for each seat that spoke unnamed."""
    for one in report["people"]:
        row = one | one["person"] | {"seats": ", ".join(one["seats"])}
        yield [row[key] for key in COLUMNS]
    for one in report["unnamed"]:
        yield [one["label"] if key == "seats" else one.get(key) for key in COLUMNS]


def _typed(key: str, value: Any) -> object:
    if value is not None and key.endswith("_at"):
        return datetime.fromisoformat(value).replace(tzinfo=None)  # a cell has no time zone
    if value is not None and key.endswith("_s"):
        return timedelta(seconds=value)
    return value
