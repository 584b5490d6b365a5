"""What two recordings were given: seed, tuning, plugins, city, slice and commands."""

from collections.abc import Iterator, Mapping
from typing import Any

import attrs
import xxhash

from vw.recording.reader import Recording
from vw.story import to_json
from vw_runtime.city.storage import city_to_bytes

_MOST_QUOTED = 100


@attrs.frozen
class InputChange:
    kind: str  # seed, tuning, plugins, systems, code, city, slice or command.
    key: str
    left: Any  # None where that run has no such thing.
    right: Any

    def quoted(self) -> tuple[str, str]:
        """The two values, short enough for a line."""
        left, right = ("none" if v is None else str(v) for v in (self.left, self.right))
        return left[:_MOST_QUOTED], right[:_MOST_QUOTED]


def input_changes(left: Recording, right: Recording) -> Iterator[InputChange]:
    ours, theirs = _inputs(left), _inputs(right)
    for kind in ours:
        for key in ours[kind] | theirs[kind]:
            values = ours[kind].get(key), theirs[kind].get(key)
            # A key that only one run has came with its code or plugin, and is listed as that.
            if values[0] != values[1] and not (kind == "tuning" and None in values):
                yield InputChange(kind, key, *values)
    if left.hz == right.hz:
        yield from _command_changes(left, right)


def _inputs(recording: Recording) -> dict[str, dict[str, Any]]:
    scene = {k: v for k, v in recording.document.items() if k not in ("seed", "tuning", "city")}
    # Files move, so their contents are compared and not their names.
    plan = {k: v for k, v in recording.document["city"].items() if k not in ("map", "gtfs")}
    if "gtfs" in recording.document["city"]:
        plan["gtfs"] = xxhash.xxh3_64_hexdigest(recording.timetable().to_bytes())
    return {
        "seed": {"seed": recording.document["seed"]},
        "tuning": recording.tuning,
        "code": {"simulation version": recording.simulation_version},
        "plugins": dict.fromkeys(recording.plugins, "loaded"),
        "systems": dict.fromkeys(recording.subsystems, "present"),
        "city": {"digest": xxhash.xxh3_64_hexdigest(city_to_bytes(recording.city())), **plan},
        "slice": dict(_flattened(scene, "")),
    }


def _flattened(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, Mapping):
        for key, inner in value.items():
            yield from _flattened(inner, f"{path}.{key}" if path else key)
    elif isinstance(value, list) and all(isinstance(item, Mapping) for item in value):
        for number, table in enumerate(value, 1):
            label = table.get("name", number) if path in ("player", "actor") else number
            yield from _flattened(table, f"{path}[{label}]")
    else:
        yield path, value


def _command_changes(left: Recording, right: Recording) -> Iterator[InputChange]:
    last = min(left.frames, right.frames)
    ours, theirs = _commands(left, last), _commands(right, last)
    for frame in sorted(ours | theirs):
        if ours.get(frame) != theirs.get(frame):
            yield InputChange("command", f"frame {frame}", ours.get(frame), theirs.get(frame))


def _commands(recording: Recording, last_frame: int) -> dict[int, str]:
    by_frame: dict[int, list[str]] = {}
    for frame, name, arguments, _ in recording.commands(0, last_frame):
        by_frame.setdefault(frame, []).append(f"{name} {to_json(arguments)}")
    return {frame: "; ".join(calls) for frame, calls in by_frame.items()}
