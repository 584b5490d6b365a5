"""How ambient traffic shows itself: the cells' density, the keyhole, and where each is going."""

from collections.abc import Iterator

import numpy as np

from population.traffic.boundary import Boundary
from population.traffic.cells import Cells
from population.traffic.keyhole import Sight
from population.traffic.manager import Traffic
from population.traffic.places import place_on
from population.traffic.settings import TrafficSettings
from vw_runtime import Chart, Inspector, Overlay, Shape, World
from vw_runtime.city.model import City
from vw_runtime.core.display import Mark
from vw_runtime.motion.driving.fleet import Fleet

_CELL_M = 4.0
_MOST_SHOWN = 4000
_STYLES = ("flowing", "dense", "jammed")
_VEHICLES = {"kind": ("vehicle",)}


def _densities(world: World) -> Iterator[Shape]:
    cells, points = world.get(Cells), Sight.now(world).points
    if not len(cells.loads):
        return
    used = np.flatnonzero(cells.counts)
    if points and len(used) > _MOST_SHOWN:
        (x, y), places = points[0].centre, cells.layout.cells[used]
        reach_m = np.maximum(np.abs(places["x"] - x), np.abs(places["y"] - y))
        used = used[np.argsort(reach_m, kind="stable")[:_MOST_SHOWN]]
    places = cells.layout.cells[used]
    full = cells.counts[used] / cells.layout.links["holds"][places["road"]]
    styles = (full > world.get(TrafficSettings).queued_share).astype(int) + (full >= 1.0)
    for index, style in enumerate(_STYLES):
        if own := places[["x", "y"]][styles == index].tolist():
            yield Shape("cell", style, own, _CELL_M + index)
    for road, at_m in cells.blocked_at_m.items():
        at = place_on(world.get(City).roads, cells.layout.links["first_lane"][road], at_m)
        yield Shape("cross", "blocked", [(at.x, at.y)])
    for keyhole in world.get(Traffic).classes.keyholes(world, points):
        yield Shape("circle", "driven", [(keyhole.x, keyhole.y)], keyhole.out_of_view_outer_m)


def _trips(world: World) -> dict[str, dict[str, str]]:
    fleet, city, trips = world.get(Fleet), world.get(City), {}
    for row in np.flatnonzero(world.get(Boundary).own_ids).tolist():
        goal = fleet.cells.goal_road[row]
        if fleet.names[row] and goal >= 0:
            name = city.roads.roads["name"][goal]
            street = city.road_names[name] if name >= 0 else f"road {goal}"
            leaves = world.get(Cells).layout.links["to_portal"][goal]
            trips[fleet.names[row]] = {"going to": street + (", and out of town" if leaves else "")}
    return trips


def _ledger(world: World) -> dict[str, float]:
    if not len(world.get(Cells).loads):
        return {}
    return {"in cells": world.get(Cells).vehicles, "awake": world.get(Boundary).count_awake()}


DISPLAY = (
    Overlay(
        "traffic",
        "How full each cell of the unwatched roads is, and where vehicles pass in and out of them.",
        {
            "flowing": "green",
            "dense": "orange",
            "jammed": "red",
            "blocked": "ink",
            "driven": "grey",
            "materialised": "sky",
            "gone": "purple",
        },
        _densities,
        every_s=2.0,
        marks=(
            Mark("entity.spawned", "dot", "materialised", where=_VEHICLES),
            Mark("entity.removed", "cross", "gone", where=_VEHICLES, label="{reason}"),
        ),
    ),
    Inspector("trip", _trips, every_s=2.0),
    Chart("ambient traffic", "vehicles", _ledger),
)
