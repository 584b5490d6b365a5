"""Asking why."""

from typing import Annotated

from typer import Argument, Option, Typer

from vw.cli.declared.options import AsJson, Plugins, RecordingPath
from vw.cli.exits import exit_codes

app = Typer()

_Entity = Annotated[str, Argument(metavar="ENTITY", help="Whom to ask about, even if removed.")]
_At = Annotated[str | None, Option(metavar="T", help="As things stood at this time: 95 or 1:35.")]


@app.command()
def why(
    recording: RecordingPath,
    entity: _Entity,
    at: _At = None,
    event: Annotated[
        str | None,
        Option(metavar="NAME", help="The last of this event, task or other choice."),
    ] = None,
    record: Annotated[
        int | None, Option("--id", metavar="N", min=1, max=1 << 62, help="Explain this record.")
    ] = None,
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Print the chain of causes behind what last happened to someone."""
    with exit_codes():
        from vw.cli import explaining

        explaining.why(recording, entity, at, event, record, plugins or [], as_json)


@app.command()
def why_not(
    recording: RecordingPath,
    entity: _Entity,
    what: Annotated[
        str, Argument(metavar="WHAT", help="An event, task, stimulus, tier or other choice.")
    ],
    at: _At = None,
    event: Annotated[
        str | None, Option(metavar="NAME", help="The event that WHAT is a choice of.")
    ] = None,
    plugins: Plugins = None,
    as_json: AsJson = False,
) -> None:
    """Name the link that broke on the way to something that did not happen."""
    with exit_codes():
        from vw.cli import explaining

        explaining.why_not(recording, entity, what, at, event, plugins or [], as_json)
