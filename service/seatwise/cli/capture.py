"""`seatwise enroll-seat` and `enroll-room`, which go through the running daemon."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from seatwise.cli.options import (
    DEFAULT_CONFIG,
    Approve,
    Columns,
    ConfigFile,
    DryRun,
    EraseOn,
    Notice,
    Yes,
    opened,
    parsed,
)
from seatwise.cli.terminal import confirm, show_preview, show_stored
from seatwise.domain.errors import SeatwiseError

if TYPE_CHECKING:
    import httpx


class RemoteDraft:
    """A draft in the running daemon. Calling it sends a request under its path."""

    def __init__(self, client: httpx.Client, start: dict[str, Any]) -> None:
        self._client, self._path = client, "/api/v1/drafts"
        draft_id = self("POST", "", json=start)["id"]
        self._path += f"/{draft_id}"
        self.is_stored = False
        self.link = client.base_url.join(f"/console/#/draft/{draft_id}")

    def __call__(self, method: str, path: str, **options: Any) -> Any:
        reply = self._client.request(method, self._path + path, **options)
        if reply.is_error:
            detail = reply.json()["detail"] if reply.status_code != 500 else "See the daemon's log."
            raise SeatwiseError(detail if isinstance(detail, str) else detail[0]["msg"])
        return reply.json() if reply.content else None

    def store(self, terms: dict[str, Any], approved: list[int]) -> Any:
        decisions = dict.fromkeys(approved, "approve")
        stored = self("POST", "/store", json=terms | {"decisions": decisions})
        self.is_stored = True
        return stored


def enroll_seat(
    seat: int,
    name: Annotated[str | None, typer.Option(help="Who sits there.")] = None,
    person_id: Annotated[str | None, typer.Option("--id", help="Or a known person's id.")] = None,
    consent: Notice = None,
    erase_on: EraseOn = None,
    approve: Approve = None,
    config_file: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Add whoever sits at a seat, from its camera. `serve` must be running."""
    from seatwise.people.search import one_person

    if (name is None) == (person_id is None):
        raise SeatwiseError("Say who sits there, with either --name or --id.")
    with opened(config_file) as (_, gallery):
        who = {"person": one_person(gallery, person_id).id} if person_id else {"name": name}
    terms = _terms(consent, erase_on)
    with _draft(config_file, who) as call:
        _capture(call, {"seat": seat})
        approved, faulty = show_preview(call("GET", ""), approve)
        if faulty:
            raise typer.Exit(1)
        show_stored(call.store(terms, approved))


def enroll_room(
    plan: Annotated[
        Path | None, typer.Argument(help="A roster with a Seat column. Without it, the badges.")
    ] = None,
    consent: Notice = None,
    erase_on: EraseOn = None,
    column: Columns = None,
    approve: Approve = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    config_file: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Add everyone who is seated, from their cameras. `serve` must be running."""
    terms = _terms(consent, erase_on)
    with _draft(config_file, {} if plan else {"start_with": "seated"}) as call:
        if plan:
            try:
                options = {"name": plan.name, "column": column or []}
                call("PUT", "/roster", content=plan.read_bytes(), params=options)
            except OSError as error:
                raise SeatwiseError(f"Cannot read {plan}: {error.strerror}.") from None
        _capture(call, {})
        approved, faulty = show_preview(call("GET", ""), approve)
        if not dry_run:
            confirm(f"See the faces at {call.link}\nStore?", yes)
            show_stored(call.store(terms, approved))
    raise typer.Exit(1 if faulty else 0)


@contextmanager
def _draft(config_file: Path, start: dict[str, Any]) -> Iterator[RemoteDraft]:
    import httpx

    from seatwise.config.file import load_config
    from seatwise.storage.tokens import load_tokens

    config = load_config(config_file)
    url, token = config.http.local_url, load_tokens(config.data_dir).operator
    headers = {"Authorization": f"Bearer {token}"}
    try:
        # The node's own certificate does not name the loopback address.
        with httpx.Client(
            base_url=url, headers=headers, timeout=3600, trust_env=False, verify=False
        ) as client:
            call = RemoteDraft(client, start)
            try:
                yield call
            finally:
                if not call.is_stored:
                    with suppress(SeatwiseError):  # it may have expired
                        call("DELETE", "")
    except httpx.HTTPError:
        raise SeatwiseError(f"Nothing answers at {url}. Start `seatwise serve`.") from None


def _capture(call: RemoteDraft, body: dict[str, Any]) -> None:
    from concurrent.futures import ThreadPoolExecutor, wait

    pool, said = ThreadPoolExecutor(1), ""
    capture = pool.submit(call, "POST", "/capture", json=body)
    pool.shutdown(wait=False)
    while wait([capture], 0.3).not_done:
        progress = call("GET", "/progress")
        line = progress["hint"] or f"Seats: {int(progress['done'])} of {progress['total']}"
        if line != said and (progress["hint"] or not body):
            print(said := line, file=sys.stderr)
    capture.result()


def _terms(notice: str | None, erase_on: str | None) -> dict[str, Any]:
    from seatwise.enrolment.storing import Terms

    return parsed(Terms, notice=notice, erase_on=erase_on).model_dump(mode="json")
