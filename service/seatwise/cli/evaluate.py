"""`seatwise evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

from seatwise.cli.options import DEFAULT_CONFIG, ConfigFile, printable
from seatwise.cli.progress import with_progress

app = typer.Typer()


@app.command()
def evaluate(
    folder: Annotated[Path, typer.Argument(help="A subfolder a person, with photos or clips.")],
    out: Annotated[Path, typer.Option(help="The folder for the report.")] = Path("evaluation"),
    enrolling: Annotated[
        int, typer.Option("--enroll", min=1, help="How many of a person's files enrol them.")
    ] = 1,
    config_file: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Measure recognition on your own people and cameras. The gallery is not touched."""
    from seatwise.config.file import Config, load_config
    from seatwise.tools.evaluation import report
    from seatwise.tools.evaluation.report import percent

    unconfigured = config_file == DEFAULT_CONFIG and not config_file.exists()
    config = Config() if unconfigured else load_config(config_file)
    found = report.evaluate(folder, config, enrolling, with_progress)
    report.write(found, out)
    print(
        f"People: {found['people']}. Engine: {config.engine}. "
        f"Files refused: {len(found['refused'])}.\n"
        f"Looks at enrolled people: {found['enrolled_looks']}. Named: {percent(found['named'])}. "
        f"Misnamed: {percent(found['misnamed'])}. F1: {percent(found['f1'])}.\n"
        f"Looks at strangers: {found['stranger_looks']}. "
        f"Named: {percent(found['strangers_named'])}."
    )
    if sittings := found["sittings"]:
        print(
            f"Sittings: {sittings['enrolled']}. Named: {sittings['named']}. "
            f"Misnamed: {sittings['misnamed']}. Named as strangers: {sittings['strangers_named']}."
        )
    print(printable(f"Report: {out / 'report.html'}, and report.json beside it."))
