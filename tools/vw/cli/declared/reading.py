"""Reading a recording."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option, Typer

from vw.cli.declared.options import Plugins, RecordingPath
from vw.cli.exits import exit_codes

app = Typer()

_LARGEST = 1 << 62  # SQLite's integers have 64 bits.
Texts = list[str] | None
Entities = Annotated[Texts, Option("--entity", metavar="NAME", help="Only about this entity.")]
Events = Annotated[Texts, Option("--event", metavar="NAME", help="Only this event, or 'task.*'.")]
Reasons = Annotated[Texts, Option("--reason", metavar="TEXT", help="Only with this reason.")]
Where = Annotated[
    Texts, Option("--where", metavar="TEST", help="Test a field: task=flee, 'distance_m<20'.")
]
Causes = Annotated[
    list[int] | None,
    Option("--cause", metavar="ID", min=1, max=_LARGEST, help="Only what this record caused."),
]
Ids = Annotated[
    list[int] | None, Option("--id", metavar="ID", min=1, max=_LARGEST, help="Only this record.")
]
From = Annotated[str | None, Option("--from", metavar="T", help="From this time: 95 or 1:35.")]
To = Annotated[str | None, Option("--to", metavar="T", help="Up to this time.")]
Limit = Annotated[int | None, Option(metavar="N", min=1, max=_LARGEST, help="Only the first N.")]
Trace = Annotated[bool, Option("--trace", help="Re-simulate to add trace records.")]


class Colour(StrEnum):
    auto = "auto"
    always = "always"
    never = "never"


@app.command()
def log(
    recording: RecordingPath,
    entities: Entities = None,
    events: Events = None,
    reasons: Reasons = None,
    where: Where = None,
    causes: Causes = None,
    ids: Ids = None,
    start: From = None,
    end: To = None,
    limit: Limit = None,
    trace: Trace = False,
    plugins: Plugins = None,
    colour: Annotated[
        Colour, Option("--color", "--colour", help="When to colour the lines.")
    ] = Colour.auto,
    as_json: Annotated[bool, Option("--json", help="Print JSON Lines.")] = False,
) -> None:
    """Print a recording's journal, filtered. Filters may be repeated, and take * and ?."""
    with exit_codes():
        from vw.cli import listing
        from vw.recording.filters import Filters

        filters = Filters.parse(entities, events, reasons, where, causes, ids, start, end, limit)
        listing.log(recording, filters, trace, plugins or (), colour, as_json)


@app.command()
def export(
    recording: RecordingPath,
    output: Annotated[
        Path,
        Option("-o", "--output", metavar="FILE", help="A .csv, .jsonl or .geojson; - for stdout."),
    ],
    form: Annotated[
        str | None, Option("--format", metavar="NAME", help="csv, jsonl or geojson.")
    ] = None,
    journal: Annotated[
        bool | None,
        Option(
            "--journal/--poses", help="What to write: poses, unless a filter needs the journal."
        ),
    ] = None,
    entities: Entities = None,
    start: From = None,
    end: To = None,
    limit: Limit = None,
    kinds: Annotated[Texts, Option("--kind", metavar="NAME", help="Poses of this kind.")] = None,
    tiers: Annotated[Texts, Option("--tier", metavar="NAME", help="Poses in this tier.")] = None,
    every: Annotated[str | None, Option(metavar="T", help="Poses this far apart in time.")] = None,
    events: Events = None,
    reasons: Reasons = None,
    where: Where = None,
    causes: Causes = None,
    ids: Ids = None,
    trace: Trace = False,
    plugins: Plugins = None,
) -> None:
    """Write a recording's poses or journal as CSV, JSON Lines or GeoJSON."""
    with exit_codes():
        from vw.cli import exporting
        from vw.export.poses import Sampling
        from vw.recording.filters import Filters, seconds_in

        filters = Filters.parse(entities, events, reasons, where, causes, ids, start, end, limit)
        every_s = None if every is None else seconds_in(every, "--every")
        sampling = Sampling(kinds or (), tiers or (), every_s)
        wanted = exporting.Wanted(journal, filters, sampling, trace, plugins or ())
        exporting.export(recording, output, form, wanted)
