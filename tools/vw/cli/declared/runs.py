"""Running a slice, and running it again."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from vw.cli.declared.options import AsJson, Plugins, RecordingPath
from vw.cli.exits import exit_codes

app = Typer()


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
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Run a slice, check its expectations and print a summary."""
    with exit_codes():
        from vw.cli import running

        loaded = running.load(scene, map_name, seed, seconds, settings or [], plugins or [])
        running.run(loaded, record, synctest, log_level, as_json)


@app.command()
def verify(
    recording: RecordingPath,
    plugins: Plugins = None,
    hash_seeds: Annotated[
        int, Option(metavar="N", min=0, help="With plugins, also replay in N other processes.")
    ] = 3,
    as_json: AsJson = False,
) -> None:
    """Re-simulate a recording and compare every digest."""
    with exit_codes():
        from vw.cli import verifying

        verifying.verify(recording, plugins or [], hash_seeds, as_json)


@app.command()
def diff(
    left: RecordingPath, right: RecordingPath, plugins: Plugins = None, as_json: AsJson = False
) -> None:
    """Show where two runs first differ, and how their inputs and stories differ."""
    with exit_codes():
        from vw.cli import diffing

        diffing.compare(left, right, plugins or [], as_json)


@app.command("slice")
def to_slice(
    recording: RecordingPath,
    output: Annotated[
        Path | None,
        Option("--output", "-o", metavar="FILE", help="By default, NAME.slice.toml beside it."),
    ] = None,
    until: Annotated[str | None, Option("--to", metavar="T", help="End at this time.")] = None,
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Turn a recording into a slice that repeats it, as a regression test."""
    with exit_codes():
        from vw.cli import slicing

        slicing.to_slice(recording, output, until, plugins or [], as_json)
