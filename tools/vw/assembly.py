"""From a slice to a world at frame 0: load the city, bind the slice to it, and add the cast."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs

from ai.barks.catalogue import Catalogue, OwnLines
from vw.sketched_venues import with_venues
from vw.slices.document import from_document, to_document
from vw.slices.limits import MOST_DAYS
from vw.slices.model import TOWN, Call, Member, Slice
from vw.slices.positions import KeyPath
from vw.slices.source import FieldError
from vw_runtime import InputError, RefusalError, Registry, World
from vw_runtime.city.loading import load_map, load_sketch, load_town
from vw_runtime.city.model import City
from vw_runtime.city.transit.feed import DAY_S, seconds_of_day
from vw_runtime.city.transit.loading import load_feed, load_town_lines
from vw_runtime.city.transit.tables import files_of
from vw_runtime.city.transit.timetable import Timetable
from vw_runtime.core.clock import Calendar
from vw_runtime.core.progress import Progress

_OVERRUN_S = 6 * 3600  # A simulation may be run on past its slice's end.


def load_city(scene: Slice, progress: Progress) -> City:
    plan = scene.city
    options: dict[str, Any] = {"radius_m": plan.radius_m, "drive_on": plan.drive_on}
    if plan.map != TOWN:
        centre = (plan.centre.lat, plan.centre.lon) if plan.centre else None
        return load_map(Path(plan.map), centre=centre, progress=progress, **options)
    with scene.source.explaining():
        try:
            if not plan.is_sketch:
                return load_town(plan.seed, progress=progress, **options)
            doors = (*plan.doors, *(venue.door for venue in plan.venues))
            return with_venues(load_sketch(plan.walkable, plan.buildings, doors), plan.venues)
        except InputError as error:
            key, colon, problem = str(error).partition(": ")
            if colon and key.startswith(("walkable", "buildings", "doors")):
                name, _, index = key.rstrip("]").partition("[")
                if name == "doors" and (venue := int(index) - len(plan.doors)) >= 0:
                    raise FieldError(("city", "venues", venue, "door"), problem) from None
                raise FieldError(("city", name, *map(int, index.split())), problem) from None
            raise FieldError(("city",), str(error)) from None


def bind(scene: Slice, city: City, registry: Registry, feed: Timetable | None = None) -> Slice:
    """The same slice with its places checked against `city`, and in metres, and its timetable.

    `feed` is the slice's GTFS feed, if that has been read already.
    """
    bound = from_document(to_document(scene), scene.source, registry, city)
    return attrs.evolve(bound, timetable=_load_timetable(bound, city, feed))


def _load_timetable(scene: Slice, city: City, read: Timetable | None) -> Timetable:
    """Unless a slice asks for them, the town's own lines are part of its ambient life."""
    feed = scene.city.gtfs
    end_s = seconds_of_day(scene.start) + scene.duration + _OVERRUN_S
    days = min(int(end_s // DAY_S) + 1, MOST_DAYS + 1)
    if feed not in (None, TOWN):
        return load_feed(Path(feed), city, scene.start.date(), days) if read is None else read
    is_town = city.origin is None and not city.sketched
    if is_town and (feed or scene.tuning.get("population.ambient", True)):
        return load_town_lines(city, days)
    return Timetable()


def input_files(scene: Slice) -> list[Path]:
    map_file = None if scene.city.map == TOWN else Path(scene.city.map)
    feed = [] if scene.city.gtfs in (None, TOWN) else files_of(Path(scene.city.gtfs))
    return [path for path in (scene.source.path, map_file, *feed) if path]


def _shared(scene: Slice, city: City) -> list[object]:
    lines = OwnLines(Catalogue(scene.barks) if scene.barks else None)
    return [city, Calendar(scene.start), scene.timetable, lines]


def empty_world(scene: Slice, city: City) -> World:
    shared = _shared(scene, city)
    return World(scene.seed, registry=scene.registry, tuning=scene.tuning, shared=shared)


def restore_world(data: bytes, scene: Slice, city: City) -> World:
    shared = _shared(scene, city)
    return World.restore(data, registry=scene.registry, shared=shared, source=scene.source.name)


def add_cast(scene: Slice, world: World) -> None:
    """Add players, then actors, each in the order written; then start their walks."""
    placed = [(("player", index), member) for index, member in enumerate(scene.players)]
    placed += [(("actor", index), member) for index, member in enumerate(scene.actors)]
    placed.sort(key=lambda each: "driver" in each[1].add.arguments)  # After their drivers.
    waiting = {member.name: member for _, member in placed}
    with scene.source.explaining():
        for path, member in placed:
            _apply(_placed(member, waiting, path), world, path)
            del waiting[member.name]
        for path, member in placed:
            if member.walk:
                _apply(member.walk, world, (*path, "goal"))


def _placed(member: Member, waiting: Mapping[str, Member], path: KeyPath) -> Call:
    """Someone placed at a later member takes that member's place, so the order can stay."""
    chain, at = [member.name], member.add.arguments.get("at")
    while isinstance(at, str) and at in waiting:
        if at in chain:
            circle = " at ".join([*chain, at])
            raise FieldError((*path, "at"), f"these places go in a circle ({circle}); give [x, y]")
        chain.append(at)
        at = waiting[at].add.arguments.get("at")
    if len(chain) == 1:
        return member.add
    return attrs.evolve(member.add, arguments={**member.add.arguments, "at": at})


def _apply(call: Call, world: World, path: KeyPath) -> None:
    try:
        call.build(world.registry).apply(world, None)
    except RefusalError as refusal:
        raise FieldError(path, refusal.detail) from None
