"""The commands and their flags. Each loads its code only when run, so that `--help` is quick."""

from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from vw.cli.exits import exit_codes

app = typer.Typer(
    add_completion=False,
    context_settings={"help_option_names": ["-h", "--help"]},
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

RecordingPath = Annotated[Path, Argument(metavar="REC", help="A .vwr recording.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
AsMarkdown = Annotated[bool, Option("--markdown", help="Print a page of documentation.")]
Containing = Annotated[str, Argument(metavar="[TEXT]", help="Only names that contain this.")]


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        from vw.version import SIMULATION_VERSION

        print(f"vw-runtime {version('vw-runtime')} (simulation version {SIMULATION_VERSION})")
        raise typer.Exit


@app.callback()
def overview(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """A deterministic, headless living city. Try: vw run street --record run.vwr"""


@app.command()
def run(
    scene: Annotated[str, Argument(metavar="SLICE", help="A TOML file, or a name such as street.")],
    map_name: Annotated[
        str | None, Option("--map", metavar="FILE", help="An OSM file, a .vwcity, or town.")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="Replace the slice's seed.")] = None,
    seconds: Annotated[
        float | None, Option(metavar="S", help="Replace the slice's duration.")
    ] = None,
    settings: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Tune; may be repeated.")
    ] = None,
    record: Annotated[Path | None, Option(metavar="FILE", help="Write a .vwr recording.")] = None,
    synctest: Annotated[
        bool, Option("--synctest", help="Check every frame against a restored snapshot.")
    ] = False,
    log_level: Annotated[
        Literal["off", "story", "trace", "info", "debug"],
        Option(case_sensitive=False, help="Stream story (info) or trace (debug) records."),
    ] = "off",
    as_json: AsJson = False,
) -> None:
    """Run a slice, check its expectations and print a summary."""
    with exit_codes():
        from vw.cli import running

        loaded = running.load(scene, map_name, seed, seconds, settings or [])
        running.run(loaded, record, synctest, log_level, as_json)


@app.command()
def verify(recording: RecordingPath, as_json: AsJson = False) -> None:
    """Re-simulate a recording and compare every digest."""
    with exit_codes():
        from vw.cli import verifying

        verifying.verify(recording, as_json)


@app.command()
def log(
    recording: RecordingPath,
    entity: Annotated[str | None, Option(metavar="NAME", help="Only about this entity.")] = None,
    event: Annotated[str | None, Option(metavar="NAME", help="Only this event.")] = None,
    reason: Annotated[str | None, Option(metavar="TEXT", help="Only with this reason.")] = None,
    from_s: Annotated[float | None, Option("--from", metavar="T", help="From this time.")] = None,
    to_s: Annotated[float | None, Option("--to", metavar="T", help="Up to this time.")] = None,
    trace: Annotated[bool, Option("--trace", help="Re-simulate to add trace records.")] = False,
    as_json: Annotated[bool, Option("--json", help="Print JSON Lines.")] = False,
) -> None:
    """Print a recording's journal, filtered."""
    with exit_codes():
        from vw.cli import listing
        from vw_runtime.core.records import Query

        query = Query(event, entity, reason, from_time=from_s, to_time=to_s)
        listing.log(recording, query, trace, as_json)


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
    as_json: AsJson = False,
) -> None:
    """Bake a city, and report what was found, skipped and connected."""
    with exit_codes():
        from vw.cli import baking

        baking.bake(baking.Recipe(map_name, centre, radius, seed), output, picture, mesh, as_json)


@app.command()
def tuning(text: Containing = "", as_json: AsJson = False, markdown: AsMarkdown = False) -> None:
    """List the tuning keys, with their defaults and meanings."""
    with exit_codes():
        from vw.cli import catalogues

        catalogues.show(catalogues.tuning(), text, as_json, markdown)


@app.command()
def events(text: Containing = "", as_json: AsJson = False, markdown: AsMarkdown = False) -> None:
    """List the journal's events, with their fields and meanings."""
    with exit_codes():
        from vw.cli import catalogues

        catalogues.show(catalogues.events(), text, as_json, markdown)
