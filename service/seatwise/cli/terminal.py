"""Talking to whoever runs a command: safe text, questions, progress and the preview of a draft."""

import re
import sys
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from seatwise.domain.errors import SeatwiseError

LINE_EVERY_S = 5


def printable(text: object) -> str:
    """Users' text, with nothing left in it that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "?", str(text))


def confirm(question: str, yes: bool) -> None:
    if yes:
        return
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise SeatwiseError("Nothing was changed. Answer y, or pass --yes.")


def with_progress[Item](items: Iterable[Item], total: int, doing: str) -> Iterator[Item]:
    """On standard error: a bar on a terminal, and otherwise a line now and then."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        console, shared = Console(stderr=True), sys.stdout.isatty()
        with Progress(*columns, console=console, transient=True, redirect_stdout=shared) as bar:
            yield from bar.track(items, total, description=doing)
        return
    said_at = time.monotonic()
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() - said_at > LINE_EVERY_S:
            said_at = time.monotonic()
            print(f"{doing}: {done} of {total}", file=sys.stderr)


def show_preview(preview: Mapping[str, Any], approve: list[str] | None) -> tuple[list[int], bool]:
    """The keys of the approved entries, and whether anything is refused or held back."""
    approved, counts = [], Counter[str]()
    if columns := [f"{one['heading']}={one['used_as']}" for one in preview["columns"]]:
        print(printable(f"Columns: {', '.join(columns)}. To change one: --column HEADING=USE"))
    faults = [f"refused {file['name']}: {file['refusal']}" for file in preview["unmatched"]]
    for entry in preview["entries"]:
        state = "declined" if entry["declined"] else entry["change"]
        notes = [f"refused {f['name']}: {f['refusal']}" for f in entry["files"] if f["refusal"]]
        if entry["problem"]:
            notes.append(f"line {entry['line']}: {entry['problem']}")
        if entry["doubt"] and {entry["name"], entry["external_id"]} & set(approve or ()):
            approved.append(entry["key"])
        elif entry["doubt"]:
            state = "held back"
            notes.append(f"{entry['doubt']} (--approve)")
        counts[state] += 1
        counts["with faults"] += bool(notes)
        faces = sum(len(file["faces"]) for file in entry["files"])
        details = "".join(f", {entry[key]}" for key in ("external_id", "delegation") if entry[key])
        details += f", erased after {entry['erase_on']}" if entry["erase_on"] else ""
        print(printable(f"{state:10} faces: {faces}  {entry['name']}{details}"))
        for line in entry["changes"] + notes + [f"check: {one}" for one in entry["warnings"]]:
            print(printable(f"{'':11}{line}"))
    for line in faults:
        print(printable(line))
    counts["files that fit nobody"] = len(faults)
    print(" ".join(f"{what.capitalize()}: {count}." for what, count in sorted((+counts).items())))
    return approved, bool(faults or counts["with faults"])


def show_stored(stored: Mapping[str, Any]) -> None:
    print(
        f"People added: {stored['people_added']}. Changed: {stored['people_changed']}. "
        f"Samples added: {stored['samples_added']}. Left out: {stored['left_out']}."
    )
    show_next_steps(stored)


def show_next_steps(stored: Mapping[str, Any]) -> None:
    if stored["person_ids"]:
        print(f"To take it back: seatwise people undo {stored['batch']}")
    if lacking := stored["lacking_consent"]:
        print(f"No consent is recorded for {lacking} of them. Record it with --consent NOTICE.")
