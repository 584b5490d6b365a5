"""Running a slice in real time, for browsers and engines."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from vw.cli.declared.options import AsJson, Plugins
from vw.cli.exits import exit_codes

app = Typer()


@app.command()
def serve(
    scene: Annotated[
        str, Argument(metavar="[SLICE]", help="A TOML file, or a name such as street.")
    ] = "playground",
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Listen here. Others can reach all but loopback.")
    ] = "127.0.0.1",
    port: Annotated[
        int, Option(metavar="N", min=0, max=65535, help="Listen on this port; 0 finds a free one.")
    ] = 8765,
    token: Annotated[
        str | None,
        Option(metavar="TEXT", envvar="VW_TOKEN", help="What clients must show; else random."),
    ] = None,
    origins: Annotated[
        list[str] | None,
        Option("--allow-origin", metavar="URL", help="Let its pages connect; may be repeated."),
    ] = None,
    record: Annotated[
        Path | None, Option(metavar="FILE", help="The recording; by default, a new SLICE-N.vwr.")
    ] = None,
    no_record: Annotated[bool, Option("--no-record", help="Write no recording.")] = False,
    speed: Annotated[
        str, Option(metavar="X", help="Simulated seconds a second; max never waits.")
    ] = "1",
    seconds: Annotated[
        float | None, Option(metavar="S", help="End at this simulated time; else on Ctrl-C.")
    ] = None,
    paused: Annotated[bool, Option("--paused", help="Wait for a client to unpause.")] = False,
    map_name: Annotated[
        str | None, Option("--map", metavar="FILE", help="An OSM file, a .vwcity, or town.")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="Replace the slice's seed.")] = None,
    settings: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Tune; may be repeated.")
    ] = None,
    plugins: Plugins = None,
    no_open: Annotated[bool, Option("--no-open", help="Do not open a browser.")] = False,
    as_json: AsJson = False,
) -> None:
    """Run a slice in real time, to play in a browser or from an engine."""
    with exit_codes():
        from vw.cli import running, serving

        options = serving.Options(
            host=host,
            port=port,
            token=token,
            origins=origins or [],
            record=record,
            may_record=not no_record,
            speed=serving.read_speed(speed),
            seconds=seconds,
            paused=paused,
            may_open=not no_open,
            as_json=as_json,
        )
        loaded = running.load(scene, map_name, seed, seconds, settings or [], plugins or [])
        serving.serve(loaded, options)
