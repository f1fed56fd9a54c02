"""The gallery: finding, changing, exporting and erasing people, and what was learned of them."""

import asyncio
from dataclasses import asdict
from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from seatwise.api.access import OPERATORS, Operator
from seatwise.api.auditing import Logged, audited, note
from seatwise.api.corrections import PersonId
from seatwise.api.replies import Id, RowId, content, download, problems
from seatwise.domain.people import Consent, Person
from seatwise.enrolment.learning import LearnedMeeting, learned_meetings, unlearn
from seatwise.live.drafts import OpenDrafts
from seatwise.live.live_room import LiveRoom
from seatwise.live.recogniser import Recogniser
from seatwise.people import editing, erasure
from seatwise.people.editing import Name, PersonChange, StrictModel
from seatwise.people.export import export_zip
from seatwise.people.search import PeopleSearch, person_with_id
from seatwise.storage.audit import Action
from seatwise.storage.gallery import Gallery

UNFINISHED = problems({202: "They are erased, but their traces could not be cleared yet"})


class PersonJson(BaseModel):
    """A person as operators see them."""

    id: str
    name: str
    external_id: str | None
    title: str | None
    delegation: str | None
    consent: Consent | None
    declined: bool
    exempt_from_learning: bool
    erase_at: datetime | None
    samples: list[int] = Field(description="The ids of their samples, the oldest first.")

    @classmethod
    def of(cls, gallery: Gallery, person: Person) -> PersonJson:
        """It waits on the disk."""
        return cls(**asdict(person), samples=[sample.id for sample in gallery.samples(person.id)])


class People(BaseModel):
    """Some of the people who fit, and how many fit in all."""

    total: int
    people: list[PersonJson]

    @classmethod
    def of(cls, gallery: Gallery, people: list[Person], offset: int, limit: int) -> People:
        shown = [PersonJson.of(gallery, person) for person in people[offset : offset + limit]]
        return cls(total=len(people), people=shown)


class NewPerson(PersonChange):
    """A person to add."""

    name: Name


class Consents(StrictModel):
    """People who have agreed to a notice."""

    notice: Name
    people: list[Id]


class Purge(StrictModel):
    """A body that nobody sends by accident."""

    erase: Literal["everyone"]


class Learned(BaseModel):
    """The state of learning across meetings."""

    enabled: bool
    meetings: list[LearnedMeeting]
    exempt: list[str] = Field(description="People's ids.")


class Unlearned(BaseModel):
    """How many samples were erased."""

    samples: int


def _change(action: Action, status_code: int = 200) -> dict[str, Any]:
    """The options of a route that calls a rule in `people/`."""
    return {"status_code": status_code, "dependencies": audited(action, Logged.IF_REFUSED)}


