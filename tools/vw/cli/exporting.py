"""`vw export`."""

import contextlib
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import attrs

from vw.cli.exits import tell
from vw.cli.listing import found
from vw.cli.reporting import reporting
from vw.export.formats import FORMATS, OFF_THE_MAP, Sheet, line_ending, save
from vw.export.journal import journal_sheet
from vw.export.poses import Sampling, pose_sheet
from vw.outputs import output_path
from vw.recording.filters import Filters
from vw.recording.reader import Recording
from vw.recording.searching import Search
from vw.wording import printable
from vw_runtime import InputError
from vw_runtime.core.errors import unknown_name

_OTHER_NAMES = {"ndjson": "jsonl"}


@attrs.frozen
class Wanted:
    journal: bool | None  # None leaves it to the filters.
    filters: Filters
    sampling: Sampling
    trace: bool
    plugins: Sequence[str]

    def is_journal(self) -> bool:
        needs_journal = self.filters.needs_journal or self.trace
        if needs_journal and self.journal is False:
            raise InputError(
                "--event, --reason, --where, --cause, --id and --trace are for the journal; "
                "leave them out, or leave out --poses"
            )
        is_journal = needs_journal or bool(self.journal)
        if is_journal and self.sampling != Sampling():
            raise InputError(
                "--kind, --tier and --every are for poses, and the other flags ask for the "
                "journal; export each on its own"
            )
        return is_journal


def export(path: Path, output: Path, form: str | None, wanted: Wanted) -> None:
    is_journal = wanted.is_journal()
    inputs = [path, *map(Path, wanted.plugins)]
    target = None if str(output) == "-" else output_path(output, inputs)
    form = _format(form or (output.suffix[1:] if target else "csv"), output)
    with Recording(path) as recording, _sheet(recording, wanted, is_journal) as sheet:
        city = recording.city()
        lines = FORMATS[form](sheet, city.origin, city.credit)
        if target is None:
            _print(lines, form)
        else:
            _save(lines, form, target, output)
    if target is not None:
        what = "records" if is_journal else "poses"
        print(printable(f"{output}: {sheet.rows_read:,} {what}"))
    if not sheet.rows_read:
        tell("nothing matches")
    if form == "geojson" and city.origin is None:
        tell(OFF_THE_MAP)
    elif form != "geojson" and city.credit:
        tell(f"the map is {city.credit}; say so wherever you publish this")


def _format(name: str, output: Path) -> str:
    name = _OTHER_NAMES.get(name.lower(), name.lower())
    if name not in FORMATS:
        problem = unknown_name("format", name, FORMATS) if name else "no format is named"
        raise InputError(
            f"{output}: {problem} (end the name with .csv, .jsonl or .geojson, or give --format)"
        )
    return name


@contextlib.contextmanager
def _sheet(recording: Recording, wanted: Wanted, is_journal: bool) -> Iterator[Sheet]:
    if is_journal:
        search = Search(recording, wanted.filters, wanted.trace)
        with found(recording, search, wanted.trace, wanted.plugins) as records:
            yield journal_sheet(records, [recording.events[name] for name in search.events])
    else:
        with reporting(bars=not sys.stdout.isatty()) as progress:
            yield pose_sheet(recording, wanted.filters, wanted.sampling, progress)


def _print(lines: Iterable[str], form: str) -> None:
    if sys.stdout.isatty():
        for line in lines:
            print(printable(line))
    else:
        ending = line_ending(form)  # As bytes: the format is UTF-8 whatever the console's encoding.
        sys.stdout.buffer.writelines((line + ending).encode() for line in lines)


def _save(lines: Iterable[str], form: str, target: Path, output: Path) -> None:
    try:
        save(lines, form, target)
    except OSError as error:
        raise InputError(f"{output}: cannot write this file: {error.strerror}") from None
