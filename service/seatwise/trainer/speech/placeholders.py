"""Tells what a call or a transcriber writes where it knows no name. A seat would publish it."""

import re
from collections import defaultdict
from collections.abc import Collection

from seatwise.domain.names import search_text
from seatwise.trainer.speech.labels import own_name

ROLES = frozenset(
    "speaker spk guest participant attendee caller call in zoom user mic microphone seat person "  # noqa: SIM905
    "unknown unidentified anonymous male female audience member moderator host chair you "
    "one two three four five six seven eight nine ten eins zwei drei un deux trois mowca спикер "
    "orateur oratrice locuteur locutrice intervenant intervenante invite inconnu "
    "spreker deelnemer gast onbekend onbekende sprecher sprecherin redner teilnehmer unbekannt "
    "unbekannter hablante orador invitado desconocido oratore relatore ospite falante".split()
)
DEVICE = re.compile(r"\b(?:(?:meeting|conference|board) ?room|iphone|ipad)\b")
COUNTED = re.compile(
    r"(?P<stem>.*?)\s*(?P<counter>(?<!\w)(?:[^\W\u3040-\u9fff]|[IV]{2,3})|(?<=[^A-Z])[A-Z]"
    r"|[一二三四五六七八九甲乙丙丁])"
)
"""A text that ends in one letter or a numeral."""
FIRST_COUNTERS = frozenset("AaIАаΑאا一甲")


def placeholders_among(names: Collection[str]) -> set[str]:
    """In any language, a number marks one. So does a word that comes with an A, a B and so on."""
    counters: dict[str, set[str]] = defaultdict(set)
    stems = {name: own_name(name) for name in names}
    for name, text in stems.items():
        if counted := COUNTED.fullmatch(text):
            stems[name] = counted["stem"]
            counters[counted["stem"]].add(counted["counter"])
    series = {stem for stem, own in counters.items() if len(own) > 1 and own & FIRST_COUNTERS}
    return {
        name
        for name, stem in stems.items()
        if any(map(str.isdecimal, own_name(name)))
        or DEVICE.search(search_text(name))
        or ROLES.issuperset(search_text(stem).split())
        or stem in series
    }
