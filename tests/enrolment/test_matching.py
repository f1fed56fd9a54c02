import unicodedata

import pytest

from seatwise.domain.errors import Refused
from seatwise.enrolment.matching import FileMatcher
from seatwise.enrolment.roster import Listing

ROWS = [
    Listing("Zoë O'Example", external_id="1"),
    Listing("示例 一", external_id="17"),
    Listing("Same Name", external_id="A-2"),
    Listing("Same Name", external_id="A-3"),
    Listing("Filed North", files=("north\\1.jpg",)),
    Listing("Filed South", files=("south/1.jpg", "IMG_0042")),
]


@pytest.mark.parametrize(
    ("path", "row"),
    [
        (unicodedata.normalize("NFD", "photos/Zoë O'Example.JPG"), 0),
        ("zoe_oexample (2).heic", 0),
        ("OExample, Zoe.png", 0),
        ("ZoeOExample.png", 0),
        ("17/Zoë O'Example.jpg", 0),
        ("photos/示例一/1.jpg", 1),
        ("0017.jpg", 1),
        ("17_2.jpg", 1),
        ("17/1.jpg", 1),
        ("a-3.jpg", 3),
        ("A-2 Same Name.jpg", 2),
        ("Same Name/A-3.jpg", 3),
        ("export/North/1.jpg", 4),
        ("export/img_0042.jpeg", 5),
    ],
)
def test_a_photo_finds_its_row_by_file_name_or_id(path, row):
    assert FileMatcher(ROWS).match(path).row == row


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("Same Name.jpg", "could be of"),
        ("1/17.jpg", "another"),
        ("Zoe.jpg", "fits nobody"),
        ("Filed North.jpg", "fits nobody"),
        ("/", "fits nobody"),
    ],
)
def test_a_photo_is_never_given_to_someone_on_a_guess(path, reason):
    with pytest.raises(Refused, match=reason):
        FileMatcher(ROWS).match(path)


def test_the_folder_in_a_photo_column_counts_only_where_it_tells_rows_apart():
    with pytest.raises(Refused):
        FileMatcher(ROWS[4:]).match("west/1.jpg")
    rows = [Listing(name, files=(f"C:\\Badges\\{name}.jpg",)) for name in "ab"]
    assert FileMatcher(rows).match("copied/b.jpg").row == 1
