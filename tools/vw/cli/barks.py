"""`vw barks`: lists a catalogue's lines, or lints it."""

from pathlib import Path

import attrs

from ai.barks.catalogue import BUILT_IN, read_lines
from ai.barks.lint import faults
from ai.barks.rules import BarkRule
from vw.cli.exits import FAILED
from vw.cli.lines import print_json
from vw.slices.loading import complete_registry
from vw.wording import printable
from vw_runtime import InputError, Registry
from vw_runtime.core.errors import unknown_name

_LEAST_LINES = 600


def show(file: Path | None, text: str, as_json: bool) -> None:
    every = read_lines(file or BUILT_IN)
    lines = [line for line in every if text.casefold() in line.id.casefold()]
    if not lines:
        raise InputError(unknown_name("line", text, (line.id for line in every)))
    if as_json:
        print_json({line.id: attrs.asdict(line) for line in lines})
    else:
        print("\n".join(printable(f"{line.id}  {line.text}") for line in lines))


def lint(file: Path | None, least: int | None, registry: Registry | None, as_json: bool) -> None:
    lines = read_lines(file or BUILT_IN)
    concepts = complete_registry(registry).all(BarkRule.category)
    found = list(faults(lines, _LEAST_LINES if least is None else least, concepts))
    if as_json:
        print_json({"lines": len(lines), "faults": found, "passed": not found})
    else:
        print("\n".join(map(printable, found)) or f"{len(lines)} lines, and no faults")
    if found:
        raise SystemExit(FAILED)
