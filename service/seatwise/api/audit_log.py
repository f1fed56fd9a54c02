"""Reading, searching and exporting the audit log."""

import asyncio
from itertools import islice
from typing import Annotated

from fastapi import APIRouter, Query, Response

from seatwise.api.access import OPERATORS, Operator
from seatwise.api.replies import RowId, content, download
from seatwise.people.audit_trail import AuditLine, export_audit_log, read_audit_log
from seatwise.storage.gallery import Gallery

Search = Annotated[str, Query(max_length=200, description="Words that a line must have.")]


def routes(gallery: Gallery) -> APIRouter:
    router = APIRouter(prefix="/api/v1", tags=["audit log"], dependencies=OPERATORS)

    @router.get("/audit")
    async def read_audit(
        q: Search = "", before: RowId = 2**53 - 1, limit: Annotated[int, Query(ge=1, le=1000)] = 100
    ) -> list[AuditLine]:
        """The newest first. For the next page, `before` is the last `id`."""
        return await asyncio.to_thread(lambda: [*islice(read_audit_log(gallery, q, before), limit)])

    @router.get("/audit.csv", **content("text/csv"))
    async def export_audit(operator: Operator, q: Search = "") -> Response:
        table = await asyncio.to_thread(export_audit_log, gallery, q, operator)
        return download(table, "audit-log.csv", "text/csv")

    return router
