"""Between a `Slice` and its document: the tables of the file, as plain JSON-like values."""

import enum
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any, Literal

import attrs

from ai.barks.catalogue import Catalogue, Line
from vw.slices.limits import LONGEST_S, MOST_DAYS, MOST_TABLES
from vw.slices.model import (
    EXPECTATIONS,
    Call,
    CityPlan,
    Cue,
    Expectation,
    Member,
    Pattern,
    Slice,
    Trigger,
)
from vw.slices.names import Names
from vw.slices.source import Source
from vw.slices.values import Reader, fields_of
from vw_runtime import InputError, Registry
from vw_runtime.city.model import City
from vw_runtime.core.tuning import Tuning, Value
from vw_runtime.core.vocabulary import name_stems

SETTINGS = {"duration": float, "seed": int, "start": datetime, "city": CityPlan}
_KEYS = (*SETTINGS, "player", "population", "tuning", "actor", "cue", "expect", "barks")
_FIRST_PLAYER = "player"


def from_document(
    document: Mapping[str, Any], source: Source, registry: Registry, city: City | None = None
) -> Slice:
    """With a city, named places are checked too, and latitudes and longitudes become metres."""
    reader = Reader(registry, Names(set(cast_of(document)), city, stems=name_stems(registry)))
    with source.explaining():
        given = reader.table(document, _KEYS)
        parts = {k: reader.read(given[k], hint, k) for k, hint in SETTINGS.items() if k in given}
        if "duration" not in parts:
            reader.fail("'duration' is missing; add duration = SECONDS above the first [table]")
        with reader.at("duration"):
            check_duration(parts["duration"])
        _check_counts(reader, given)
        taken: set[str] = set()
        parts["tuning"] = _tuning(reader, given)
        parts["players"] = tuple(_player(reader, t, taken) for t in _each(reader, given, "player"))
        parts["actors"] = tuple(_actor(reader, t, taken) for t in _each(reader, given, "actor"))
        parts["cues"] = tuple(_cue(reader, t) for t in _each(reader, given, "cue"))
        parts["expectations"] = tuple(_expect(reader, t) for t in _each(reader, given, "expect"))
        parts["barks"] = _barks(reader, given)
        return reader.construct(Slice, {**parts, "source": source, "registry": registry})


def check_duration(seconds: float) -> None:
    """The caller says which key or flag it came from."""
    if not 0 <= seconds <= LONGEST_S:
        raise InputError(
            f"must be from 0 to {LONGEST_S} seconds ({MOST_DAYS} days), not {seconds:.10g}"
        )


def _check_counts(reader: Reader, document: Mapping[str, Any]) -> None:
    for key, most in MOST_TABLES.items():
        if (count := len(_listed(document, key))) > most:
            reader.fail(f"there are {count:,}, and a slice may have {most:,}; remove some", key)


def cast_of(document: Mapping[str, Any]) -> list[str]:
    """Everyone whom the document names: players, actors, and those whom a cue will add."""
    names = []
    for key in ("player", "actor", "cue"):
        for table in _listed(document, key):
            if isinstance(table, Mapping):
                names.append(table.get("name", _FIRST_PLAYER if key == "player" else None))
    return [name for name in names if isinstance(name, str)]


def _listed(document: Mapping[str, Any], key: str) -> list[Any]:
    value = document.get(key, [])
    if value == [] and key == "player":
        return [{}]
    return value if isinstance(value, list) else [value]


def _each(reader: Reader, document: Mapping[str, Any], key: str) -> Iterator[dict[str, Any]]:
    """The tables under `key`. While one is in hand, errors are placed in it."""
    tables = _listed(document, key)
    for index, table in enumerate(tables):
        with reader.at(key) if key == "player" and len(tables) == 1 else reader.at(key, index):
            yield reader.table(table)


def _tuning(reader: Reader, document: Mapping[str, Any]) -> dict[str, Value]:
    defaults = Tuning(reader.registry)
    with reader.at("tuning"):
        tuning = reader.tuning(document.get("tuning", {}), defaults)
    with reader.at("population"):
        population = reader.tuning(document.get("population", {}), defaults, "population.")
        for key in sorted(tuning.keys() & population.keys()):
            reader.fail(f"{key} is also under [tuning]; remove one", key.partition(".")[2])
    return tuning | population


def _barks(reader: Reader, document: Mapping[str, Any]) -> tuple[Line, ...]:
    """A file's lines become part of the slice, so a recording needs nothing else."""
    lines = tuple(reader.instance(Line, table) for table in _each(reader, document, "barks"))
    try:
        Catalogue(lines)
    except InputError as error:
        reader.fail(str(error), "barks")
    return lines


def _player(reader: Reader, table: dict[str, Any], taken: set[str]) -> Member:
    add = reader.call("add_player", {"name": _FIRST_PLAYER, **table})
    return Member(_claim(reader, add, taken), add)


