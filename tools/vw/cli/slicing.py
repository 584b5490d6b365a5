"""`vw slice`."""

import gc
from collections.abc import Sequence
from pathlib import Path

import attrs

from vw.cli.exits import tell
from vw.cli.lines import print_json
from vw.cli.reporting import reporting
from vw.plugins import load_plugins
from vw.recording.filters import seconds_in
from vw.slicing.writing import write_slice
from vw.wording import printable


def to_slice(
    path: Path, output: Path | None, until: str | None, plugins: Sequence[str], as_json: bool
) -> None:
    registry = load_plugins(*plugins)
    to_s = None if until is None else seconds_in(until, "--to")
    gc.freeze()
    with reporting() as progress:
        written = write_slice(path, output, to_s, registry, progress)
    for expectation in written.left_out:
        tell(f"warning: left out, since this run does not meet it: {expectation}")
    name, city = printable(str(written.slice)), written.city and printable(str(written.city))
    if as_json:
        print_json(attrs.asdict(written) | {"slice": name, "city": city})
        return
    print(
        f"{name}: repeats all {written.frames} frames; cues: {written.cues}, new: {written.played}"
    )
    if city:
        print(f"{city}: its city, since the recorded map is gone or has changed")
    for expectation in written.expectations:
        print(printable(f"expects: {expectation}"))
    print(f"digest {written.digest}")
