"""Reading a recording."""

from typing import Annotated

from typer import Option, Typer

from vw.cli.declared.options import RecordingPath
from vw.cli.exits import exit_codes

app = Typer()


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
