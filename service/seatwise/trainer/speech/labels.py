"""Tells a speaker's label, as in `NAME: text` or `[Name] text`, from speech and from sounds."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from seatwise.domain.names import name_key, text_key

COLON = re.compile(r"(?P<label>[^\W_][^:：!?\"<>]{0,79}?)\s*(?:：|:(?!\d|//))\s*(?P<rest>.*)")
BRACKETS = re.compile(r"\[\s*(?P<label>[^\W_][^\[\]]{0,79}?)\s*:?\s*\]\s*:?\s*(?P<rest>.*)")
PARENTHESES = re.compile(
    r"\(\s*(?P<label>[^\W_][^()]{0,79}?(?:\([^()]{1,60}\))?)\s*:?\s*\)\s*:?\s*(?P<rest>.*)"
)
TURN_MARK = re.compile(r"^(?:[-\u2010-\u2015]|>>+)\s*")
ASIDE = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]")
UNSEEN = re.compile(
    r"(?i:\b(?:v\.o|o\.[sc]|off.?screen|voice.?over)\b|^(?:on|over|via) .*\b(?:phone|radio|tv)$)"
    r"|^(?:VO|OS|OC|PHONE|RADIO|phone|radio|tv)$"
)
"""A stage direction, and not an organisation such as "(Radio France)" in a display name."""
DIRECTION = re.compile(r"cont|guest$|external$|unverified$|\w+/\w+$", re.I)
SOUND = re.compile(
    r"\b(?:music|applause|laughter|silence|inaudible|indistinct|crosstalk|noise|static|chatter"
    r"|(?:laugh|sigh|chuckl|gasp|groan|grunt|scoff|cough|scream|sob+|whisper|shout|sniffl|exhal"
    r"|inhal|clear|beep|buzz|knock+|slam+|clos|open|play|cheer|cri|cry|pant|speak)(?:e?s|ing)"
    r"|(?:phone|bell) ring\w*|musique|muziek|musik|música|applaus\w*|applaudi\w*|aplausos|rires?"
    r"|gelach|gelächter|lachen|risas)\b",
    re.I,
)
NOBODY = re.compile(
    r"(?:(?:wo)?man|boy|girl|voice)(?: #?\d+)?|all|both|everyone|crowd|audience|narrator"
    r"|announcer|interpreter|(?:unknown|unidentified)(?: \w+)?|scene"
)
TWO_SPEAKERS = re.compile(r"[^(\[|,]*?[^\s(\[]{2} (?:&|and) [^\s)\]]{2}.*")
"""Not "R & D", and not in what follows a name, such as a country."""
MAX_WORDS = 8


@dataclass(frozen=True, slots=True)
class LabelledLine:
    """A line of a subtitle, split into its speaker and its text."""

    text: str
    speaker: str | None = None
    starts_turn: bool = False
    """It has a label or a dash, so it does not go on from the line before."""


def parse_lines(texts: Sequence[str], turns: int) -> list[LabelledLine]:
    """One line for each text, all from one file that has at most `turns` changes of speaker.

    Capitals before a colon are a label. Other words may just open a sentence ("Listen: ..."), so
    they count only where the file makes a habit of it.
    """
    bare = [TURN_MARK.sub("", text.strip()) for text in texts]
    matches = [_match(text, BRACKETS) for text in bare]
    # Parentheses mostly hold sounds and directions, so names there must be the file's habit.
    in_parentheses = [_match(text, PARENTHESES) for text in bare]
    names = [one["label"] for one in in_parentheses if one and one.re is PARENTHESES]
    if len(names) >= max(turns / 2, 2 * sum(map(bool, matches))):
        matches = in_parentheses
    uses = Counter(name_key(match["label"]) for match in matches if match)
    mixed = sum(not match["label"].isupper() for match in matches if match)

    def is_label(label: str) -> bool:
        if ASIDE.sub("", label).isupper():
            return True
        repeated = uses[name_key(label)] >= 3
        if _looks_like_a_name(label):
            return mixed >= 0.2 * turns or repeated
        return mixed >= 0.8 * turns or (mixed >= 0.2 * turns and repeated)

    return [
        LabelledLine(match["rest"], speaker(match["label"]), True)
        if match and is_label(match["label"])
        else LabelledLine(text, None, text != original.strip())
        for original, text, match in zip(texts, bare, matches, strict=True)
    ]


def speaker(label: str) -> str | None:
    """The name in a label; None for a crowd, a placeholder or a voice from outside the picture."""
    if any(UNSEEN.search(aside) for aside in ASIDE.findall(label)):
        return None
    name = " ".join(ASIDE.sub(_unless_direction, label).split())
    nobody = NOBODY.fullmatch(text_key(name)) or TWO_SPEAKERS.fullmatch(
        text_key(name).split(" - ")[0]
    )
    return name if name and not nobody else None


def spoken(text: str) -> str:
    """Without sounds, stage directions and lyrics."""
    return " ".join(re.sub(r"[♪♫][^♪♫]*[♪♫]?", " ", ASIDE.sub(" ", text)).split())


def _match(text: str, enclosed: re.Pattern[str]) -> re.Match[str] | None:
    if match := enclosed.fullmatch(text):
        if _looks_like_a_name(match["label"]) and not SOUND.search(match["label"]):
            return match
        text = match["rest"]
    match = COLON.fullmatch(text)
    has_letter = match and any(letter.isalpha() for letter in match["label"])
    return match if match and has_letter and len(match["label"].split()) <= MAX_WORDS else None


def _looks_like_a_name(label: str) -> bool:
    """Particles such as "van" may stand only between the first word and the last."""
    words = ASIDE.sub("", label).split()
    return bool(words) and not words[0].islower() and not words[-1].islower()


def _unless_direction(aside: re.Match[str]) -> str:
    """ "(sighs)" and "(CONT'D)" go; "(Belgium)" may tell two people apart, so it stays."""
    words = aside[1]
    return "" if words.islower() or DIRECTION.match(words) or SOUND.search(words) else aside[0]