def _actor(reader: Reader, table: dict[str, Any], taken: set[str]) -> Member:
    if reader.read(table.get("kind", "ped"), Literal["ped", "vehicle"], "kind") == "vehicle":
        return _vehicle(reader, table, taken)
    own_keys = fields_of(reader.command("add_actor"))
    reader.table(table, [*own_keys, "goal", "leave"])
    add = reader.call("add_actor", {k: v for k, v in table.items() if k in own_keys})
    name = _claim(reader, add, taken)
    if "goal" not in table:
        if reader.read(table.get("leave", False), bool, "leave"):
            reader.fail("an actor leaves on reaching a goal, so give goal = PLACE", "leave")
        return Member(name, add)
    reader.read(table["goal"], fields_of(reader.command("walk_to"))["to"][0], "goal")
    manner: dict[str, Any] = {key: table[key] for key in ("speed", "leave") if key in table}
    return Member(
        name, add, reader.call("walk_to", {"target": name, "to": table["goal"], **manner})
    )


def _vehicle(reader: Reader, table: dict[str, Any], taken: set[str]) -> Member:
    own_keys = fields_of(reader.command("add_vehicle"))
    reader.table(table, [*own_keys, "goal", "speed"])
    crew = {"occupied": True} if "goal" in table and "driver" not in table else {}
    add = reader.call("add_vehicle", crew | {k: v for k, v in table.items() if k in own_keys})
    name = _claim(reader, add, taken)
    if "goal" not in table:
        if "speed" in table:
            reader.fail("a vehicle with no goal is parked, so give goal = PLACE", "speed")
        return Member(name, add)
    reader.read(table["goal"], fields_of(reader.command("drive_to"))["to"][0], "goal")
    manner = {"speed": table["speed"]} if "speed" in table else {}
    return Member(
        name, add, reader.call("drive_to", {"target": name, "to": table["goal"], **manner})
    )


def _claim(reader: Reader, add: Call, taken: set[str]) -> str:
    name: str = add.arguments.get("name", "")
    if not name.strip():
        reader.fail('give a name, such as name = "ann"', "name")
    if name in taken:
        reader.fail(f"the name {name!r} is given twice; choose another", "name")
    taken.add(name)
    return name


def _cue(reader: Reader, table: dict[str, Any]) -> Cue:
    timing = fields_of(Trigger)
    if "do" not in table:
        commands = reader.registry.all("command").values()
        reader.table(table, ["do", *timing, *(key for cls in commands for key in fields_of(cls))])
        reader.fail("'do' is missing; name a command, such as do = \"gunshot\"")
    arguments = fields_of(reader.command(table["do"], "do"))
    reader.table(table, ["do", *timing, *arguments])
    trigger = reader.instance(Trigger, {k: v for k, v in table.items() if k in timing})
    given = {k: v for k, v in table.items() if k != "do" and k not in timing}
    return Cue(trigger, reader.call(table["do"], given))


def _expect(reader: Reader, table: dict[str, Any]) -> Expectation:
    kinds = [key for key in EXPECTATIONS if key in table]
    if len(kinds) != 1:
        reader.table(table, [key for cls in EXPECTATIONS.values() for key in fields_of(cls)])
        reader.fail(f"give exactly one of {', '.join(EXPECTATIONS)} in each [[expect]]")
    return reader.instance(EXPECTATIONS[kinds[0]], table)


def to_document(scene: Slice) -> dict[str, Any]:
    document: dict[str, Any] = plain({key: getattr(scene, key) for key in SETTINGS})
    return document | {
        "tuning": dict(scene.tuning),
        "player": [plain(player.add.arguments) for player in scene.players],
        "actor": [plain({**actor.add.arguments, **_goal(actor)}) for actor in scene.actors],
        "cue": [
            {**plain(cue.trigger), "do": cue.call.command, **plain(cue.call.arguments)}
            for cue in scene.cues
        ],
        "expect": plain(scene.expectations),
        **({"barks": plain(scene.barks)} if scene.barks else {}),
    }


def _goal(actor: Member) -> dict[str, Any]:
    if actor.walk is None:
        return {}
    given = actor.walk.arguments
    return {"goal": given["to"]} | {key: given[key] for key in ("speed", "leave") if key in given}


def plain(value: Any) -> Any:
    """What a `Reader` would turn back into `value`."""
    if isinstance(value, Pattern):
        return ({"event": value.event} if value.event else {}) | dict(value.values)
    if attrs.has(type(value)):
        fields = attrs.asdict(value, recurse=False)
        return {key: plain(inner) for key, inner in fields.items() if inner is not None}
    if isinstance(value, Mapping):
        return {key: plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, enum.Enum):
        return value.value
    return value.isoformat() if isinstance(value, datetime) else value
