"""`seatwise train`."""

import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from seatwise.cli.options import DEFAULT_CONFIG, ConfigFile, Notice, local_operator, opened, parsed
from seatwise.cli.terminal import printable, show_stored, with_progress
from seatwise.domain.errors import SeatwiseError

if TYPE_CHECKING:
    from seatwise.domain.people import Person
    from seatwise.trainer.result import Result


def train(
    videos: Annotated[list[Path], typer.Argument(metavar="VIDEO...", help="The recordings.")],
    subtitles: Annotated[
        list[Path],
        typer.Option(
            help="SRT, WebVTT, ASS, or a microphone log (CSV, XLSX). Once for each video."
        ),
    ],
    out: Annotated[Path, typer.Option(help="The folder for the results. A run resumes from it.")],
    transcript: Annotated[
        list[Path] | None,
        typer.Option(help="Has the names that the subtitles lack. Once for each video."),
    ] = None,
    starts_at: Annotated[
        list[str] | None,
        typer.Option(metavar="TIME", help="When the video starts, by the microphone log's clock."),
    ] = None,
    encoding: Annotated[
        str, typer.Option(show_default="UTF-8", help="Of the text files, such as cp1252 or utf-16.")
    ] = "utf-8-sig",
    sync: Annotated[bool, typer.Option(help="Check and correct the subtitles' timing.")] = True,
    engine: Annotated[
        Literal["neural", "classic"], typer.Option(help="classic is the paper's: Haar and DCT.")
    ] = "neural",
    model: Annotated[
        Literal["tracks", "frames"] | None,
        typer.Option(help="What learns the names. Default: the better one for the engine."),
    ] = None,
    annotate: Annotated[
        bool, typer.Option("--annotate", help="Also write each video with the names drawn in.")
    ] = False,
    blur: Annotated[bool, typer.Option(help="Blur unnamed faces in that video.")] = True,
    enroll: Annotated[
        bool, typer.Option("--enroll", help="Add the people named with confidence to the gallery.")
    ] = False,
    skip: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Do not enrol this speaker.")
    ] = None,
    consent: Notice = None,
    config_file: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Name the faces in recordings from their subtitles, and optionally enrol those people."""
    from seatwise.domain.names import name_key
    from seatwise.enrolment.storing import Terms
    from seatwise.trainer.output.enrolling import enrol_speakers, propose
    from seatwise.trainer.output.people import with_known_names
    from seatwise.trainer.output.report import write_report, write_tracks
    from seatwise.trainer.run import Method, Recording, trained
    from seatwise.trainer.speech.reading import SpeechFiles, TextFile
    from seatwise.vision.engine import load_engine

    _one_each(subtitles, videos, "--subtitles")
    transcripts = _one_each(transcript, videos, "--transcript")
    starts = _one_each(starts_at, videos, "--starts-at")
    recordings = [
        Recording(
            video,
            SpeechFiles(TextFile.at(own), TextFile.at(text) if text else None, start, encoding),
        )
        for video, own, text, start in zip(videos, subtitles, transcripts, starts, strict=True)
    ]
    terms = parsed(Terms, notice=consent)
    with ExitStack() as stack:
        if has_room := enroll or config_file.exists():
            config, gallery = stack.enter_context(opened(config_file))
            sampler = load_engine(config.engine, config.recognition)
        method = Method(engine, model, sync)
        result = stack.enter_context(trained(recordings, out, method, with_progress))
        if has_room:
            result = with_known_names(result, gallery, sampler, config.recognition)
        write_tracks(result, out / "tracks.jsonl")

        skipped = {name_key(name) for name in skip or ()}
        if unknown := skipped - {name_key(name) for name in result.speakers}:
            raise SeatwiseError(f"--skip: no speaker is called '{printable(min(unknown))}'")
        proposals = propose(result, sampler if enroll else load_engine(engine))
        proposals = {name: own for name, own in proposals.items() if name_key(name) not in skipped}
        write_report(result, proposals, out / "report.html")
        _summarise(result, out)
        if annotate:
            _annotate(result, out, blur)
        if enroll:
            stored, refusals = enrol_speakers(
                gallery,
                sampler,
                proposals,
                result.placeholders,
                videos[0].name,
                terms,
                local_operator(),
            )
            _tell(gallery.people(stored.person_ids), refusals)
            show_stored(asdict(stored))
            raise typer.Exit(1 if refusals or not proposals else 0)


def _one_each[Value](
    values: Sequence[Value] | None, videos: Sequence[Path], option: str
) -> Sequence[Value | None]:
    if values and len(values) != len(videos):
        raise SeatwiseError(
            f"Videos: {len(videos)}, but {option}: {len(values)}. "
            f"Repeat {option} once for each video, in the same order."
        )
    return values or [None] * len(videos)


def _summarise(result: Result, out: Path) -> None:
    for note in result.notes:
        print(printable(note), file=sys.stderr)
    unseen = [name for name in result.speakers if not result.of(name)]
    print(
        f"Tracks: {len(result.tracks)}. Named: {len(result.tracks) - len(result.of(None))}. "
        f"Speakers found: {len(result.speakers) - len(unseen)} of {len(result.speakers)}."
    )
    if result.known:
        print(printable(f"Known to the gallery: {'; '.join(result.known)}."))
    if unseen:
        print(printable(f"Not clearly seen speaking: {'; '.join(unseen)}."))
    print(printable(f"Check the names in {out / 'report.html'}"))


def _annotate(result: Result, out: Path, blur: bool) -> None:
    from seatwise.trainer.output.annotated import write_annotated

    for number, video in enumerate(result.videos, 1):
        path = out / f"annotated-{number}-{video.path.stem}.mp4"
        steps = write_annotated(result, video, path, blur)
        for _ in with_progress(steps, int(video.store.seconds), "Seconds annotated"):
            pass
        print(printable(f"Wrote {path}"))


def _tell(enrolled: Sequence[Person], refusals: Mapping[str, str]) -> None:
    for person in enrolled:
        print(printable(f"Enrolled {person.name}."))
    for name, refusal in refusals.items():
        print(printable(f"Refused {name}: {refusal}."), file=sys.stderr)
    if not enrolled and not refusals:
        print("Nobody was enrolled: nobody has both a sure name and a clear face.", file=sys.stderr)
