"""The one way in which names are checked, compared, searched and sorted."""

import re
import unicodedata
from functools import lru_cache

from anyascii import anyascii

from seatwise.domain.errors import Refused

MAX_NAME_LENGTH = 200
WORD_BREAKS = re.compile(r"[\s_.,;:()/\u2010-\u2015-]+")
DROPPED_MARKS = re.compile("[\u0300-\u036f'’]")
"""Accents and apostrophes. The marks of other scripts, such as Devanagari's vowels, are letters."""


def check_name(name: str) -> None:
    if not name.strip():
        raise Refused("the name is empty; give one")
    if len(name) > MAX_NAME_LENGTH:
        raise Refused(f"the name is over {MAX_NAME_LENGTH} characters; shorten it")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise Refused("the name has a line break, or bytes that are not UTF-8; type it again")


def text_key(text: str) -> str:
    """Equal for texts that differ only in case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def name_key(name: str) -> str:
    """Equal for two spellings of one name, such as "Jo Doe", "DOE, Jo" and "jo_doe".

    Accents count, so René and Rene are two people.
    """
    last, _, first = text_key(name).partition(",")
    return " ".join(re.sub("[,_]", " ", f"{first} {last}").split())


def name_words(name: str) -> frozenset[str]:
    """For names from other systems, which may have another order, or words added or left out."""
    return frozenset(WORD_BREAKS.split(name_key(name))) - {""}


def shared_words(name: str, other: str) -> int:
    """How many words the shorter name has, if the longer one has them all. Otherwise 0."""
    fewer, more = sorted((name_words(name), name_words(other)), key=len)
    return len(fewer) if fewer <= more else 0


def plain_words(text: str) -> list[str]:
    """Without case, punctuation or accents, for searching and for matching files to people."""
    plain = DROPPED_MARKS.sub("", unicodedata.normalize("NFD", text_key(text)))
    if not plain.isascii():
        plain = "".join(map(_plain_letter, plain))
    return WORD_BREAKS.sub(" ", plain).split() or [text.strip()]


def search_text(*parts: str | None) -> str:
    """What `plain_words` of a search are looked for in. Sorting by it ignores accents."""
    return " ".join(plain_words(" ".join(filter(None, parts))))


def is_found(words: list[str], text: str) -> bool:
    """Whether a `search_text` has all the `plain_words` of a search, in any order."""
    return all(word in text for word in words)


def with_distinction(name: str, external_id: str | None, delegation: str | None) -> str:
    """A name with whatever tells this person from others of that name."""
    details = ", ".join(filter(None, (external_id and f"id {external_id}", delegation)))
    return f"{name} ({details})" if details else name


@lru_cache(maxsize=4096)
def _plain_letter(letter: str) -> str:
    """Only Latin letters, such as ł and ø. In other scripts, different names can sound alike."""
    return anyascii(letter).lower() if unicodedata.name(letter, "").startswith("LATIN") else letter
