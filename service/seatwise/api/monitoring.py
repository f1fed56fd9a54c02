"""How the service, the link to the control system and the cluster are doing."""

from collections.abc import Callable

from fastapi import APIRouter, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest

from seatwise.api.access import OPERATORS, READERS
from seatwise.api.replies import content
from seatwise.domain.control import ControlReporter, ControlStatus, DelegateList
from seatwise.domain.workers import ClusterRecord
from seatwise.live.recogniser import Recogniser


def routes(recogniser: Recogniser, registry: CollectorRegistry) -> APIRouter:
    """They need no token, so nothing here may show a name or a face."""
    router = APIRouter(tags=["monitoring"])

    @router.get("/healthz", responses={503: {"description": "Looks have stopped"}})
    async def health() -> JSONResponse:
        """200 while recognition works, even if cameras are lost or the disk fails."""
        status, code = ("ok", 200) if recogniser.is_working() else ("stalled", 503)
        storage = "failing" if recogniser.storage_fault else "ok"
        return JSONResponse({"status": status, "storage": storage}, code)

    @router.get("/metrics", **content("text/plain"))
    async def metrics() -> Response:
        """Prometheus's text format."""
        return Response(generate_latest(registry), media_type=CONTENT_TYPE_LATEST)

    return router


def control_routes(link: ControlReporter | None) -> APIRouter:
    router = APIRouter(prefix="/api/v1/control", tags=["control system"], dependencies=OPERATORS)

    @router.get("")
    async def control_status() -> ControlStatus:
        """What is not written and why. For operators only, since a flag can name a proposal."""
        return link.status() if link else ControlStatus(configured=False)

    @router.get("/delegates")
    async def control_delegates() -> DelegateList:
        """The control system's delegates, each with the person whom they are linked to."""
        return link.delegate_list() if link else DelegateList(delegates=[])

    return router


def cluster_routes(describe: Callable[[], ClusterRecord] | None) -> APIRouter:
    router = APIRouter(prefix="/api/v1", tags=["cluster"], dependencies=READERS)

    @router.get("/workers")
    async def workers() -> ClusterRecord:
        """Each worker with its seats and load. On a single node, `broker` is null."""
        return describe() if describe else ClusterRecord(None, [], [])

    return router
