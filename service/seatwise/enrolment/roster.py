"""Reads a list of attendees, or a seating plan, from CSV or XLSX."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from seatwise.domain.errors import Refused, SeatwiseError
from seatwise.domain.names import check_name, name_key, text_key, with_distinction
from seatwise.enrolment.tables import (
    MAX_ROWS,
    Row,
    heading_key,
    places_of,
    read_table,
)
from seatwise.people.dates import end_of, read_date, start_of


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split(", "))


LAST = _words("last name, lastname, surname, family name, last, nachname, achternaam, apellidos")
COLUMNS = {
    "name": _words(
        "name, full name, fullname, display name, attendee name, delegate name, participant name, "
        "attendee, delegate, participant, person, naam, nom, nombre, nome"
    )
    + LAST,
    "first": _words(
        "first name, firstname, given name, forename, first, vorname, prenom, voornaam"
    ),
    "last": LAST,
    "id": _words(
        "id, external id, externalid, delegate id, delegateid, attendee id, participant id, "
        "person id, registration id, badge id, badge number, badge"
    ),
    "title": _words("title, salutation, job title, titel, titre, fonction, functie, funktion"),
    "delegation": _words(
        "delegation, country, organisation, organization, party, company, "
        "parti, partij, partei, fractie, fraktion, groupe, delegatie, pays, land"
    ),
    "file": _words(
        "photo, file, photo file, file name, filename, photo filename, photo file name, "
        "image, image file, picture, photos, foto"
    ),
    "consent": _words("consent, consent given, consented"),
    "consent_at": _words("consent date, consent at, consent given at"),
    "notice": _words("notice, privacy notice, consent notice"),
    "declined": _words("declined, opt out, opted out"),
    "erase": _words("erase on, erase after, erase at, erase date, erase, keep until"),
    "seat": _words("seat, seat number, seat no, seat id, place"),
}
AGREEING = (
    r"consent|recognition|biometr|opt in|permission|einwilligung|zustimmung|einverst|toestemming"
    r"|akkoord|reconnaissance|herkenning|erkennung|\b(accord|gdpr|rgpd|dsgvo|avg)\b"
)
REFUSING = (
    r"declin|refus|opt(ed|s)? out|withdr(ew|awn)|\b(no|not|without)( \w+)? (consent|recognition)"
    r"|\b(sans|pas d|pas de|geen|zonder|keine|kein|ohne) (accord|consent|toestem|akkoord|einw|zust)"
    r"|opposition|bezwaar|weiger|widerspruch"
)
YES = _words("yes, y, true, 1, x, ✓, ✔, given, agreed, ja, oui, sí, si, wahr, vrai")
NO = _words("no, n, false, 0, declined, refused, nein, nee, non, falsch, faux")
IGNORE = "ignore"
WISHES = "consent", "declined"
"""The uses that several columns may share, since ignoring one of them could ignore a no."""
BLANK = ("", "-", "–", "n/a", "#n/a", "null", "pending")


@dataclass(frozen=True, slots=True)
class Listing:
    """What a roster, or an operator, says of one person. None leaves a detail as it is."""

    name: str
    line: int | None = None
    external_id: str | None = None
    title: str | None = None
    delegation: str | None = None
    files: tuple[str, ...] = ()
    consents: bool = True
    """The notice that the operator names covers them. False for a blank in a consent column."""
    consent_at: datetime | None = None
    notice: str | None = None
    declined: bool = False
    erase_at: datetime | None = None
    seat: str | None = None
    problem: str | None = None
    """Why the row cannot be used, and the fix."""
    name_may_be_partial: bool = False
    """The name is as someone spoke or signed it, such as a surname alone."""

    @property
    def label(self) -> str:
        """The name, with whatever tells this row from another of that name."""
        return with_distinction(self.name, self.external_id, self.delegation)


@dataclass(frozen=True, slots=True)
class RosterColumn:
    """One heading of a roster, and how it is read."""

    heading: str
    used_as: str
    """A key of `COLUMNS`, or `ignore`."""


@dataclass(frozen=True, slots=True)
class Roster:
    """A list of people, as read from a file."""

    listings: list[Listing]
    columns: list[RosterColumn]


def read_roster(
    content: bytes,
    source: str,
    encoding: str = "utf-8-sig",
    chosen: Mapping[str, str] | None = None,
) -> Roster:
    """`source` is the file's name, for messages. A faulty row gets a `problem`.

    `chosen` says what an operator wants some headings to be used as.
    """
    uses = {text_key(heading): text_key(use) for heading, use in (chosen or {}).items()}
    if unknown := set(uses.values()) - {IGNORE, *COLUMNS}:
        known = ", ".join([*COLUMNS, IGNORE])
        raise SeatwiseError(f"A column cannot be used as '{min(unknown)}'; choose from {known}")
    counts = Counter(use for use in uses.values() if use not in (IGNORE, *WISHES))
    if max(counts.values(), default=0) > 1:
        raise SeatwiseError("Two columns cannot be used as the same thing; ignore one of them")
    rows = read_table(content, partial(_places, uses), ["name"], source, encoding)
    if not rows:
        raise SeatwiseError(f"{source} lists nobody under its header")
    if len(rows) > MAX_ROWS:
        raise SeatwiseError(f"{source} has over {MAX_ROWS:,} rows; split it")
    if missing := uses.keys() - {text_key(heading) for heading, _ in rows[0].headings}:
        raise SeatwiseError(f"{source} has no column '{min(missing)}'; check its spelling")
    used = [
        RosterColumn(heading, _use(min(read_as, default=IGNORE)))
        for heading, read_as in rows[0].headings
    ]
    return Roster(_each_once([_listing(row) for row in rows]), used)


def chosen_columns(choices: Iterable[str]) -> dict[str, str]:
    """From texts such as `Fonction=title`."""
    pairs = [choice.rpartition("=") for choice in choices]
    if not all(heading for heading, _, _ in pairs):
        raise SeatwiseError("Write a column's use as HEADING=USE, such as Fonction=title")
    return {heading: use for heading, _, use in pairs}


def _places(uses: Mapping[str, str], row: Sequence[str]) -> dict[str, int]:
    """The operator's choices come first. Columns of `WISHES` are numbered, as in `consent 3`."""
    chosen = {at: uses[key] for at, key in enumerate(map(text_key, row)) if key in uses}
    free = ["" if at in chosen else cell for at, cell in enumerate(row)]
    places = places_of(COLUMNS, free) | {use: at for at, use in reversed(chosen.items())}
    if "last" in places:
        places.setdefault("name", places["last"])
    places = {use: at for use, at in places.items() if use not in (IGNORE, *WISHES)}
    for at, cell in enumerate(free):
        if (wish := _wish(heading_key(cell))) and wish not in uses.values():
            places[f"{wish} {at}"] = at
    return places | {f"{use} {at}": at for at, use in chosen.items() if use in WISHES}


