"""`vw diff`."""

import gc
from collections.abc import Iterator, Sequence
from pathlib import Path

import attrs

from vw.cli.exits import FAILED
from vw.cli.lines import print_json, record_line
from vw.cli.reporting import reporting
from vw.diffing.comparison import Comparison, diff
from vw.diffing.inputs import InputChange
from vw.diffing.stories import StoryChanges
from vw.plugins import load_plugins
from vw.wording import printable

_MOST_INPUTS_OF_A_KIND = 8


def compare(left: Path, right: Path, plugins: Sequence[str], as_json: bool) -> None:
    registry = load_plugins(*plugins)
    gc.freeze()
    with reporting() as progress:
        found = diff(left, right, registry=registry, progress=progress)
    if as_json:
        print_json({"same": found.same, **attrs.asdict(found)})
    elif found.same:
        print(printable(f"{left} and {right} are the same: all {found.frames[0]} frames match"))
    else:
        sections = {
            "left": [f"{left}, {found.frames[0]} frames"],
            "right": [f"{right}, {found.frames[1]} frames"],
            "inputs": list(_inputs(found.inputs)) or ["the same"],
            "state": list(_state(found)),
            "story": list(_story(found.story)) or ["the same, for as long as both ran"],
        }
        for heading, lines in sections.items():
            for number, line in enumerate(lines):
                print(f"{'' if number else heading:<8}{printable(line)}")
    if not found.same:
        raise SystemExit(FAILED)


def _inputs(changes: Sequence[InputChange]) -> Iterator[str]:
    for kind in dict.fromkeys(change.kind for change in changes):
        alike = [change for change in changes if change.kind == kind]
        for change in alike[:_MOST_INPUTS_OF_A_KIND]:
            label = kind if change.key == kind else f"{kind} {change.key}"
            yield f"{label}: {' -> '.join(change.quoted())}"
        if len(alike) > _MOST_INPUTS_OF_A_KIND:
            yield f"{kind}: and {len(alike) - _MOST_INPUTS_OF_A_KIND} more; --json lists them"


def _state(found: Comparison) -> Iterator[str]:
    if found.frame is not None:
        yield f"first differs at frame {found.frame} ({found.time:.2f} s), in {found.subsystem}"
    elif not found.note:
        yield f"the same, for the {min(found.frames)} frames that both ran"
    if value := found.difference:
        is_later = found.difference_frame != found.frame
        when = f"at the keyframe of frame {found.difference_frame}, " if is_later else ""
        yield f"{when}{value.place}: {value.left} -> {value.right}"
    if found.note:
        yield found.note


def _story(story: StoryChanges) -> Iterator[str]:
    for told in story.first:
        yield f"{'only ' + told.side:<11}{record_line(told.record)}"
    if story.counts:
        row = "{:<22}{:>7}{:>7}{:>11}{:>12}".format
        yield row("event", "left", "right", "only left", "only right")
        yield from (row(*attrs.astuple(count)) for count in story.counts)
