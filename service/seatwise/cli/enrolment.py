"""The commands that enrol people from files, and `identify`."""

import json
import os
import sys
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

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
    local_operator,
    opened,
    parsed,
)
from seatwise.cli.terminal import (
    confirm,
    printable,
    show_next_steps,
    show_preview,
    show_stored,
    with_progress,
)
from seatwise.domain.errors import SeatwiseError

BACKGROUND_NICENESS = 10
"""A daemon on this machine goes first."""


def enroll(
    paths: Annotated[list[Path], typer.Argument(help="Photos, clips, or folders of them.")],
    name: Annotated[str | None, typer.Option(help="Every file is of this one person.")] = None,
    new: Annotated[bool, typer.Option("--new", help="Not the known person of that name.")] = False,
    person_id: Annotated[
        str | None, typer.Option("--id", help="Add to this person, whatever the face says.")
    ] = None,
    consent: Notice = None,
    erase_on: EraseOn = None,
    config_file: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Add people from photos or clips: a subfolder for each person, or files named after them."""
    from seatwise.enrolment.bulk import BulkEnrolment
    from seatwise.enrolment.files import by_person
    from seatwise.enrolment.storing import Terms
    from seatwise.people.search import one_person
    from seatwise.vision.engine import load_engine

    if new and person_id:
        raise SeatwiseError("--new adds someone and --id adds to someone. Pass only one.")
    terms = parsed(Terms, notice=consent, erase_on=erase_on)
    os.nice(BACKGROUND_NICENESS)
    with opened(config_file) as (config, gallery):
        person = one_person(gallery, person_id) if person_id else None
        if not (files := by_person(paths, person.name if person else name, gallery.named)):
            raise SeatwiseError("There are no files in that folder.")
        engine = load_engine(config.engine, config.recognition)
        source = paths[0].absolute().name
        enrolment = BulkEnrolment(gallery, engine, terms, local_operator(), source)
        outcomes, counts = enrolment.run(files, new=new, person=person), Counter[str]()
        for outcome in with_progress(outcomes, sum(map(len, files.values())), "Enrolling"):
            counts.update(refused=bool(outcome.refusal), known=outcome.was_enrolled)
            if outcome.refusal:
                print(printable(f"Refused {outcome.file}: {outcome.refusal}"), file=sys.stderr)
        for warning in enrolment.lookalike_warnings():
            print(printable(f"Check {warning}"), file=sys.stderr)
    stored = enrolment.stored
    print(
        f"People: {len(set(stored.person_ids))}. Samples added: {stored.samples_added}. "
        f"Files already enrolled: {counts['known']:d}. Files refused: {counts['refused']:d}."
    )
    show_next_steps(asdict(stored))
    raise typer.Exit(1 if counts["refused"] else 0)


def enroll_roster(
    roster: Annotated[
        Path, typer.Argument(help="CSV or XLSX; or `known` for the control system's delegates.")
    ],
    photos: Annotated[list[Path] | None, typer.Argument(help="Folders or ZIP files.")] = None,
    consent: Notice = None,
    erase_on: EraseOn = None,
    whole_list: Annotated[
        bool, typer.Option("--whole-list", help="These are all of today's attendees.")
    ] = False,
    encoding: Annotated[str, typer.Option(help="Of a CSV file, such as cp1252.")] = "utf-8-sig",
    zip_encoding: Annotated[
        str | None, typer.Option(help="Of the names in a ZIP, if not Unicode, such as cp850.")
    ] = None,
    column: Columns = None,
    approve: Approve = None,
    dry_run: DryRun = False,
    yes: Yes = False,
    config_file: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Add a list of people with their photos. It shows what it would do, and asks."""
    from seatwise.enrolment.draft import Draft, Entry
    from seatwise.enrolment.files import explained, files_under, fill, read_file
    from seatwise.enrolment.preview import preview_of
    from seatwise.enrolment.roster import chosen_columns, read_roster
    from seatwise.enrolment.storing import Terms, store_draft
    from seatwise.enrolment.vectors import fill_cache
    from seatwise.vision.engine import load_engine

    terms = parsed(Terms, notice=consent, erase_on=erase_on, whole_list=whole_list)
    os.nice(BACKGROUND_NICENESS)
    with opened(config_file) as (config, gallery), files_under(photos or [], zip_encoding) as files:
        if str(roster) == "known":
            draft = Draft([Entry.of(person) for person in gallery.people()])
        else:
            with explained(roster):
                read = read_roster(
                    read_file(roster), str(roster), encoding, chosen_columns(column or ())
                )
            (draft := Draft()).set_roster(read, roster.name)
        engine = load_engine(config.engine, config.recognition)
        fill_cache(gallery, engine)
        for _ in with_progress(fill(draft, engine, files), len(files), "Examining photos"):
            pass
        preview = preview_of(gallery, engine.fingerprint, draft)
        approved, faulty = show_preview(preview.model_dump(), approve)
        if not dry_run:
            confirm("Store this?", yes)
            terms.decisions = dict.fromkeys(approved, "approve")
            stored = store_draft(gallery, engine.fingerprint, draft, terms, local_operator())
            show_stored(asdict(stored))
    raise typer.Exit(1 if faulty else 0)


def identify(
    photos: Annotated[list[Path], typer.Argument(help="Photos, or folders of them.")],
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a photo.")] = False,
    config_file: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Say who is in each photo, by the rule that a seat uses."""
    from seatwise.enrolment.files import files_in
    from seatwise.enrolment.identify import identify_files
    from seatwise.vision.engine import load_engine

    with opened(config_file) as (config, gallery):
        engine = load_engine(config.engine, config.recognition)
        files = (file for path in photos for file in files_in(path))
        missing = False
        for found in identify_files(gallery, engine, config.recognition, files):
            person, probability = found.person, found.probability and round(found.probability, 4)
            missing |= not found.file.is_file()
            if as_json:
                who = person and {"id": person.id, "name": person.name}
                print(
                    json.dumps({"file": str(found.file), "person": who, "probability": probability})
                )
            if found.refusal or not as_json:
                answer = (
                    f"{person.name} ({probability:.3f})" if person else found.refusal or "unknown"
                )
                print(
                    printable(f"{found.file}: {answer}"), file=sys.stderr if as_json else sys.stdout
                )
    raise typer.Exit(1 if missing else 0)
