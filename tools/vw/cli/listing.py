"""`vw log`."""

import contextlib
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from vw.cli.exits import tell
from vw.cli.lines import print_json, record_json, record_line
from vw.cli.reporting import reporting
from vw.recording.filters import Filters
from vw.recording.reader import Recording
from vw.recording.searching import Search
from vw.version import SIMULATION_VERSION
from vw_runtime import InputError, Record


def log(
    path: Path, filters: Filters, trace: bool, plugins: Sequence[str], colour: str, as_json: bool
) -> None:
    in_colour = _wants_colour(colour)
    with Recording(path) as recording:
        search = Search(recording, filters, trace)
        width = max(map(len, search.events), default=0)
        record = None
        with found(recording, search, trace, plugins) as records:
            for record in records:
                if as_json:
                    print_json(record_json(record))
                else:
                    print(record_line(record, event_width=width, colour=in_colour))
    if record is None:
        tell("no records match")


@contextlib.contextmanager
def found(
    recording: Recording, search: Search, trace: bool, plugins: Sequence[str]
) -> Iterator[Iterator[Record]]:
    """The matching records: from the story, or with `trace` from simulating again."""
    if not trace:
        yield search.story()
        return
    if recording.simulation_version != SIMULATION_VERSION:
        raise InputError(
            f"{recording.path}: --trace simulates the run again, but the code differs: it was "
            f"recorded with simulation version {recording.simulation_version}, and this is version "
            f"{SIMULATION_VERSION}; leave out --trace to read its story, or record it again"
        )
    from vw.plugins import load_plugins  # Only tracing needs the simulation.
    from vw.recording.tracing import traced

    registry = load_plugins(*plugins)
    with reporting(bars=not sys.stdout.isatty()) as progress:
        yield search.among(traced(recording, search.scope, registry, progress))


def _wants_colour(choice: str) -> bool:
    if choice != "auto":
        return choice == "always"
    is_refused = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return sys.stdout.isatty() and not is_refused
