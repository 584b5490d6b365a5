"""A simulation's snapshot as bytes: its slice, city, timetable, world and latest story."""

import contextlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import attrs

from vw import assembly
from vw.migrations import migrate
from vw.plugins import plugins_of, require_plugins
from vw.slices.document import from_document, to_document
from vw.slices.loading import complete_registry
from vw.slices.model import Slice
from vw.slices.source import Source
from vw.story import from_row, to_row
from vw.version import SIMULATION_VERSION
from vw_runtime import InputError, Record, Registry, World
from vw_runtime.city.model import City
from vw_runtime.city.storage import city_from_bytes, city_to_bytes
from vw_runtime.city.transit.timetable import timetable_from_bytes
from vw_runtime.core.errors import MISSHAPEN
from vw_runtime.core.packing import pack, unpack

SNAPSHOT_KIND = "snapshot"
SNAPSHOT_VERSION = 1


@attrs.frozen
class Restored:
    scene: Slice
    world: World
    carried: Mapping[str, Any]
    story: list[Record]
    origin: bytes  # The world's own snapshot, as this code would have stored it.


def write_snapshot(
    scene: Slice, world: World, carried: Mapping[str, Any], story: Iterable[Record]
) -> bytes:
    """`carried` is what a simulation keeps outside its world."""
    tree = {
        "simulation": SIMULATION_VERSION,
        "name": scene.source.name,
        "slice": to_document(scene),
        "plugins": plugins_of(world.registry),
        "story": [to_row(record) for record in story],
        **carried,
    }
    buffers = [city_to_bytes(world.get(City)), world.snapshot(), scene.timetable.to_bytes()]
    return pack(SNAPSHOT_KIND, SNAPSHOT_VERSION, tree, buffers)


@contextlib.contextmanager
def refusing_misfits() -> Iterator[None]:
    """For a snapshot whose checksum holds, and whose contents this code cannot follow."""
    try:
        yield
    except InputError:
        raise
    except MISSHAPEN as error:
        raise InputError(f"restore: its contents do not fit this code ({error!r})") from error


def read_snapshot(data: bytes, registry: Registry | None) -> Restored:
    if not isinstance(data, bytes | bytearray | memoryview):
        raise InputError(f"restore takes a snapshot's bytes, not a {type(data).__name__}")
    tree, (city_bytes, world_bytes, timetable) = unpack(
        bytes(data), SNAPSHOT_KIND, SNAPSHOT_VERSION, "restore"
    )
    registry = complete_registry(registry)
    require_plugins(tree.get("plugins", ()), registry, "restore: this snapshot")
    migrated = migrate(tree, bytes(world_bytes), registry)
    city = city_from_bytes(bytes(city_bytes), "restore")
    scene = from_document(tree["slice"], Source(tree["name"]), registry, city)
    scene = attrs.evolve(scene, timetable=timetable_from_bytes(bytes(timetable), "restore"))
    world = assembly.restore_world(migrated, scene, city)
    story = [from_row(row, world.clock.hz) for row in tree["story"]]
    return Restored(scene, world, tree, story, migrated)
