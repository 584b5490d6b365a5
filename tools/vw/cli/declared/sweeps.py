"""Running a slice many times."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from vw.cli.declared.options import AsJson, Plugins
from vw.cli.exits import exit_codes

app = Typer()


@app.command()
def sweep(
    scene: Annotated[str, Argument(metavar="SLICE", help="A TOML file, or a name such as street.")],
    seeds: Annotated[
        str | None,
        Option(metavar="A..B", help="Such as 0..999 or 1,5,10..19; by default the slice's seed."),
    ] = None,
    settings: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=A,B,C", help="Try each of these values; may be repeated."),
    ] = None,
    map_name: Annotated[
        str | None, Option("--map", metavar="FILE", help="An OSM file, a .vwcity, or town.")
    ] = None,
    seconds: Annotated[
        float | None, Option(metavar="S", help="Replace the slice's duration.")
    ] = None,
    jobs: Annotated[
        int | None, Option(metavar="N", min=1, help="Local processes; by default one a core.")
    ] = None,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers instead.")
    ] = None,
    output: Annotated[
        Path | None,
        Option("-o", "--output", metavar="FOLDER", help="For the results; by default sweep-NAME."),
    ] = None,
    keep: Annotated[
        int | None, Option(metavar="N", min=0, help="Record only N failures; by default all.")
    ] = None,
    restart: Annotated[
        bool, Option("--restart", help="Discard the folder's runs instead of resuming.")
    ] = False,
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Run a slice over many seeds and settings; print pass rates and keep the failures."""
    with exit_codes():
        from vw.cli import running, sweeping

        runner = sweeping.choose_runner(jobs, scheduler)
        loaded = running.load(scene, map_name, None, seconds, [], plugins or [])
        plan = sweeping.read_plan(loaded, seeds, settings or [])
        command = sweeping.run_command(scene, loaded, map_name, seconds)
        sweeping.sweep(loaded, plan, command, runner, output, keep, restart, as_json)
