"""Scores observations against the gallery, and follows the gallery as it changes."""

import asyncio
import logging
import time
from collections import ChainMap
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Concatenate

from seatwise.config.recognition import RecognitionConfig
from seatwise.domain.errors import StorageError
from seatwise.domain.looks import Observation
from seatwise.domain.people import Person
from seatwise.domain.seats import Moment
from seatwise.enrolment.vectors import classifier_for, current_faces
from seatwise.live.live_room import LiveRoom
from seatwise.live.seating import TrackScores, score_faces
from seatwise.people.search import person_with_id
from seatwise.recognition.scores import Classifier
from seatwise.storage.face_memory import RememberedFaces
from seatwise.storage.gallery import Gallery, Revision
from seatwise.vision.engine import Engine

log = logging.getLogger(__name__)

POLL_S = 0.4
STALLED_S = 20
MAX_LATELY_CHANGED = 1000


@dataclass(frozen=True, slots=True)
class _Fitted:
    """One state of the gallery, with the classifier that was fitted to it."""

    revision: Revision
    expired: list[str]
    """Those whose end date has passed by the wall clock. Their faces are left out."""
    people: ChainMap[str, Person]
    """The lately changed ones, over all the others, so that a change copies little."""
    with_faces: set[str]
    merges: dict[str, str]
    classifier: Classifier


class Recogniser:
    """The gallery as the running room uses it."""

    def __init__(
        self, gallery: Gallery, engine: Engine, settings: RecognitionConfig, live: LiveRoom
    ) -> None:
        """Reads the gallery, so make it before the loop serves anyone."""
        self.gallery, self._engine, self._settings, self._live = gallery, engine, settings, live
        self._loop = asyncio.get_running_loop()
        self._fault: str | None = None
        self._fitted = self._fit(None)
        self._refreshing = asyncio.Lock()
        self._observed_at = time.monotonic()

    @property
    def classifier(self) -> Classifier:
        return self._fitted.classifier

    @property
    def storage_fault(self) -> str | None:
        """Why the gallery cannot be read, or the room cannot be stored, just now."""
        return self._fault or self._live.saved.fault

    def is_working(self) -> bool:
        """Looks reach the room. Even a lost camera reports, so silence means a stall."""
        return not self._live.config.seats or time.monotonic() - self._observed_at < STALLED_S

    def restore(self, remembered: RememberedFaces) -> None:
        self._live.restore(remembered)
        self._live.set_people(self._fitted.people, self._fitted.with_faces, self._fitted.merges)
        self._live.set_seats(self._live.config.seats)

    def report(self, observation: Observation) -> None:
        """Call it off the loop: it scores on the caller's thread."""
        scores = score_faces(observation, self._fitted.classifier)
        self._loop.call_soon_threadsafe(self._apply, observation, scores)

    async def change_gallery[**Arguments, Result](
        self,
        change: Callable[Concatenate[Gallery, Arguments], Result],
        *arguments: Arguments.args,
        **options: Arguments.kwargs,
    ) -> Result:
        """Run a change in a thread. When this returns, the room has taken it up."""
        result = await asyncio.to_thread(change, self.gallery, *arguments, **options)
        await self.refresh()
        return result

    async def check_person(self, person_id: str) -> None:
        """Raises `NotFound` unless the room knows them, if only since a moment ago."""
        if person_id not in self._live.people:
            await self.change_gallery(person_with_id, person_id)

    async def refresh(self) -> None:
        """Take up any change to the gallery. After changing it, await this to see the effect."""
        async with self._refreshing:
            before = self._fitted
            try:
                fitted = self._fitted = await asyncio.to_thread(self._fit, before)
            except StorageError as error:
                if self._fault is None:
                    log.error("Recognition goes on with the gallery as it was. %s", error)
                self._fault = str(error)
                return
            self._fault = None
            if fitted is not before:
                self._live.set_people(fitted.people, fitted.with_faces, fitted.merges)
            if fitted.classifier is before.classifier:
                return
            unnamed = self._live.seating.unnamed()
            scores = await asyncio.to_thread(
                lambda: {face: fitted.classifier.score(vector) for face, vector in unnamed.items()}
            )
            with self._live.changing() as seating:
                seating.reconsider(scores, Moment.now())

    async def follow_gallery(self) -> None:
        while True:
            await asyncio.sleep(POLL_S)
            await self.refresh()

    def _apply(self, observation: Observation, scores: TrackScores) -> None:
        if not all(one.people.keys() <= self._fitted.with_faces for one in scores.values()):
            return  # scored just before someone was erased
        self._observed_at = time.monotonic()
        self._live.observe(observation, scores)

    def _fit(self, before: _Fitted | None) -> _Fitted:
        """It reads only the people who have changed, and the faces only if one of them has."""

        def announce(count: int) -> None:
            log.info("Making vectors of %d samples for this engine", count)

        gallery = self.gallery
        revision, expired = gallery.revision(), gallery.due_for_erasure(datetime.now(UTC))
        if before and (revision, expired) == (before.revision, before.expired):
            return before
        if before and revision.has_faces_of(before.revision) and expired == before.expired:
            with_faces, classifier = before.with_faces, before.classifier
        else:
            faces = current_faces(gallery, self._engine, announce)
            classifier = classifier_for(faces, self._engine.fingerprint, self._settings)
            with_faces = set(faces.person_ids)

        with gallery.database.reading():
            changed, gone = gallery.changes_since(before.revision if before else Revision())
            merges = gallery.merges()
        recent, others = before.people.maps if before and gone is not None else ({}, {})
        recent = {**recent, **{person.id: person for person in changed}}
        if gone or len(recent) > MAX_LATELY_CHANGED:
            recent, others = {}, {**others, **recent}
            for person_id in gone or ():
                others.pop(person_id, None)
        with_faces = with_faces - gone if gone else with_faces
        return _Fitted(revision, expired, ChainMap(recent, others), with_faces, merges, classifier)
