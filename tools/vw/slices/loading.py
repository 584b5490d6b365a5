"""Finding a slice, reading it, and applying what the caller overrides."""

import os
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import attrs

from ai.barks.catalogue import read_lines
from vw.frame import standard_registry
from vw.slices.document import SETTINGS, check_duration, from_document, plain
from vw.slices.model import TOWN, CityPlan, Slice
from vw.slices.names import Names
from vw.slices.source import Source
from vw.slices.values import Reader
from vw_runtime import InputError, Registry
from vw_runtime.core.errors import unknown_name
from vw_runtime.core.tuning import Tuning
from vw_runtime.core.world import with_core

_BUNDLED = Path(__file__).parent.parent / "bundled"


def load_slice(
    name_or_path: str | os.PathLike[str],
    *,
    map: str | os.PathLike[str] | None = None,
    seed: int | None = None,
    duration: float | None = None,
    tuning: Mapping[str, object] | None = None,
    registry: Registry | None = None,
) -> Slice:
    """Read a TOML file, or a bundled slice by name. The keywords override what it says.

    `registry` holds your own types; the built-in ones are always there.
    """
    path = _find(os.fspath(name_or_path))
    source = Source.read(path)
    document = source.parse()
    complete = complete_registry(registry)
    reader = Reader(complete, Names(()))
    changes: dict[str, Any] = {}
    with Source("override").explaining():
        for key, value in (("seed", seed), ("duration", duration)):
            if value is not None:
                changes[key] = reader.read(value, SETTINGS[key], key)
        with reader.at("duration"):
            check_duration(changes.get("duration", 0))
        with reader.at("tuning"):
            overrides = reader.tuning(tuning or {}, Tuning(complete))
    if map is not None and isinstance(document.get("city", {}), dict):
        document["city"] = _on_map(
            document.get("city", {}), _input_file("map", os.fspath(map), Path())
        )
    if isinstance(document.get("barks"), str):
        with source.explaining(), reader.at("barks"):
            document["barks"] = plain(read_lines(_as_typed(document["barks"], path.parent)))
    scene = from_document(document | changes, source, complete)
    with source.explaining(), reader.at("city", "map"):
        city: CityPlan = attrs.evolve(
            scene.city, map=_input_file("map", scene.city.map, path.parent)
        )
    if city.gtfs is not None:
        with source.explaining(), reader.at("city", "gtfs"):
            city = attrs.evolve(city, gtfs=_input_file("feed", city.gtfs, path.parent))
    return attrs.evolve(scene, city=city, tuning={**scene.tuning, **overrides})


def complete_registry(*own: Registry | None) -> Registry:
    """The built-in types, then those in each of `own`."""
    complete = with_core(standard_registry())
    for registry in filter(None, own):
        for category in registry.categories():
            complete.add(*registry.all(category).values())
    return complete


def _find(name: str) -> Path:
    path = _as_typed(name, Path())
    bundled = {file.stem: file for file in _BUNDLED.glob("*.toml")}
    if name in bundled and not path.is_file():
        return bundled[name]
    if path.is_dir():
        raise InputError(f"{name or '.'}: this is a folder; give a slice's TOML file")
    if path.exists():
        return path
    nearby = [str(file) for file in path.parent.glob("*.toml")]
    problem = unknown_name("slice", name, [*bundled, *nearby])
    raise InputError(f"{name}: no such file or bundled slice: {problem}")


def _on_map(city: dict[str, Any], map_name: str) -> dict[str, Any]:
    replaced = ["walkable", "buildings", "doors", "venues"]
    if map_name == TOWN:
        replaced.append("centre")
    if (map_name == TOWN) != (city.get("gtfs") == TOWN):
        replaced.append("gtfs")
    return {k: v for k, v in city.items() if k not in replaced} | {"map": map_name}


def _input_file(kind: str, name: str, folder: Path) -> str:
    if name == TOWN:
        return name
    path = _as_typed(name, folder)
    if not path.exists():
        nearby = [file.name for file in path.parent.glob("*") if file.is_file()]
        problem = unknown_name(kind, path.name, [TOWN, *get_close_matches(path.name, nearby)])
        raise InputError(f"there is no {kind} file {path}: {problem}")
    return str(path.absolute())


def _as_typed(name: str, folder: Path) -> Path:
    """Backslashes separate folders on any system, unless a file really has one in its name."""
    literal = folder / name
    if literal.exists():
        return literal
    return folder / os.path.expanduser(name.replace("\\", "/"))  # noqa: PTH111 (Path's raises.)
