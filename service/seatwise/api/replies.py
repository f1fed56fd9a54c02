"""What the routes share: how they describe errors, and how they send JSON and files."""

from typing import Annotated, Any

from fastapi import Response
from pydantic import BaseModel, Field

Id = Annotated[str, Field(pattern=r"^[\w-]{1,200}$")]
RowId = Annotated[int, Field(ge=0, lt=2**53)]
Responses = dict[int | str, dict[str, Any]]


class Problem(BaseModel):
    """The body of an error."""

    detail: str = Field(description="The cause and the fix.")


def problems(meanings: dict[int, str]) -> Responses:
    """Error replies, as a route describes them."""
    return {code: {"model": Problem, "description": text} for code, text in meanings.items()}


def content(media_type: str, others: Responses | None = None) -> dict[str, Any]:
    """The options of a route that sends something other than JSON."""
    responses: Responses = {200: {"content": {media_type: {}}}}
    return {"response_class": Response, "responses": (others or {}) | responses}


def json_reply(model: BaseModel) -> Response:
    """Without FastAPI's second validation, which is slow for a large room."""
    return Response(model.model_dump_json(), media_type="application/json")


def attachment(name: str) -> dict[str, str]:
    """The headers of a file to save. `name` must not hold users' text."""
    return {"Content-Disposition": f'attachment; filename="{name}"'}


def download(body: bytes, name: str, media_type: str) -> Response:
    return Response(body, headers=attachment(name), media_type=media_type)


REFUSALS = problems(
    {401: "No valid token", 403: "It needs an operator's token", 429: "Too many wrong tokens"}
)
BAD_BODY = problems({400: "The body is not UTF-8", 413: "The body is too large"})
FAILURES = REFUSALS | problems(
    {
        400: "The body cannot be read",
        404: "No such seat, person, sample, draft or batch",
        409: "It cannot be done; `detail` says why, and the fix",
        413: "The body is too large",
        503: "The database cannot be used",
    }
)
