import csv
import io
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seatwise.domain.errors import SeatwiseError
from seatwise.enrolment.tables import SEPARATORS, decode, parse_table, places_of, read_content

COLUMNS = {"name": ("name", "full name"), "seat": ("seat",), "note": ("note",)}
CELLS = st.text('ab é,;|\t"\n', min_size=1).map(str.strip).filter(bool)


def cells(text):
    return [
        dict(row.cells)
        for row in parse_table(text, partial(places_of, COLUMNS), ("name", "seat"), "t.csv")
    ]


@given(st.sampled_from(SEPARATORS), st.lists(st.tuples(CELLS, CELLS), max_size=5))
def test_any_separator_gives_back_what_was_written(separator, rows):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows([("name", "seat"), *rows])
    assert cells(file.getvalue()) == [{"name": name, "seat": seat} for name, seat in rows]


def test_titles_empty_rows_and_the_spelling_of_headings_make_no_difference():
    text = "sep=;\nPlenary, day 1\n\nSEAT (no.); Full_Name ;Other\n;;\n1;A, B;x\n\n2;C\n"
    assert cells(text) == [{"name": "A, B", "seat": "1"}, {"name": "C", "seat": "2"}]


def test_a_missing_column_is_named():
    with pytest.raises(SeatwiseError, match="needs the columns 'name', 'seat'"):
        cells("name,place\nA,1\n")


def test_an_unquoted_separator_is_refused_with_its_line():
    with pytest.raises(SeatwiseError, match="line 3: more cells"):
        cells("name,seat\nA,1\nB, junior,2\n")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_is_refused_unless_it_is_given(tmp_path, encoding):
    (path := tmp_path / "t.csv").write_text("Zoë", encoding)
    with pytest.raises(SeatwiseError, match="not UTF-8"):
        decode(read_content(path), "t.csv", "utf-8-sig")
    assert decode(read_content(path), "t.csv", encoding) == "Zoë"
