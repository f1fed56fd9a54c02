"""Rules about the source that import-linter cannot check."""

import ast
import re
from collections import Counter

from tests.conftest import ROOT

PACKAGE = ROOT / "service" / "seatwise"
SOURCES = {path.relative_to(PACKAGE): path.read_text() for path in PACKAGE.rglob("*.py")}
CLASSES = [
    node
    for text in SOURCES.values()
    for node in ast.parse(text).body
    if isinstance(node, ast.ClassDef)
]


def test_no_two_classes_share_a_name():
    assert [name for name, count in Counter(one.name for one in CLASSES).items() if count > 1] == []


def test_each_class_says_what_it_is():
    assert [one.name for one in CLASSES if not ast.get_docstring(one)] == []


def test_no_other_layer_reaches_the_room_through_live():
    reaching = re.compile(r"live\.seating\b|\.changing\(|\.room\.seats")
    outside = {path: text for path, text in SOURCES.items() if path.parts[0] != "live"}
    assert [path for path, text in outside.items() if reaching.search(text)] == []
