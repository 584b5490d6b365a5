"""Gates: where a crowd comes into the street and leaves it, and how fast it can."""

import math

import attrs
import numpy as np

from population.crowds.settings import CrowdSettings
from vw_runtime import RefusalError, Where, World
from vw_runtime.city.model import City, Surface
from vw_runtime.core.jit import Floats, Table
from vw_runtime.core.maths import length
from vw_runtime.entities.places import locate, place_named
from vw_runtime.navigation.answers import Position
from vw_runtime.navigation.flow_lattice import POINT
from vw_runtime.navigation.ground import Ground
from vw_runtime.navigation.mesh_queries import snap

_SNAP_M = 3.0
_STEP_OUT_M = 0.5
_WAY_ENDS_WITHIN_M = 1.5
_OPEN_SPACING_M = 1.5


@attrs.define(eq=False)
class Gateway:
    """A door, or a patch of open ground such as a platform."""

    place: str  # As the command gave it.
    door: int | None
    level: int
    per_second: float  # The most people that can pass.
    spots: Floats  # Rows of x and y, across its width.
    allowance: float = 0.0  # How many may pass now.

    def open_for(self, seconds: float) -> None:
        """Unused time is not saved up, beyond one person's worth."""
        self.allowance = min(self.allowance, 1.0) + self.per_second * seconds

    def posts(self, world: World) -> Table:
        """Its spots as `POINT`s of the ground as it is now, less any that are built over."""
        mesh = world.get(Ground).mesh
        snapped = (snap(mesh, x, y, self.level, _SNAP_M) for x, y in self.spots.tolist())
        found = [(x, y, self.level, 0.0, cell, cell) for cell, x, y in snapped if cell >= 0]
        return np.array(found, POINT)


def gates_at(world: World, where: Where) -> list[Gateway]:
    """Every door of a named building, or else the ground at the place."""
    at, city, settings = locate(world, where), world.get(City), world.get(CrowdSettings)
    name = where if isinstance(where, str) else f"[{at.x:g}, {at.y:g}]"
    place = place_named(world, where) if isinstance(where, str) else None
    if place is not None and place.door >= 0:
        gates = doors_of(world, int(city.doors["building"][place.door]), name)
    else:
        is_station = place is not None and place.kind == "station"
        width_m = settings.platform_width_m if is_station else settings.open_width_m
        gates = [
            Gateway(name, None, at.level, width_m * settings.door_flow, _patch(world, at, width_m))
        ]
    if usable := [gate for gate in gates if len(gate.posts(world))]:
        return usable
    raise RefusalError("not_walkable", f"nobody can stand at {name}")


def doors_of(world: World, building: int, name: str) -> list[Gateway]:
    city, settings = world.get(City), world.get(CrowdSettings)
    doors = np.flatnonzero(city.doors["building"] == building).tolist()
    return [_door(city, name, door, settings) for door in doors]


def hold_back(gates: list[Gateway], per_second: float) -> None:
    """Slow the gates alike, until no more than so many pass through them all."""
    share = min(per_second / math.fsum(gate.per_second for gate in gates), 1.0)
    for gate in gates:
        gate.per_second *= share


def _door(city: City, name: str, index: int, settings: CrowdSettings) -> Gateway:
    door = city.doors[index]
    x, y, step = float(door["x"]), float(door["y"]), city.graph.nodes[door["node"]]
    width_m = max(_widest_way_to(city, x, y), settings.door_width_m)
    along = _wall_direction(city, int(door["building"]), x, y)
    out = np.array([along[1], -along[0]])
    if out[0] * (step["x"] - x) + out[1] * (step["y"] - y) < 0.0:
        out = -out
    offsets_m = np.arange(max(int(width_m), 1)) - (max(int(width_m), 1) - 1) / 2.0
    spots = np.array([x, y]) + out * _STEP_OUT_M + offsets_m[:, None] * along
    return Gateway(name, index, int(door["level"]), width_m * settings.door_flow, spots)


def _widest_way_to(city: City, x: float, y: float) -> float:
    """Maps seldom give a door's width, so it takes that of the footway that ends at it."""
    xs, ys, widths_m = city.derived(_footway_ends)
    near = (np.abs(xs - x) <= _WAY_ENDS_WITHIN_M) & (np.abs(ys - y) <= _WAY_ENDS_WITHIN_M)
    return float(widths_m[near].max(initial=0.0))


def _footway_ends(city: City) -> tuple[Floats, Floats, Floats]:
    """The x, the y and the width of each."""
    lines = city.lines
    footways = lines.rows[lines.rows["surface"] == Surface.FOOTWAY]
    ring = footways["first_ring"]
    ends = lines.points[np.concatenate([lines.ring_starts[ring], lines.ring_starts[ring + 1] - 1])]
    return ends[:, 0].copy(), ends[:, 1].copy(), np.tile(footways["width_m"], 2)


def _wall_direction(city: City, building: int, x: float, y: float) -> Floats:
    rings = city.buildings.rings(building)
    starts = np.concatenate([ring[:-1] for ring in rings])
    along = np.concatenate([ring[1:] for ring in rings]) - starts
    squared, to = np.maximum(_dot(along, along), 1e-12), (x, y) - starts
    miss = to - along * np.clip(_dot(to, along) / squared, 0.0, 1.0)[:, None]
    wall = np.argmin(_dot(miss, miss))
    direction: Floats = along[wall] / np.sqrt(squared[wall])
    return direction


def _patch(world: World, at: Position, width_m: float) -> Floats:
    """Spots of one surface in a disc, spreading from its centre so that no wall is crossed."""
    mesh = world.get(Ground).mesh
    home, x, y = snap(mesh, at.x, at.y, at.level, _SNAP_M)
    if home < 0:
        return np.empty((0, 2))

    def is_open(east: float, north: float) -> bool:
        cell = snap(mesh, x + east, y + north, at.level, 1e-6)[0]
        return bool(cell >= 0 and mesh.cells[cell]["surface"] == mesh.cells[home]["surface"])

    spots = [(0.0, 0.0)]
    for east, north in spots:
        for step_x, step_y in ((1, 0), (0, 1), (-1, 0), (0, -1)):
            spot = east + step_x * _OPEN_SPACING_M, north + step_y * _OPEN_SPACING_M
            if spot in spots or length(*spot) > width_m / 2.0:
                continue
            strides = (_OPEN_SPACING_M * quarter / 4.0 for quarter in range(1, 5))
            if all(is_open(east + step_x * m, north + step_y * m) for m in strides):
                spots.append(spot)
    return np.add(spots, (x, y))


def _dot(one: Floats, other: Floats) -> Floats:
    products: Floats = one[:, 0] * other[:, 0] + one[:, 1] * other[:, 1]
    return products
