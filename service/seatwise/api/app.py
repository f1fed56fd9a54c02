"""Puts the HTTP application together, and describes its public part."""

import json
from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import JSONResponse
from prometheus_client import CollectorRegistry
from pydantic import TypeAdapter

from seatwise import __version__
from seatwise.api import (
    access,
    audit_log,
    console,
    corrections,
    enrolment,
    meetings,
    monitoring,
    people,
    recordings,
    seats,
    speakers,
)
from seatwise.api import backups as backup_routes
from seatwise.api.auditing import Auditing
from seatwise.api.keyring import Keyring, TooManyGuesses
from seatwise.api.middleware import DurableReplies, RequestGuard
from seatwise.api.replies import FAILURES, REFUSALS
from seatwise.domain.control import ControlReporter
from seatwise.domain.errors import NotFound, SeatwiseError, StorageError
from seatwise.domain.events import Event
from seatwise.domain.workers import ClusterRecord
from seatwise.enrolment.readiness import AttendeeCheck
from seatwise.live.backups import Backups
from seatwise.live.corrections import Corrections
from seatwise.live.drafts import OpenDrafts
from seatwise.live.live_room import LiveRoom
from seatwise.live.recogniser import Recogniser
from seatwise.live.recordings import Recordings
from seatwise.live.speakers import Speakers
from seatwise.people.search import PeopleSearch

API_VERSION = "1"


def make_app(
    *,
    live: LiveRoom,
    recogniser: Recogniser,
    microphones: Speakers,
    drafts: OpenDrafts,
    backups: Backups,
    keyring: Keyring,
    registry: CollectorRegistry,
    link: ControlReporter | None,
    describe_cluster: Callable[[], ClusterRecord] | None,
) -> FastAPI:
    # The interactive pages would load from the internet, and the room is offline.
    app = FastAPI(title="Seatwise", version=__version__, docs_url=None, redoc_url=None)
    gallery = recogniser.gallery
    search = PeopleSearch(gallery)
    for router in (
        access.routes(keyring),
        corrections.routes(live, Corrections(live, recogniser)),
        console.routes(live, recogniser, AttendeeCheck(gallery, search, live.fingerprint), backups),
        backup_routes.routes(backups, live.config, keyring),
        people.routes(live, recogniser, search, drafts),
        people.learning_routes(live, recogniser),
        enrolment.routes(drafts, live.config.data_dir),
        recordings.routes(Recordings(live, recogniser, drafts), live.config.data_dir),
        enrolment.batch_routes(recogniser),
        audit_log.routes(gallery),
        monitoring.cluster_routes(describe_cluster),
    ):
        app.include_router(router, responses=FAILURES)
    app.include_router(_chair_routes(live, microphones, keyring, link))
    app.include_router(monitoring.routes(recogniser, registry))
    app.include_router(console.file_routes())
    app.add_exception_handler(SeatwiseError, _explain)
    app.add_exception_handler(RequestValidationError, _explain_invalid)

    # A request passes through these from the last to the first.
    app.add_middleware(Auditing, live)
    app.add_middleware(access.Authentication, keyring)
    app.add_middleware(RequestGuard)
    if origins := live.config.http.origins:
        headers = ["Authorization", "Last-Event-ID"]
        app.add_middleware(CORSMiddleware, allow_origins=origins, allow_headers=headers)
    app.add_middleware(DurableReplies, live.saved)
    return app


def chair_documents() -> dict[str, str]:
    """The files from which chair software can make its own client, by name."""
    unused: Any = None  # the routes are only described, and never called
    app = FastAPI(title="Seatwise for chair software", version=API_VERSION)
    app.include_router(_chair_routes(unused, unused, unused, unused))
    events = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "A Seatwise event",
        "description": "Ignore an event whose type is not listed here.",
    } | TypeAdapter(Event).json_schema()
    described = {"openapi.json": app.openapi(), "events.schema.json": events}
    return {name: json.dumps(document, indent=1) + "\n" for name, document in described.items()}


def _chair_routes(
    live: LiveRoom, microphones: Speakers, keyring: Keyring, link: ControlReporter | None
) -> APIRouter:
    router = APIRouter(responses=REFUSALS)
    router.include_router(seats.routes(live, keyring))
    router.include_router(speakers.routes(microphones))
    router.include_router(speakers.caption_routes(live, microphones))
    router.include_router(meetings.routes(live))
    router.include_router(monitoring.control_routes(link))
    return router


async def _explain_invalid(_: Request, error: Exception) -> Response:
    """FastAPI's own reply repeats the input, which need not be valid JSON or Unicode."""
    assert isinstance(error, RequestValidationError)
    faults = [{key: fault[key] for key in ("loc", "msg", "type")} for fault in error.errors()]
    return Response(json.dumps({"detail": faults}), 422, media_type="application/json")


async def _explain(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, TooManyGuesses):
        return JSONResponse({"detail": str(error)}, 429, {"Retry-After": str(error.wait_s)})
    status = 503 if isinstance(error, StorageError) else 404 if isinstance(error, NotFound) else 409
    return JSONResponse({"detail": str(error)}, status)
