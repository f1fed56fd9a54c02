"""Tells what a call or a transcriber writes where it knows no name. A seat would publish it."""

import re
from collections import Counter
from collections.abc import Collection

from seatwise.domain.names import plain_words
from seatwise.trainer.speech.labels import ASIDE

ROLES = frozenset(
    "speaker spk guest participant attendee caller call in zoom user mic microphone seat person "  # noqa: SIM905
    "unknown unidentified anonymous one two three four five "
    "orateur oratrice locuteur locutrice intervenant intervenante invite inconnu "
    "spreker deelnemer gast onbekend onbekende sprecher sprecherin redner teilnehmer unbekannt "
    "unbekannter hablante orador invitado desconocido oratore relatore ospite falante".split()
)
DEVICE = re.compile(r"\b(?:(?:meeting|conference|board) ?room|iphone|ipad)\b")
COUNTER = re.compile(r"(?:(?<= )|^)(?:[a-z\u0370-\u04ff]|[ivx]+)$|(?<=[^\x00-\u024f])[a-z]$")
"""A last letter or Roman numeral, also after a script that has no spaces."""


def placeholders_among(names: Collection[str]) -> set[str]:
    """In any language, a number marks one. So does a shared word with a letter after it."""
    texts = {name: " ".join(plain_words(ASIDE.sub("", name).replace("#", " "))) for name in names}
    stems = {name: COUNTER.sub("", text).strip() for name, text in texts.items()}
    uses = Counter(stems[name] for name in names if stems[name] != texts[name])
    return {
        name
        for name, text in texts.items()
        if any(map(str.isdecimal, text))
        or DEVICE.search(text)
        or ROLES.issuperset(stems[name].split())
        or (stems[name] != text and uses[stems[name]] > 1)
    }
