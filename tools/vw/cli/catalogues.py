"""`vw tuning` and `vw events`: lists made from the registry, and the pages made from those."""

from typing import Any

import attrs
import orjson

from vw.cli.lines import print_json
from vw.slices.loading import complete_registry
from vw_runtime import InputError, Registry, StoryEvent
from vw_runtime.core.errors import unknown_name
from vw_runtime.core.records import Choices, Named
from vw_runtime.core.tuning import Setting, Tuning

_TUNING_PREFACE = """\
# Tuning

Every number that steers the simulation has a dotted key. Change one under `[tuning]` in a
[slice](slices.md), with `vw run --set KEY=VALUE`, or with `tuning={KEY: VALUE}` in
`vw.load_slice`. Read it back with `sim.tuning[KEY]`.

This page is the output of `vw tuning --markdown`.
"""
_EVENTS_PREFACE = """\
# The journal

The journal says what happened and why. Read it with [`vw log`](command-line.md#vw-log) or
[`sim.journal.find`](python.md#the-journal). Every record has these parts:

| Part | Meaning |
|---|---|
| `id` | Counts up from 1. Trace records have none. |
| `frame`, `time` | When it was written; `time` is in seconds. |
| `event` | One of the names below. |
| `entity` | The name of whom it is about, if anyone. |
| `reason` | A short word for why, if there is one. |
| `cause` | The `id` of the record that led to this one, if any. |
| `fields` | The event's own values. A record may leave some out. |

Any record may also say [what decided it](why.md#your-own-events), in the fields `value`, `limit`,
`unit`, `odds` and `key`.

Story records are always written. Trace records (refusals and misses) are written only with
`--trace`, `--log-level trace` or `trace=True`, and change nothing in the run.

Where the table lists an event's reasons or a field's values, looking for any other is an error.

This page is the output of `vw events --markdown`.

## Events
"""
_UNBOUNDED = 1e9


@attrs.frozen
class Entry:
    name: str
    about: str
    brief: str  # Follows the name in a terminal.
    cells: tuple[str, ...]  # Between the name and the meaning, in a Markdown table.
    data: dict[str, Any]


@attrs.frozen
class Catalogue:
    noun: str
    preface: str
    headings: tuple[str, ...]
    entries: list[Entry]


def tuning(registry: Registry | None = None) -> Catalogue:
    defaults = Tuning(complete_registry(registry))
    entries = []
    for key, default in sorted(defaults.items()):
        setting, text = defaults.describe(key), orjson.dumps(default).decode()
        data = {"default": default, "type": setting.type.__name__, "accepts": _accepts(setting)}
        entries.append(
            Entry(key, setting.about, f"= {text}", (f"`{text}`", _accepts(setting)), data)
        )
    return Catalogue("tuning key", _TUNING_PREFACE, ("Key", "Default", "Accepts"), entries)


def _accepts(setting: Setting) -> str:
    if setting.type is bool:
        return "true, false"
    if setting.type is str:
        return ", ".join(setting.choices) or "text"
    if setting.high >= _UNBOUNDED:
        return f"{setting.low:g} or more"
    return f"{setting.low:g} to {setting.high:g}"


def events(registry: Registry | None = None) -> Catalogue:
    entries = []
    for name, event in sorted(complete_registry(registry).all(StoryEvent.category).items()):
        closed = {part: _choices(choices) for part, choices in event.closed().items()}
        usual = ", ".join(f"`{word}`" for word in event.usual_reasons if isinstance(word, str))
        fields = (f"`{f}` ({closed[f]})" if f in closed else f"`{f}`" for f in event.fields)
        cells = (", ".join(fields), closed.get("reason", "any" + (usual and f", such as {usual}")))
        data = {
            "fields": event.fields,
            "trace_only": event.trace_only,
            "choices": {
                part: attrs.asdict(choices) if isinstance(choices, Named) else choices
                for part, choices in event.closed().items()
            },
        }
        about = f"Trace only. {event.about}" if event.trace_only else event.about
        entries.append(Entry(name, about, f"({', '.join(event.fields)})", cells, data))
    return Catalogue("event", _EVENTS_PREFACE, ("Event", "Fields", "Reasons"), entries)


def _choices(choices: Choices) -> str:
    if isinstance(choices, Named):
        return f"any registered {choices.category}"
    return ", ".join(f"`{word}`" for word in choices) or "none"


def show(catalogue: Catalogue, text: str, as_json: bool, markdown: bool) -> None:
    if as_json and markdown:
        raise InputError("give --json or --markdown, not both")
    entries = [entry for entry in catalogue.entries if text.casefold() in entry.name.casefold()]
    if not entries:
        raise InputError(unknown_name(catalogue.noun, text, (e.name for e in catalogue.entries)))
    if as_json:
        print_json({entry.name: {**entry.data, "about": entry.about} for entry in entries})
    elif markdown:
        rows = [(*catalogue.headings, "Meaning"), ("---",) * (len(catalogue.headings) + 1)]
        rows += [(f"`{e.name}`", *e.cells, e.about.replace("|", "\\|")) for e in entries]
        print("\n".join([catalogue.preface, *(f"| {' | '.join(row)} |" for row in rows)]))
    else:
        print("\n".join(f"{entry.name} {entry.brief}\n    {entry.about}" for entry in entries))
