"""Watching a recording in a browser."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from vw.cli.declared.options import AsJson, Plugins, RecordingPath
from vw.cli.exits import exit_codes

app = Typer()


@app.command()
def view(
    recording: RecordingPath,
    other: Annotated[
        Path | None, Argument(metavar="[REC2]", help="A second run, to show beside the first.")
    ] = None,
    output: Annotated[
        Path | None,
        Option("-o", "--output", metavar="FILE", help="The page to write; by default, REC.html."),
    ] = None,
    since: Annotated[
        str | None, Option("--from", metavar="T", help="Start at this time: 95 or 1:35.")
    ] = None,
    until: Annotated[str | None, Option("--to", metavar="T", help="End at this time.")] = None,
    plugins: Plugins = None,
    no_open: Annotated[bool, Option("--no-open", help="Do not open a browser.")] = False,
    as_json: AsJson = False,
) -> None:
    """Write a recording as one web page, and open it."""
    with exit_codes():
        from vw.cli import viewing

        paths = [recording, other] if other else [recording]
        viewing.view(paths, output, since, until, plugins or [], not no_open, as_json)