def _wish(heading: str) -> str | None:
    """Which of the `WISHES` a heading is about, if any."""
    for use, spellings in COLUMNS.items():
        if heading in spellings:
            return use if use in WISHES else None
    if re.search(REFUSING, heading):
        return "declined"
    return "consent" if re.search(AGREEING, heading) else None


def _use(column: str) -> str:
    return column.partition(" ")[0]


def _listing(row: Row) -> Listing:
    cells = {column: " ".join(cell.split()) for column, cell in row.cells.items()}
    name = full_name(cells)
    cells = {column: "" if text_key(cell) in BLANK else cell for column, cell in cells.items()}
    listing = Listing(
        name,
        row.line,
        external_id=_whole(cells.get("id", "")),
        title=cells.get("title") or None,
        delegation=cells.get("delegation") or None,
        files=tuple(filter(None, map(str.strip, re.split("[;|]", cells.get("file", ""))))),
        notice=cells.get("notice") or None,
        seat=_whole(cells.get("seat", "")),
    )
    try:
        check_name(name)
        erase_at = end_of(read_date(cells["erase"])) if cells.get("erase") else None
        return _with_consent(replace(listing, erase_at=erase_at), cells)
    except Refused as refusal:
        return replace(listing, problem=str(refusal))


def _whole(cell: str) -> str | None:
    """Programs that read a column of ids as numbers write 12 as 12.0."""
    return re.sub(r"^(\d+)\.0$", r"\1", cell) or None


def full_name(cells: Mapping[str, str]) -> str:
    """Beside a first name, a column called Name may hold the whole name or only the last."""
    name, first, last = (cells.get(column, "") for column in ("name", "first", "last"))
    if name and name != last and (last or f" {text_key(first)} " in f" {text_key(name)} "):
        return name
    return f"{first} {last or name}".strip()


def _answer(cells: Mapping[str, str], use: str) -> str | None:
    """What the columns of one of the `WISHES` say together. None if the roster has none."""
    answers = [cell for column, cell in cells.items() if _use(column) == use]
    if len({cell and text_key(cell) in NO for cell in answers}) > 1:
        raise Refused(
            "several columns about consent disagree; ignore all but the one about face recognition"
        )
    return next(iter(answers), None)


def _with_consent(listing: Listing, cells: Mapping[str, str]) -> Listing:
    answer, declines = _answer(cells, "consent"), _answer(cells, "declined")
    answer = cells.get("consent_at") if answer is None else answer
    said, opted_out = text_key(answer or ""), text_key(declines or "")
    if opted_out and opted_out not in YES + NO:
        raise Refused(f"'{declines}' under Declined is neither yes nor no; write one")
    if said in NO or opted_out in (*YES, "declined"):
        return replace(listing, consents=False, declined=True)
    if said and said not in YES and not any(map(str.isdigit, said)):
        raise Refused(f"'{answer}' under Consent is not yes, no or a date; write one")
    when = cells.get("consent_at") or ("" if said in YES else said)
    return replace(
        listing,
        consents=bool(said) or answer is None,
        consent_at=start_of(read_date(when)) if when else None,
    )


def _each_once(listings: list[Listing]) -> list[Listing]:
    """Joins the rows of one person, and flags those that nothing tells apart."""
    joined: dict[object, Listing] = {}
    for listing in listings:
        files = () if listing.external_id else listing.files
        key = replace(listing, line=None, name=name_key(listing.name), files=files)
        first = joined.setdefault(key, listing)
        joined[key] = replace(first, files=tuple(dict.fromkeys(first.files + listing.files)))

    def identity(listing: Listing) -> object:
        return listing.external_id or (name_key(listing.name), name_key(listing.delegation or ""))

    def checked(listing: Listing) -> Listing:
        if listing.problem or counts[identity(listing)] == 1:
            return listing
        if listing.external_id:
            return replace(listing, problem="another row has this id; give each person their own")
        return replace(listing, problem="another row has this name; give each person an id")

    counts = Counter(map(identity, joined.values()))
    return [checked(listing) for listing in joined.values()]
