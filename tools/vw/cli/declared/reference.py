"""Cities, tuning keys, events and barks."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from vw.cli.declared.options import AsJson, AsMarkdown, Containing, Plugins
from vw.cli.exits import exit_codes

app = Typer()


@app.command()
def bake(
    map_name: Annotated[str, Argument(metavar="MAP", help="An OSM file, a .vwcity, or town.")],
    output: Annotated[
        Path | None, Option("-o", "--output", metavar="FILE", help="The .vwcity to write.")
    ] = None,
    centre: Annotated[str | None, Option(metavar="LAT,LON", help="The origin.")] = None,
    radius: Annotated[float | None, Option(metavar="M", help="Crop to this radius.")] = None,
    seed: Annotated[int, Option(metavar="N", help="The generated town's seed.")] = 1,
    picture: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the pavement graph as a PNG.")
    ] = None,
    mesh: Annotated[bool, Option("--mesh", help="Draw the navmesh, by surface.")] = False,
    lanes: Annotated[bool, Option("--lanes", help="Draw the lane graph.")] = False,
    drive_on: Annotated[
        str | None, Option(metavar="SIDE", help="left or right; by default, as the place does.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Bake a city, and report what was found, skipped and connected."""
    with exit_codes():
        from vw.cli import baking

        recipe = baking.Recipe(map_name, centre, radius, seed, drive_on)
        baking.bake(recipe, output, picture, mesh, lanes, as_json)


@app.command()
def tuning(
    text: Containing = "",
    as_json: AsJson = False,
    markdown: AsMarkdown = False,
    plugins: Plugins = None,
) -> None:
    """List the tuning keys, with their defaults and meanings."""
    with exit_codes():
        from vw.cli import catalogues
        from vw.plugins import load_plugins

        catalogues.show(catalogues.tuning(load_plugins(*plugins or ())), text, as_json, markdown)


@app.command()
def events(
    text: Containing = "",
    as_json: AsJson = False,
    markdown: AsMarkdown = False,
    plugins: Plugins = None,
) -> None:
    """List the journal's events, with their fields and meanings."""
    with exit_codes():
        from vw.cli import catalogues
        from vw.plugins import load_plugins

        catalogues.show(catalogues.events(load_plugins(*plugins or ())), text, as_json, markdown)


@app.command()
def barks(
    text: Containing = "",
    file: Annotated[
        Path | None, Option("--file", metavar="CSV", help="Your own catalogue.")
    ] = None,
    lint: Annotated[bool, Option("--lint", help="Check the catalogue instead.")] = False,
    least: Annotated[
        int | None, Option(metavar="N", min=0, help="The lines that --lint asks for.")
    ] = None,
    as_json: AsJson = False,
    plugins: Plugins = None,
) -> None:
    """List the lines that people say, by id, or lint a catalogue of them."""
    with exit_codes():
        from vw.cli import barks as command
        from vw.plugins import load_plugins

        if lint or least is not None:
            command.lint(file, least, load_plugins(*plugins or ()), as_json)
        else:
            command.show(file, text, as_json)
