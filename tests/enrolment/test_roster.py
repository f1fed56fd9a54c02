import csv
import io
import unicodedata
from dataclasses import replace
from datetime import date, datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from seatwise.domain.errors import Refused, SeatwiseError
from seatwise.enrolment.roster import read_roster
from seatwise.people.dates import read_date
from tests.drafts import zipped

HEADER = ["Id", "Name", "Delegation", "Consent", "Erase on"]
ROWS = [
    ["7", "Zoë O'Example", "Côte, Nord", "yes", "2099-12-31"],
    ["12", "示例 一", "", "no", ""],
    ["13", "=1+1", "A;B", "", ""],
]


def people(content, **options):
    content = content.encode() if isinstance(content, str) else content
    return [replace(one, line=None) for one in read_roster(content, "roster", **options).listings]


def saved(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(*sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        for cell in (cell for row in sheet for cell in row if cell.data_type == "f"):
            cell.data_type = "s"
    book.save(packed := io.BytesIO())
    return packed.getvalue()


TYPED = [
    [7.0, *ROWS[0][1:3], True, datetime.fromisoformat("2099-12-31")],
    [12, *ROWS[1][1:3], False],
]
CLEAN = people(saved([HEADER, *ROWS]))


def test_a_clean_roster_is_read_as_it_stands():
    assert [one.name for one in CLEAN] == ["Zoë O'Example", "示例 一", "=1+1"]
    assert [(one.consents, one.declined) for one in CLEAN] == [(1, 0), (0, 1), (0, 0)]
    assert CLEAN[0].erase_at.date() == date(2099, 12, 31)


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + saved([HEADER, *ROWS], delimiter=";"),
        "sep=;\n" + saved([HEADER, *ROWS], delimiter=";", quoting=csv.QUOTE_ALL),
        saved([HEADER, *ROWS], delimiter="\t", lineterminator="\r"),
        saved([["Attendees"], [], [" ID", "FULL_NAME", "country", *HEADER[3:]], *ROWS, [""] * 5]),
        saved([row[::-1] for row in [HEADER, *ROWS, ROWS[0]]]),
        saved(
            [
                HEADER,
                ["7.0", *(f" {cell}\xa0" for cell in ROWS[0][1:3]), "Y", "31.12.2099"],
                *ROWS[1:],
            ]
        ),
        workbook([HEADER, *ROWS]),
        workbook([["Read me"]], [["Attendees"], [], HEADER, *TYPED, [], ROWS[2]]),
    ],
    ids=["excel", "sep", "tabs", "titled", "reordered", "typed", "xlsx", "xlsx with types"],
)
def test_a_roster_as_spreadsheets_save_it_gives_the_same_people(content):
    assert people(content) == CLEAN


@pytest.mark.parametrize(
    "text",
    [
        "First name,Last name\nZoë,van Example",
        "FirstName,Name\nZoë,van Example",
        "Name,First name,Surname\nZoë van Example,Zoë,van Example",
        "Name,First name\nZoë van Example,Zoë",
    ],
)
def test_a_name_may_come_in_parts(text):
    assert [one.name for one in people(text)] == ["Zoë van Example"]


def test_another_encoding_is_refused_with_the_fix_and_works_when_named():
    content = "Name\nZoë Example".encode("cp1252")
    with pytest.raises(SeatwiseError, match="CSV UTF-8"):
        people(content)
    assert people(content, encoding="cp1252")[0].name == "Zoë Example"


@pytest.mark.parametrize(
    ("rows", "problem"),
    [
        ("1,A,maybe,", "not yes, no or a date"),
        ("1,A,yes,01/02/2099", "two ways"),
        ("1,,yes,", "name is empty"),
        ("1,A,,\n1,B,,", "another row has this id"),
    ],
)
def test_a_faulty_row_says_why_and_stops_no_other(rows, problem):
    *faulty, good = people(f"Id,Name,Consent,Erase on\n{rows}\n9,Good,yes,")
    assert all(problem in one.problem for one in faulty)
    assert good.problem is None


def test_rows_of_one_name_need_something_that_tells_them_apart():
    decomposed = unicodedata.normalize("NFD", "Zoë")
    assert all(one.problem for one in people(f"Name,Photo\nZoë,a.jpg\n{decomposed},b.jpg"))
    assert not any(one.problem for one in people("Name,Country\nZoë,North\nZoë,South"))
    assert people("Id,Name,Photo\n1,Zoë,a.jpg\n1,Zoë,b.jpg")[0].files == ("a.jpg", "b.jpg")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no header row"),
        (b"Name\n", "lists nobody"),
        (b"PK\x03\x04cut short", "damaged"),
        (zipped({"a.jpg": b"x"}), "not an XLSX"),
        (zipped({"xl/sharedStrings.xml": bytes(30_000_000)}), "expands to over"),
        (b"Name\n" + b"A\n" * 50_001, "over 50,000 rows"),
    ],
    ids=range(6),
)
def test_what_is_no_roster_is_refused_with_the_cause(content, message):
    with pytest.raises(SeatwiseError, match=message):
        people(content)


@given(
    st.dates(date(2000, 1, 1), date(2060, 1, 1)),
    st.sampled_from(
        [
            "%Y-%m-%d",
            "%Y-%m-%dT10:00:00Z",
            "%d.%m.%Y",
            "%d %B %Y",
            "%b %d, %Y",
            "%d-%b-%y",
            "%Y%m%d",
        ]
    ),
)
def test_a_date_is_read_in_any_plain_spelling(day, spelling):
    assert read_date(day.strftime(spelling)) == day


@given(st.dates(date(2000, 1, 1), date(2060, 1, 1)), st.sampled_from(["%d/%m/%Y", "%m/%d/%Y"]))
def test_a_date_with_slashes_is_read_only_if_it_has_one_meaning(day, spelling):
    if day.day > 12 or day.day == day.month:
        assert read_date(day.strftime(spelling)) == day
    else:
        with pytest.raises(Refused, match="two ways"):
            read_date(day.strftime(spelling))


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("GDPR consent", "NO"),
        ("Face recognition?", "no"),
        ("Photo opt-out", "yes"),
        ("No consent", "x"),
    ],
)
def test_a_refusal_counts_under_any_heading_about_consent(heading, cell):
    rows = [["Name", heading, "Room no"], ["A", cell, "1"]]
    assert people(saved(rows))[0].declined and people(workbook(rows))[0].declined


@pytest.mark.parametrize(
    "headings", ["Consent (photo),Consent (face)", "Consent,Accord photo", "Consent,Consent"]
)
def test_a_row_whose_columns_about_consent_disagree_is_refused(headings):
    agrees, declines, *unclear = people(f"Name,{headings}\nA,yes,ja\nB,no,no\nC,yes,no\nD,x,")
    assert agrees.consents and declines.declined
    assert all("several columns about consent" in one.problem for one in unclear)


def test_columns_that_differ_only_in_brackets_are_chosen_apart():
    text = b"Name,Consent (photo),Consent (face),Role\nA,yes,no,Chair"
    roster = read_roster(text, "roster", chosen={"consent (face)": "consent"})
    assert [one.used_as for one in roster.columns] == ["name", "ignore", "consent", "ignore"]
    as_shown = {one.heading: one.used_as for one in roster.columns}
    (listing,) = people(text, chosen=as_shown | {"Role": "title"})
    assert (listing.declined, listing.title) == (True, "Chair")
