"""`seatwise people` and `seatwise learning`."""

import json
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from seatwise.cli.options import (
    DEFAULT_CONFIG,
    ConfigFile,
    DryRun,
    EraseOn,
    Notice,
    Yes,
    local_operator,
    opened,
    parsed,
)
from seatwise.cli.terminal import confirm, printable
from seatwise.domain.errors import SeatwiseError

app = typer.Typer(help="The gallery.", no_args_is_help=True)
learning = typer.Typer(help="What was learned across meetings.", no_args_is_help=True)

Who = Annotated[str, typer.Argument(metavar="NAME_OR_ID")]


@app.command("list")
def list_people(
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a person.")] = False,
    config_file: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Everyone enrolled, with their id, samples and consent."""
    with opened(config_file) as (_, gallery):
        people, counts = gallery.people(), gallery.sample_counts()
    if not as_json:
        print(f"{'ID':32}  SAMPLES  CONSENT   NAME" if people else "Nobody is enrolled.")
    for person in people:
        samples = counts.get(person.id, 0)
        consent = "declined" if person.declined else "given" if person.consent else "lacking"
        if as_json:
            fields = {"id": person.id, "external_id": person.external_id, "name": person.name}
            print(json.dumps(fields | {"samples": samples, "consent": consent}))
        else:
            print(f"{person.id:32}  {samples:7}  {consent:8}  {printable(person.name)}")


@app.command()
def change(
    who: Who,
    name: Annotated[str | None, typer.Option(help="Their new name.")] = None,
    title: Annotated[str | None, typer.Option(help='Their title; "" for none.')] = None,
    delegation: Annotated[str | None, typer.Option(help='Their delegation; "" for none.')] = None,
    external_id: Annotated[
        str | None, typer.Option(help='Their id in the control system or roster; "" for none.')
    ] = None,
    consent: Notice = None,
    erase_on: EraseOn = None,
    declined: Annotated[
        bool | None,
        typer.Option("--declined/--not-declined", help="Declining erases the face, not the name."),
    ] = None,
    config_file: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Change someone's details, or record their consent, refusal or end date."""
    from seatwise.people.editing import PersonChange, change_person
    from seatwise.people.search import one_person

    wanted = parsed(
        PersonChange,
        name=name,
        title=title,
        delegation=delegation,
        external_id=external_id,
        notice=consent or None,
        erase_on=erase_on,
        declined=declined,
    )
    with opened(config_file) as (_, gallery):
        change_person(gallery, one_person(gallery, who).id, wanted, local_operator())


@app.command()
def merge(kept: Who, other: Who, config_file: ConfigFile = DEFAULT_CONFIG) -> None:
    """Make one person of two. The first stays, and gains the other's samples and history."""
    from seatwise.people.editing import merge_people
    from seatwise.people.search import one_person

    with opened(config_file) as (_, gallery):
        first, second = one_person(gallery, kept), one_person(gallery, other)
        merge_people(gallery, first.id, second.id, local_operator())


@app.command()
def export(
    who: Who,
    out: Annotated[Path | None, typer.Option(help="Write a ZIP with the faces as files.")] = None,
    config_file: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Print everything that is held on someone, as JSON."""
    from seatwise.people.export import export_json, export_zip
    from seatwise.people.search import one_person

    with opened(config_file) as (_, gallery):
        person_id = one_person(gallery, who).id
        if out is None:
            sys.stdout.buffer.write(
                export_json(gallery, person_id, local_operator()).encode() + b"\n"
            )
            return
        try:
            with os.fdopen(os.open(out, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
                file.write(export_zip(gallery, person_id, local_operator()))
        except OSError as error:
            raise SeatwiseError(f"Cannot write {out}: {error.strerror}. Name another.") from None


@app.command()
def forget(who: Who, yes: Yes = False, config_file: ConfigFile = DEFAULT_CONFIG) -> None:
    """Erase someone's name, face and vectors for good."""
    from seatwise.people.erasure import erase_person
    from seatwise.people.search import one_person

    with opened(config_file) as (_, gallery):
        person = one_person(gallery, who)
        confirm(f"Erase {printable(person.name)} for good?", yes)
        erase_person(gallery, person.id, local_operator())
    print(f"Erased {person.id}.")


@app.command()
def purge(yes: Yes = False, config_file: ConfigFile = DEFAULT_CONFIG) -> None:
    """Erase everyone for good, as at the end of an event."""
    from seatwise.people.erasure import erase_everyone

    with opened(config_file) as (_, gallery):
        confirm(f"Erase all {len(gallery.people())} people for good?", yes)
        print(f"People erased: {erase_everyone(gallery, local_operator())}.")


@app.command()
def wipe(config_file: ConfigFile = DEFAULT_CONFIG) -> None:
    """Finish an erasure that a full disk or a power cut interrupted."""
    from seatwise.people import erasure

    with opened(config_file) as (_, gallery):
        erasure.wipe(gallery)


@app.command()
def batches(config_file: ConfigFile = DEFAULT_CONFIG) -> None:
    """The enrolments that can be undone, the newest first."""
    with opened(config_file) as (_, gallery):
        found = gallery.batches.all()
    print(f"{'BATCH':22}  PEOPLE  SAMPLES  FROM, BY" if found else "There is nothing to undo.")
    for one in found:
        about = ", ".join(filter(None, (one.source or one.origin, one.operator)))
        print(f"{one.id:22}  {one.people:6}  {one.samples:7}  {printable(about)}")


@app.command()
def undo(batch: str, dry_run: DryRun = False, config_file: ConfigFile = DEFAULT_CONFIG) -> None:
    """Erase the faces and people that only this batch added, and put back what it changed."""
    from seatwise.people.undo import preview_undo, undo_batch

    with opened(config_file) as (_, gallery):
        effect = (
            preview_undo(gallery, batch)
            if dry_run
            else undo_batch(gallery, batch, local_operator())
        )
    print(f"Samples removed: {effect.samples}.")
    for heading, lines in (
        ("Erased", effect.erased),
        ("Kept, as another enrolment lists them too", effect.kept),
        ("Put back", effect.restored),
        ("Left without a face", effect.left_without_face),
        ("Erased faces cannot come back", effect.faces_lost),
    ):
        for line in lines:
            print(printable(f"{heading}: {line}"))
    if dry_run:
        print("This was a dry run: nothing was changed.")


@learning.command("list")
def list_meetings(config_file: ConfigFile = DEFAULT_CONFIG) -> None:
    """The meetings of which samples are kept."""
    from seatwise.domain.seats import timestamp
    from seatwise.enrolment.learning import learned_meetings

    with opened(config_file) as (config, gallery):
        meetings = learned_meetings(gallery)
    print(f"Learning is {'on' if config.learning.enabled else 'off'}.")
    print(f"{'MEETING':12}  {'ENDED':20}  PEOPLE  SAMPLES" if meetings else "Nothing is learned.")
    for one in meetings:
        print(f"{one.id:12}  {timestamp(one.learned_at)}  {one.people:6}  {one.samples:7}")


@learning.command("undo")
def undo_learning(
    meeting: Annotated[str | None, typer.Argument(help="An id from `learning list`.")] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every meeting.")] = False,
    config_file: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Erase the samples learned in a meeting. Enrolled ones stay."""
    from seatwise.enrolment.learning import unlearn

    if everything == (meeting is not None):
        raise SeatwiseError("Give either a meeting's id from `seatwise learning list`, or --all.")
    with opened(config_file) as (_, gallery):
        erased = unlearn(gallery, meeting, local_operator())
    print(f"Samples erased: {erased}.")


@learning.command()
def exempt(
    person_id: Annotated[str, typer.Argument(help="An id from `people list`.")],
    end: Annotated[bool, typer.Option("--end", help="End the exemption.")] = False,
    config_file: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Learn nothing of this person, and erase what was learned."""
    from seatwise.people.editing import set_exempt

    with opened(config_file) as (_, gallery):
        erased = set_exempt(gallery, person_id, not end, local_operator())
    print("They are no longer exempt." if end else f"They are exempt. Samples erased: {erased}.")
