"""Tells a speaker's label, as in `NAME: text` or `[Name] text`, from speech and from sounds."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from seatwise.domain.names import name_key, text_key

COLON = re.compile(r"(?P<label>[^\W_][^:：!?\"<>]{0,79}?)\s*(?:：|:(?!\d|//))\s*(?P<rest>.*)")
BRACKETS = re.compile(r"[\[【]\s*(?P<label>[^\W_][^\[\]]{0,79}?)\s*:?\s*[\]】]\s*:?\s*(?P<rest>.*)")
PARENTHESES = re.compile(
    r"\(\s*(?P<label>[^\W_][^()]{0,79}?(?:\([^()]{1,60}\))?)\s*:?\s*\)\s*:?\s*(?P<rest>.*)"
)
TURN_MARK = re.compile(r"^(?:[-\u2010-\u2015]|>>+)\s*")
ASIDE = re.compile(r"\s*[(\[]([^()\[\]]*)[)\]]")
UNSEEN = re.compile(
    r"(?i:\b(?:v\.o|o\.[sc]|off.?screen|voice.?over|voix off|hors.champ)\b"
    r"|^(?:on|over|via) .*\b(?:phone|radio|tv)$)"
    r"|^(?:VO|OS|OC|PHONE|RADIO|phone|radio|tv)$"
)
"""A stage direction, and not an organisation such as "(Radio France)" in a display name."""
DIRECTION = re.compile(r"cont(?:\W?d|inued|\W)?$|guest$|external$|unverified$|\w+/\w+$", re.I)
SOUND = re.compile(
    r"\b(?:music|applause|laughter|silence|inaudible|indistinct|crosstalk|noise|static|chatter"
    r"|(?:laugh|sigh|chuckl|gasp|groan|grunt|scoff|cough|scream|sob+|whisper|shout|sniffl|exhal"
    r"|inhal|clear|beep|buzz|knock+|slam+|clos|open|play|cheer|cri|cry|pant|speak)(?:e?s|ing)"
    r"|(?:phone|bell) ring\w*|gavel|blank_audio|language|voices)\b"
    r"|^(?:in \w+|musique|muziek|musik|música|applaus\w*|applaudi\w*|aplausos|beifall|rires?"
    r"|gelach|gelächter|lachen|risas)$",
    re.I,
)
NOBODY = re.compile(
    r"(?:(?:wo)?man|boy|girl|voice)(?: #?\d+)?|all|tous|alle|allen|both|everyone|crowd|audience"
    r"|narrator|announcer|interpreter|(?:unknown|unidentified)(?: \w+)?|scene"
)
AFTER_NAME = re.compile(r"(?:[(\[|,]| [-/\u2013] ).*")
"""What a display name may add, such as a country or a department."""
TWO_SPEAKERS = re.compile(r"\S\S (?:&|and|et|und|en|AND|ET|UND|EN) \S\S|\w\w/\w\w")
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
    if len(names) >= max(0.8 * turns, 2 * sum(map(bool, matches))):
        matches = in_parentheses
    uses = Counter(name_key(match["label"]) for match in matches if match)
    mixed = sum(not match["label"].isupper() for match in matches if match)

    def is_label(label: str) -> bool:
        if ASIDE.sub("", label).isupper():
            return True
        repeated = uses[name_key(label)] >= 3
        if is_like_a_name(label):
            return mixed >= 0.2 * turns or repeated
        return mixed >= 0.8 * turns or (mixed >= 0.2 * turns and repeated)

    return [
        LabelledLine(match["rest"], speaker(match["label"]), True)
        if match and is_label(match["label"])
        else LabelledLine(text, None, text != original.strip() or _may_be_name(match))
        for original, text, match in zip(texts, bare, matches, strict=True)
    ]


def speaker(label: str) -> str | None:
    """The name in a label; None for a crowd, a placeholder or a voice from outside the picture."""
    if any(UNSEEN.search(aside) for aside in ASIDE.findall(label)):
        return None
    name = " ".join(ASIDE.sub(_unless_direction, label).split())
    nobody = NOBODY.fullmatch(text_key(name)) or TWO_SPEAKERS.search(own_name(name))
    return name if name and not nobody else None


def own_name(display_name: str) -> str:
    return AFTER_NAME.sub("", display_name).strip()


def spoken(text: str) -> str:
    """Without sounds, stage directions and lyrics."""
    return " ".join(re.sub(r"[♪♫][^♪♫]*[♪♫]?", " ", ASIDE.sub(" ", text)).split())


def _match(text: str, enclosed: re.Pattern[str]) -> re.Match[str] | None:
    match = enclosed.fullmatch(text)
    colon = COLON.fullmatch(match["rest"] if match else text)
    if colon and (len(colon["label"].split()) > MAX_WORDS or not any(map(str.isalpha, colon[1]))):
        colon = None
    is_name = match and is_like_a_name(match["label"]) and not SOUND.search(match["label"])
    return match if is_name and not (colon and colon["label"].isupper()) else colon


def _may_be_name(match: re.Match[str] | None) -> bool:
    """It is too unsure to name a speaker, but enough not to give the line to the last one."""
    return bool(match and is_like_a_name(match["label"]) and " " in match["label"])


def is_like_a_name(label: str) -> bool:
    """Particles such as "van" may stand only between the first word and the last."""
    words = ASIDE.sub("", label).split()
    has_letter = any(map(str.isalpha, label))
    return bool(words) and has_letter and not words[0].islower() and not words[-1].islower()


def _unless_direction(aside: re.Match[str]) -> str:
    """ "(sighs)" and "(CONT'D)" go; "(Belgium)" may tell two people apart, so it stays."""
    words = aside[1]
    return "" if words.islower() or DIRECTION.match(words) or SOUND.search(words) else aside[0]
