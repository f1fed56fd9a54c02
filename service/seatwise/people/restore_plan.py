"""Works out what a restore would replace, and what would be lost by it."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from enum import Enum, auto
from pathlib import Path

from seatwise.domain.errors import SeatwiseError
from seatwise.domain.people import Person
from seatwise.people import erasure
from seatwise.storage.database import Database, is_lost
from seatwise.storage.events import EventLog
from seatwise.storage.folder import is_served
from seatwise.storage.formats import EVENTS_FILE, GALLERY_FILE
from seatwise.storage.gallery import Gallery


class History(Enum):
    """What a restore does with the meetings and events."""

    STAYS = auto()
    """The backup has none that this installation lacks."""
    RESTORED = auto()
    STARTS_EMPTY = auto()
    """The event log is lost, and the backup has none."""
    IN_USE = auto()
    """The backup has more, but the daemon must be stopped for them."""
    HAS_OTHER_MEETINGS = auto()
    """The backup has more, but taking them would lose meetings that were held here."""


@dataclass(slots=True)
class RestorePlan:
    """What a restore does."""

    people: int
    erased: int
    """People in the backup who have been erased since, and stay so."""
    history: History
    losses: list[str]
    """What goes for good, each as a sentence."""
    has_setup: bool = False
    """The backup has a configuration, as those of format 1 do not."""
    takes_tokens: bool = False
    takes_config: bool = False

    @property
    def takes_event_log(self) -> bool:
        return self.history in (History.RESTORED, History.STARTS_EMPTY)


def plan_restore(backup: Gallery, ours: Gallery | None, data_dir: Path) -> RestorePlan:
    """`ours` is None if it is lost. This erases from the backup whoever has been erased since."""
    erasure.finish_erasures(backup)
    erased, people = erasure.erase_again(backup), {one.id: one for one in backup.people()}
    losses = list(_lost_people(ours, backup, people)) if ours else []
    log_is_lost = is_lost(data_dir / EVENTS_FILE)
    for name, what, lost in (
        (GALLERY_FILE, "database", ours is None),
        (EVENTS_FILE, "event log", log_is_lost),
    ):
        if lost and (path := data_dir / name).exists() and path.stat().st_size:
            losses.append(f"The {what} is damaged, and will be deleted.")
    history = _history(EventLog(backup.database), data_dir, log_is_lost)
    return RestorePlan(len(people), erased, history, losses)


def with_later_wishes(restored: Person, present: Person) -> Person:
    """What someone has asked for since the backup still holds."""
    return replace(
        restored,
        declined=restored.declined or present.declined,
        exempt_from_learning=restored.exempt_from_learning or present.exempt_from_learning,
        erase_at=present.erase_at,
    ).without_refused_consent()


def _lost_people(ours: Gallery, backup: Gallery, theirs: dict[str, Person]) -> Iterator[str]:
    def faces(gallery: Gallery) -> set[tuple[int, str]]:
        return set(map(tuple, gallery.database.rows("SELECT id, added_at FROM samples")))

    present = ours.people()
    if added := sum(one.id not in theirs for one in present):
        yield f"People who are not in the backup will be removed: {added}."
    kept = (one for one in present if one.id in theirs)
    if changed := sum(with_later_wishes(theirs[one.id], one) != one for one in kept):
        yield f"People whose details or consent will become the backup's: {changed}."
    if newer := faces(ours) - faces(backup):
        yield f"Faces that are not in the backup will be removed: {len(newer)}."


def _history(backup: EventLog, data_dir: Path, log_is_lost: bool) -> History:
    last, serving = backup.last_run(), is_served(data_dir)
    if log_is_lost:
        if serving:
            raise SeatwiseError("The event log is lost. Stop the service, and restore again.")
        return History.RESTORED if last else History.STARTS_EMPTY
    with closing(Database(data_dir, EVENTS_FILE)) as ours:
        query = "SELECT 1 FROM runs WHERE started_at = ? AND last_seq >= ?"
        if last is None or ours.rows(query, last.started_at.timestamp(), last.last_seq):
            return History.STAYS
        if _meetings(ours) - _meetings(backup.database):
            return History.HAS_OTHER_MEETINGS
    return History.IN_USE if serving else History.RESTORED


def _meetings(events: Database) -> set[tuple[int, float]]:
    return set(map(tuple, events.rows("SELECT seq, time FROM events WHERE type = 'meeting'")))
