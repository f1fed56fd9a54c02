"""Scores observations against the gallery, and follows the gallery as it changes."""

import asyncio
import logging
import time
from dataclasses import dataclass

from seatwise.config.recognition import RecognitionConfig
from seatwise.domain.looks import Observation
from seatwise.domain.people import Person
from seatwise.domain.seats import Moment
from seatwise.enrolment.cache import current_faces
from seatwise.live.live_room import LiveRoom
from seatwise.live.seating import TrackScores, score_faces
from seatwise.recognition.classifiers import fit_classifier
from seatwise.recognition.scores import Classifier
from seatwise.storage.database import StorageError
from seatwise.storage.face_memory import RememberedFaces
from seatwise.storage.gallery import Gallery
from seatwise.vision.engine import Engine

log = logging.getLogger(__name__)

POLL_S = 0.4


@dataclass(frozen=True, slots=True)
class _Fitted:
    revision: int
    people: dict[str, Person]
    with_faces: set[str]
    classifier: Classifier


class Recogniser:
    def __init__(
        self, gallery: Gallery, engine: Engine, settings: RecognitionConfig, venue: LiveRoom
    ) -> None:
        """Reads the gallery, so make it before the loop serves anyone."""
        self._gallery, self._engine, self._settings, self._venue = gallery, engine, settings, venue
        self._loop = asyncio.get_running_loop()
        self._fitted = self._fit()
        self._refreshing = asyncio.Lock()
        self.observed_at = time.monotonic()
        """When the room last took in a look."""

    def restore(self, remembered: RememberedFaces) -> None:
        self._venue.restore(self._fitted.people, self._fitted.with_faces, remembered)

    def report(self, observation: Observation) -> None:
        """Call it off the loop: it scores on the caller's thread."""
        scores = score_faces(observation, self._fitted.classifier)
        self._loop.call_soon_threadsafe(self._apply, observation, scores)

    async def refresh(self) -> None:
        """Take up any change to the gallery. After changing it, await this to see the effect."""
        async with self._refreshing:
            if await asyncio.to_thread(self._gallery.revision) == self._fitted.revision:
                return
            fitted = self._fitted = await asyncio.to_thread(self._fit)
            self._venue.set_people(fitted.people, fitted.with_faces)
            unnamed = self._venue.seating.unnamed()
            scores = await asyncio.to_thread(
                lambda: {face: fitted.classifier.score(vector) for face, vector in unnamed.items()}
            )
            with self._venue.changing():
                self._venue.seating.reconsider(scores, Moment.now())

    async def follow_gallery(self) -> None:
        failing = False
        while True:
            await asyncio.sleep(POLL_S)
            try:
                await self.refresh()
                failing = False
            except StorageError as error:
                if not failing:
                    log.error("Recognition goes on with the gallery as it was. %s", error)
                failing = True

    def _apply(self, observation: Observation, scores: TrackScores) -> None:
        if not all(one.people.keys() <= self._fitted.with_faces for one in scores.values()):
            return  # scored just before someone was erased
        self.observed_at = time.monotonic()
        self._venue.observe(observation, scores)

    def _fit(self) -> _Fitted:
        def announce(count: int) -> None:
            log.info("Making vectors of %d samples for this engine", count)

        revision = self._gallery.revision()
        faces = current_faces(self._gallery, self._engine, announce)
        people = {person.id: person for person in self._gallery.people()}
        fingerprint = self._engine.fingerprint
        classifier = fit_classifier(fingerprint, self._settings, faces.person_ids, faces.vectors)
        return _Fitted(revision, people, set(faces.person_ids) & people.keys(), classifier)
