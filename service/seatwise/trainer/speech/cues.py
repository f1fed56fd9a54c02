"""Stretches of speech."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from seatwise.domain.names import name_key


@dataclass(frozen=True, slots=True)
class Cue:
    """One stretch of speech, with its speaker if that is known."""

    start_s: float
    end_s: float
    speaker: str | None
    """None: somebody speaks, but not a named person who could be in the picture."""
    text: str = ""


class Cast:
    """The speakers of one run. Spellings that differ only in case or spacing are one person."""

    def __init__(self) -> None:
        self._spellings: dict[str, str] = {}

    @property
    def names(self) -> list[str]:
        return list(self._spellings.values())

    def unify(self, cues: Iterable[Cue]) -> list[Cue]:
        """The cues in order of time, with each name as it was first spelled."""
        return [
            replace(cue, speaker=self._spellings.setdefault(name_key(cue.speaker), cue.speaker))
            if cue.speaker
            else cue
            for cue in sorted(cues, key=lambda cue: cue.start_s)
        ]