def routes(
    live: LiveRoom, recogniser: Recogniser, search: PeopleSearch, drafts: OpenDrafts
) -> APIRouter:
    router = APIRouter(prefix="/api/v1", tags=["people"], dependencies=OPERATORS)
    gallery, change = recogniser.gallery, recogniser.change_gallery

    async def described(person: Person) -> PersonJson:
        return await asyncio.to_thread(PersonJson.of, gallery, person)

    async def erasure_reply() -> Response:
        if await asyncio.to_thread(gallery.unfinished_erasures):
            return JSONResponse({"detail": erasure.UNFINISHED}, 202)
        return Response(status_code=204)

    @router.get("/people")
    async def list_people(
        q: Annotated[
            str, Query(max_length=200, description="Part of a name, id or delegation.")
        ] = "",
        offset: Annotated[int, Query(ge=0)] = 0,
        limit: Annotated[int, Query(ge=1, le=1000)] = 50,
    ) -> People:
        return await asyncio.to_thread(lambda: People.of(gallery, search.search(q), offset, limit))

    @router.post("/people", **_change(Action.ADD_PERSON, 201))
    async def add_person(body: NewPerson, operator: Operator) -> PersonJson:
        """Without a face. A draft adds one."""
        return await described(await change(editing.add_person, body, operator))

    @router.post("/people/consent", **_change(Action.RECORD_CONSENT, 204))
    async def record_consent(body: Consents, operator: Operator) -> None:
        """For many people at once. Those who declined stay declined."""
        await change(editing.record_consent, body.people, body.notice, operator)

    @router.post("/people/purge", **_change(Action.ERASE_EVERYONE, 204), responses=UNFINISHED)
    async def erase_everyone(body: Purge, operator: Operator) -> Response:
        """For the end of an event. Open drafts go too."""
        await change(erasure.erase_everyone, operator)
        drafts.discard_all()
        return await erasure_reply()

    @router.get("/people/{person}")
    async def read_person(person: Id) -> PersonJson:
        return await described(await asyncio.to_thread(person_with_id, gallery, person))

    @router.patch("/people/{person}", **_change(Action.CHANGE_PERSON))
    async def change_person(person: Id, body: PersonChange, operator: Operator) -> PersonJson:
        return await described(await change(editing.change_person, person, body, operator))

    @router.delete("/people/{person}", **_change(Action.ERASE_PERSON, 204), responses=UNFINISHED)
    async def erase_person(person: Id, operator: Operator) -> Response:
        """After 204, no file in the data folder holds their name, face or vector."""
        await change(erasure.erase_person, person, operator)
        return await erasure_reply()

    @router.post("/people/{person}/merge", **_change(Action.MERGE_PEOPLE))
    async def merge_people(person: Id, other: PersonId, operator: Operator) -> PersonJson:
        """The person in the path stays, and gains the other's samples, seat and history."""
        return await described(await change(editing.merge_people, person, other.person, operator))

    @router.get("/people/{person}/export", **content("application/zip"))
    async def export_person(person: Id, operator: Operator) -> Response:
        """Everything that is held on them."""
        await live.saved.store()
        packed = await asyncio.to_thread(export_zip, gallery, person, operator)
        return download(packed, f"person-{person}.zip", "application/zip")

    viewing = audited(Action.VIEW_FACES, Logged.ONCE)

    @router.get("/samples/{sample}", dependencies=viewing, **content("image/jpeg"))
    async def view_faces(sample: RowId, request: Request) -> Response:
        note(request, person=await asyncio.to_thread(editing.sample_owner, gallery, sample))
        return Response(await asyncio.to_thread(gallery.crop, sample), media_type="image/jpeg")

    @router.delete("/samples/{sample}", **_change(Action.REMOVE_SAMPLE, 204))
    async def remove_sample(sample: RowId, operator: Operator) -> None:
        await change(editing.remove_sample, sample, operator)

    return router


def learning_routes(live: LiveRoom, recogniser: Recogniser) -> APIRouter:
    router = APIRouter(prefix="/api/v1/learning", tags=["learning"], dependencies=OPERATORS)
    change = recogniser.change_gallery

    @router.get("")
    async def show_learning() -> Learned:
        """The meetings of which samples are kept, and who is exempt."""
        return Learned(
            enabled=live.config.learning.enabled,
            meetings=await asyncio.to_thread(learned_meetings, recogniser.gallery),
            exempt=[one.id for one in live.people.values() if one.exempt_from_learning],
        )

    @router.delete("/meetings", **_change(Action.UNLEARN))
    async def unlearn_everything(operator: Operator) -> Unlearned:
        """Erase every learned sample. Enrolled ones stay."""
        return Unlearned(samples=await change(unlearn, None, operator))

    @router.delete("/meetings/{meeting}", **_change(Action.UNLEARN))
    async def unlearn_meeting(meeting: str, operator: Operator) -> Unlearned:
        """Erase the samples of one meeting."""
        return Unlearned(samples=await change(unlearn, meeting, operator))

    @router.put("/exempt/{person}", **_change(Action.EXEMPT_FROM_LEARNING))
    async def exempt_from_learning(person: str, operator: Operator) -> Unlearned:
        """Learn nothing of this person, and erase what was learned."""
        return Unlearned(samples=await change(editing.set_exempt, person, True, operator))

    @router.delete("/exempt/{person}", **_change(Action.ALLOW_LEARNING))
    async def allow_learning(person: str, operator: Operator) -> Unlearned:
        """End this person's exemption."""
        return Unlearned(samples=await change(editing.set_exempt, person, False, operator))

    return router
