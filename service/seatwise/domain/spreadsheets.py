"""Writes CSV in which users' text is never taken for a formula."""

import csv
import io
import re
from collections.abc import Iterable

FORMULA_START = re.compile(r"""(^|[;\t\r\n])(?=[ \t"]*[-=+@])""")
"""Where `;` separates cells, a spreadsheet also starts one in the middle of a field."""


def csv_text(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    """With an apostrophe before a would-be formula."""

    def inert(value: object) -> object:
        return FORMULA_START.sub(r"\1'", value) if isinstance(value, str) else value

    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(header)
    writer.writerows(map(inert, row) for row in rows)
    return text.getvalue()
