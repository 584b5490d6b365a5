"""Drawing a recording."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from vw.cli.declared.options import AsJson, RecordingPath
from vw.cli.exits import exit_codes

app = Typer()


@app.command()
def picture(
    recording: RecordingPath,
    output: Annotated[Path, Option("-o", "--output", metavar="FILE", help="The PNG to write.")],
    at: Annotated[
        float | None, Option(metavar="T", help="The time; by default, just after a stimulus.")
    ] = None,
    radius: Annotated[
        float | None, Option(metavar="M", help="Metres from the player to the picture's edge.")
    ] = None,
    mesh: Annotated[bool, Option("--mesh", help="Draw the navmesh, by surface.")] = False,
    as_json: AsJson = False,
) -> None:
    """Draw one moment of a recording."""
    with exit_codes():
        from vw.cli import picturing

        picturing.picture(recording, output, at, radius, mesh, as_json)
