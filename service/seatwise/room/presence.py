"""The states that a seat goes through, and the one table of what leads from each to the next."""

from collections.abc import Mapping
from enum import StrEnum


class Presence(StrEnum):
    """What is known of whoever is in a seat. Subscribers get the coarser `SeatState`."""

    OFFLINE = "offline"
    """Nothing is known."""
    EMPTY = "empty"
    ARRIVING = "arriving"
    """There is a face, but not yet one that is alive, at rest and clearly the seat's."""
    SEATED = "seated"
    """The sitter's face is in its place."""
    HIDDEN = "hidden"
    """Their face does not show, but their body is there."""
    ASIDE = "aside"
    """Their face shows outside the seat, as when they lean over to a neighbour."""
    MISSING = "missing"
    """Nothing of them shows. The seat is about to be freed."""
    DOUBTED = "doubted"
    """Someone else may have the seat. The name stays for a moment, while looks come quickly."""
    UNWATCHED = "unwatched"
    """There is no picture, so the seat keeps its sitter."""
    CHECKING = "checking"
    """The picture is back. Nothing is published until the sitter has been checked."""
    WITHHELD = "withheld"
    """A doubt or a check found no answer. The sitter stays seated, but their name is not shown."""


AWAY = (Presence.ASIDE, Presence.MISSING, Presence.DOUBTED, Presence.WITHHELD)
"""The states in which there is a picture, and it does not show the sitter in their place."""


class Finding(StrEnum):
    """What one look says of a seat: the reason for each change of `Presence`."""

    NO_PICTURE = "no_picture"
    NOTHING = "nothing"
    """No sitter, no body, and no face that could take the seat."""
    FACE = "face"
    """A face that may become the sitter of a free seat."""
    NEWCOMER = "newcomer"
    """A living face has taken the seat."""
    SITTER = "sitter"
    SITTER_ASIDE = "sitter_aside"
    BODY = "body"
    MOVEMENT = "movement"
    """Something moves, in a view in which it is not known what the sitter's body looks like."""
    UNCLEAR_FACE = "unclear_face"
    """The face in the seat may be the sitter's or another's."""
    RIVAL = "rival"
    """The sitter is in view, but another face fits the seat much better."""
    OVERDUE = "overdue"
    """A doubt or a check has taken too long."""
    GONE = "gone"
    """The seat has been vacant for long enough, or what is in it is no person."""


_ALWAYS = {
    Finding.NEWCOMER: Presence.SEATED,
    Finding.SITTER: Presence.SEATED,
    Finding.SITTER_ASIDE: Presence.ASIDE,
    Finding.GONE: Presence.EMPTY,
}
_WATCHED = _ALWAYS | {
    Finding.NO_PICTURE: Presence.UNWATCHED,
    Finding.NOTHING: Presence.MISSING,
    Finding.BODY: Presence.HIDDEN,
    Finding.MOVEMENT: Presence.DOUBTED,
    Finding.UNCLEAR_FACE: Presence.DOUBTED,
    Finding.RIVAL: Presence.DOUBTED,
}
_UNPROVEN = (Finding.NOTHING, Finding.MOVEMENT, Finding.UNCLEAR_FACE, Finding.RIVAL)

TRANSITIONS: Mapping[Presence, Mapping[Finding, Presence]] = {
    Presence.OFFLINE: _ALWAYS | {Finding.FACE: Presence.ARRIVING},
    Presence.EMPTY: _ALWAYS | {Finding.FACE: Presence.ARRIVING},
    Presence.ARRIVING: _ALWAYS,
    Presence.SEATED: _WATCHED,
    Presence.HIDDEN: _WATCHED,
    Presence.ASIDE: _WATCHED,
    Presence.MISSING: _WATCHED | {Finding.OVERDUE: Presence.WITHHELD},
    Presence.DOUBTED: _WATCHED
    | {Finding.NOTHING: Presence.DOUBTED, Finding.OVERDUE: Presence.WITHHELD},
    Presence.UNWATCHED: _WATCHED | dict.fromkeys(_UNPROVEN, Presence.CHECKING),
    Presence.CHECKING: _WATCHED
    | dict.fromkeys(_UNPROVEN, Presence.CHECKING)
    | {Finding.OVERDUE: Presence.WITHHELD},
    Presence.WITHHELD: _ALWAYS,
}
"""A finding that a state does not list leaves it as it is."""
