"""Drawing a recording."""

from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from vw.cli.declared.options import AsJson, Plugins, RecordingPath
from vw.cli.exits import exit_codes

app = Typer()


@app.command()
def picture(
    recording: RecordingPath,
    output: Annotated[
        Path, Option("-o", "--output", metavar="FILE", help="The PNG, or animated GIF, to write.")
    ],
    at: Annotated[
        float | None, Option(metavar="T", help="The time; by default, just after a stimulus.")
    ] = None,
    overlay: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="An overlay to draw, `all` or `none`; may be repeated."),
    ] = None,
    centre: Annotated[
        str | None, Option(metavar="X,Y", help="The middle, in metres; by default, the player.")
    ] = None,
    follow: Annotated[
        str | None, Option(metavar="NAME", help="Keep this entity in the middle.")
    ] = None,
    radius: Annotated[
        float | None, Option(metavar="M", help="Metres from the middle to the picture's edge.")
    ] = None,
    size: Annotated[
        int | None, Option(metavar="PX", help="Width and height: 1400, or 720 for a GIF.")
    ] = None,
    mesh: Annotated[bool, Option("--mesh", help="Draw the navmesh, by surface.")] = False,
    from_s: Annotated[float | None, Option("--from", metavar="T", help="A GIF's start.")] = None,
    to_s: Annotated[float | None, Option("--to", metavar="T", help="A GIF's end.")] = None,
    fps: Annotated[
        float | None, Option(metavar="N", help="A GIF's frames a second; by default 12.5.")
    ] = None,
    speed: Annotated[
        float | None, Option(metavar="X", help="How many times faster than life a GIF plays.")
    ] = None,
    plugin: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Draw one moment of a recording, or a stretch of it as an animated GIF."""
    with exit_codes():
        from vw.cli import picturing
        from vw.picture.request import Clip, Request

        clip = Clip(from_s, to_s, fps, speed)
        request = Request(at, overlay or (), centre, follow, radius, size, mesh, clip)
        picturing.picture(recording, output, request, plugin or [], as_json)
