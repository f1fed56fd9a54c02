"""The gallery: finding, changing, exporting and erasing people."""

import asyncio
from dataclasses import replace
from datetime import UTC, datetime
from typing import Annotated, Literal

from fastapi import APIRouter, HTTPException, Query, Request, Response
from pydantic import BaseModel, Field

from seatwise.api.access import Operator, ThisNode, note
from seatwise.api.console.lookup import JPEG, Id, KnownPerson, RowId, known_person
from seatwise.api.console.shapes import Detail, Details, EndDate, Name, PersonJson, Strict
from seatwise.domain.people import Consent, Person
from seatwise.enrolment.dates import end_of
from seatwise.enrolment.learning import set_exempt
from seatwise.enrolment.search import Directory
from seatwise.live.erasing import erase
from seatwise.live.node import Node
from seatwise.storage import erasure
from seatwise.storage.dossier import dossier_zip
from seatwise.storage.merging import merge

router = APIRouter(tags=["people"])


class People(BaseModel):
    total: int
    people: list[PersonJson]


class Changes(Details):
    """What is left out stays as it is."""

    name: Name = ""
    notice: Detail = Field(None, description="Records their consent to it; null removes that.")
    declined: bool = Field(False, description="True erases their face, and keeps their name.")
    exempt_from_learning: bool = False
    erase_on: EndDate = None


class NewPerson(Changes):
    name: Name


class Other(Strict):
    person: Id


class Consents(Strict):
    notice: Name
    people: list[Id]


class Purge(Strict):
    erase: Literal["everyone"]


@router.get("/people")
async def list_people(
    node: ThisNode,
    request: Request,
    _: Operator,
    q: Annotated[str, Query(max_length=200, description="Part of a name, id or delegation.")] = "",
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Annotated[int, Query(ge=1, le=1000)] = 50,
) -> People:
    directory: Directory = request.app.state.directory

    def find() -> People:
        found = directory.search(q)
        shown = [described(node, person) for person in found[offset : offset + limit]]
        return People(total=len(found), people=shown)

    return await asyncio.to_thread(find)


@router.post("/people", status_code=201)
async def add_person(
    body: NewPerson, node: ThisNode, operator: Operator, request: Request
) -> PersonJson:
    """Without a face. A draft adds one."""
    person = _changed(Person(body.name), body, operator)
    await asyncio.to_thread(node.gallery.save, person)
    await node.recogniser.refresh()
    note(request, person=person.id)
    return PersonJson.of(person, [])


@router.post("/people/consent", status_code=204)
async def record_consent(
    body: Consents, node: ThisNode, operator: Operator, request: Request
) -> None:
    """For many people at once. Those who declined stay declined."""

    def record() -> list[str]:
        with node.gallery.database.writing():
            people = [one for one in map(node.gallery.person, body.people) if one]
            for person in people:
                node.gallery.save(_changed(person, Changes(notice=body.notice), operator))
        return [person.id for person in people]

    note(request, people=await asyncio.to_thread(record))


@router.post("/people/purge", status_code=204)
async def erase_everyone(body: Purge, node: ThisNode, _: Operator, request: Request) -> None:
    """For the end of an event. Open drafts go too."""
    drafting = request.app.state.drafting
    for opened in list(drafting.open.values()):
        drafting.discard(opened)
    people = await asyncio.to_thread(node.gallery.people)
    await erase(node, [person.id for person in people])
    note(request, count=len(people))


@router.get("/people/{person}")
async def read_person(person: KnownPerson, node: ThisNode) -> PersonJson:
    return await asyncio.to_thread(described, node, person)


@router.patch("/people/{person}")
async def change_person(
    person: KnownPerson, body: Changes, node: ThisNode, operator: Operator, request: Request
) -> PersonJson:
    def change() -> None:
        with node.gallery.database.writing():
            if body.declined:
                erasure.decline(node.gallery, person.id)
            if current := node.gallery.person(person.id):
                node.gallery.save(_changed(current, body, operator))
        if body.exempt_from_learning:
            set_exempt(node.gallery, person.id, True)

    await asyncio.to_thread(change)
    await node.recogniser.refresh()
    if body.declined and not person.declined:
        await asyncio.to_thread(erasure.wipe, node.gallery)
    note(request, changed=sorted(body.model_fields_set))
    return await read_person(await known_person(person.id, node, operator), node)


@router.delete("/people/{person}", status_code=204)
async def erase_person(person: KnownPerson, node: ThisNode) -> None:
    """When it returns, no file in the data folder holds their name, face or vector."""
    await erase(node, [person.id])


@router.post("/people/{person}/merge")
async def merge_people(
    person: KnownPerson, other: Other, node: ThisNode, operator: Operator, request: Request
) -> PersonJson:
    """The person in the path stays, and gains the other's samples, seat and history."""
    gone = await known_person(other.person, node, operator)
    seats = node.venue.room.seats.values()
    words = {seat.id: seat.word for seat in seats if seat.word and seat.operator_says == gone.id}
    rejections = [one for one in node.venue.seating.rejections.all if one.person_id == gone.id]
    merged = await asyncio.to_thread(merge, node.gallery, person, gone)
    await node.recogniser.refresh()
    with node.venue.changing() as room:
        node.venue.seating.rejections.hand_over(rejections, merged.id)
        for seat_id, word in words.items():
            room.hand_over(seat_id, word, merged.id)
    note(request, other=gone.id)
    return await read_person(merged, node)


@router.get(
    "/people/{person}/export",
    response_class=Response,
    responses={200: {"content": {"application/zip": {}}}},
)
async def export_person(person: KnownPerson, node: ThisNode, request: Request) -> Response:
    """Everything that is held on them."""
    await asyncio.shield(node.venue.journal.store())
    note(request, person=person.id)
    headers = {"Content-Disposition": f'attachment; filename="person-{person.id}.zip"'}
    packed = await asyncio.to_thread(dossier_zip, node.gallery, person)
    return Response(packed, headers=headers, media_type="application/zip")


@router.get("/samples/{sample}", response_class=Response, responses=JPEG)
async def view_faces(sample: RowId, node: ThisNode, _: Operator, request: Request) -> Response:
    note(request)
    return Response(await _crop(node, sample), media_type="image/jpeg")


@router.delete("/samples/{sample}", status_code=204)
async def remove_sample(sample: RowId, node: ThisNode, _: Operator) -> None:
    await _crop(node, sample)
    await asyncio.to_thread(node.gallery.remove_samples, [sample])
    await node.recogniser.refresh()


def described(node: Node, person: Person) -> PersonJson:
    return PersonJson.of(person, [sample.id for sample in node.gallery.samples(person.id)])


async def _crop(node: Node, sample: int) -> bytes:
    jpeg = await asyncio.to_thread(node.gallery.crop, sample)
    if jpeg is None:
        raise HTTPException(404, "There is no such sample. It may have been removed.")
    return jpeg


def _changed(person: Person, changes: Changes, operator: str) -> Person:
    given = changes.model_fields_set
    person = replace(person, **changes.model_dump(include=given - {"notice", "erase_on"}))
    if "erase_on" in given:
        person = replace(person, erase_at=end_of(changes.erase_on) if changes.erase_on else None)
    if "notice" in given and changes.notice != (person.consent and person.consent.notice):
        consent = Consent(datetime.now(UTC), changes.notice, operator) if changes.notice else None
        person = replace(person, consent=consent)
    return replace(person, consent=None) if person.declined else person
