"""The baked city: read-only, shared by forks, and usable without loading shapely.

Coordinates are metres from the origin, on a 1/64 m grid unless the city was sketched. Level 0 is
the ground; bridges are above it and tunnels below. Every array is read-only.
"""

import enum
import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast

import attrs
import numpy as np
import numpy.typing as npt

from vw_runtime.city.roads.model import LaneGraph, no_roads

if TYPE_CHECKING:
    import shapely

T = TypeVar("T")
Table = npt.NDArray[Any]
Floats = npt.NDArray[np.float64]
Ints = npt.NDArray[np.int64]
Flags = npt.NDArray[np.bool_]

GRID_M = 1 / 64


def on_grid(metres: npt.ArrayLike) -> Floats:
    """The nearest multiples of `GRID_M`, never negative zero."""
    return np.asarray(np.rint(np.asarray(metres, np.float64) / GRID_M) * GRID_M + 0.0)


def read_only(array: Table) -> Table:
    array.flags.writeable = False
    return array


class Surface(enum.IntEnum):
    """What a stretch of ground is. The numbers are stored in bakes."""

    ROAD = 0
    CROSSING = 1
    PAVEMENT = 2
    FOOTWAY = 3  # Squares and pedestrian streets too.
    GRASS = 4
    STEPS = 5
    PLATFORM = 6
    QUAY_EDGE = 7
    INTERIOR = 8
    WATER = 9
    RAIL = 10
    BARRIER = 11
    BUILDING = 12


NODE = np.dtype(
    [
        ("x", "f8"),
        ("y", "f8"),
        ("level", "i8"),
        ("room_m", "f8"),  # How far from here one may stray, and stay on every link that leaves.
        ("first_link", "i8"),
        ("link_count", "i8"),
        ("component", "i8"),  # Connected pieces, numbered by length: 0 is the longest.
    ]
)
LINK = np.dtype(
    [
        ("start", "i8"),
        ("end", "i8"),
        ("back", "i8"),  # The same stretch, walked the other way.
        ("length_m", "f8"),
        ("surface", "i8"),
        ("level", "i8"),
    ]
)
DOOR = np.dtype(
    [
        ("x", "f8"),  # On the building's outline.
        ("y", "f8"),
        ("level", "i8"),
        ("building", "i8"),
        ("node", "i8"),  # The doorstep: a graph node just outside.
    ]
)
FURNITURE_KINDS = ("bench", "bin", "lamp", "railing")  # Bakes store their positions in this.
FURNITURE = np.dtype([("x", "f8"), ("y", "f8"), ("kind", "i8")])
SHAPE = np.dtype(
    [
        ("surface", "i8"),
        ("level", "i8"),
        ("width_m", "f8"),  # 0 for polygons.
        ("first_ring", "i8"),
        ("ring_count", "i8"),
    ]
)
TILE = np.dtype([("row", "i8"), ("column", "i8"), ("cell_count", "i8"), ("corner_count", "i8")])
TILE_CELL = np.dtype([("corner_count", "i2"), ("level", "i1"), ("surface", "i1"), ("door", "i4")])
CORNER = np.dtype(
    [
        ("x", "i2"),  # In 1/1024 m from the tile's south-west corner.
        ("y", "i2"),
        ("across", "i4"),  # The tile's cell beyond the edge that starts here, or -1.
    ]
)


@attrs.frozen(eq=False)
class Tiles:
    """Navmesh tiles by row and column, then their convex cells, then those cells' corners."""

    rows: Table  # TILE
    cells: Table  # TILE_CELL
    corners: Table  # CORNER, anticlockwise.


@attrs.frozen(eq=False)
class PavementGraph:
    """Where people walk. A link is one straight, directed stretch; links are sorted by start."""

    nodes: Table
    links: Table


@attrs.frozen(eq=False)
class Shapes:
    """Polygons (an outer ring, then its holes, each closed) or lines (one open ring each)."""

    rows: Table  # SHAPE
    ring_starts: npt.NDArray[np.int64]  # Into `points`, with a last entry for the end.
    points: npt.NDArray[np.float64]  # (n, 2)
    tags: tuple[dict[str, str], ...]  # For each row, the map's tags that the product uses.

    def __len__(self) -> int:
        return len(self.rows)

    def rings(self, index: int) -> list[npt.NDArray[np.float64]]:
        first = int(self.rows["first_ring"][index])
        rings = range(first, first + int(self.rows["ring_count"][index]))
        return [self.points[self.ring_starts[r] : self.ring_starts[r + 1]] for r in rings]

    def polygons(self) -> list["shapely.Polygon"]:
        import shapely

        every = (self.rings(index) for index in range(len(self)))
        return [shapely.Polygon(rings[0], rings[1:]) for rings in every]


@attrs.frozen
class Place:
    """Somewhere that people go or name: a shop, a station, a park, a bench, a street."""

    name: str  # May be empty.
    kind: str
    x: float  # Where someone can stand to visit it.
    y: float
    level: int
    node: int  # The graph node that serves it.
    door: int  # -1 in the open.
    # When it opens and closes, in minutes from Monday 00:00. None if the map does not say.
    hours: tuple[tuple[int, int], ...] | None = None


@attrs.frozen
class Island:
    """A piece of the graph that cannot be walked to from the main one."""

    length_m: float
    x: float  # One of its nodes.
    y: float


@attrs.frozen
class BakeReport:
    """What a bake made of its map."""

    found: dict[str, int] = attrs.Factory(dict)  # Counts, by what was counted.
    skipped: dict[str, int] = attrs.Factory(dict)  # Counts, by what was left out and why.
    graph_length_m: float = 0.0
    connected_share: float = 1.0  # Of that length, the share in component 0.
    unreachable: dict[str, int] = attrs.Factory(dict)  # Islands, and their doors and places.
    longest_islands: tuple[Island, ...] = ()
    walkable_m2: float = 0.0  # Of a person's navmesh.
    walkable_connected_share: float = 1.0  # Of that area, the share in the largest piece.
    road_length_m: float = 0.0  # Each direction counts.
    road_connected_share: float = 1.0  # Of that length, the share that is `main`.


@attrs.frozen(eq=False, slots=False)
class City:
    origin: tuple[float, float] | None  # Latitude and longitude of (0, 0), if on Earth.
    credit: str  # To be shown on every picture of it; empty if none is owed.
    bounds: tuple[float, float, float, float]  # West, south, east, north.
    start: tuple[float, float]  # Where a player starts unless the slice says otherwise.
    sketched: bool  # Then `areas` holds the only ground there is.
    graph: PavementGraph
    buildings: Shapes  # Exactly what blocks sight.
    areas: Shapes  # Water, grass, squares, platforms.
    lines: Shapes  # Roads, pavements, footways, crossings, steps, rails, barriers, streams.
    doors: Table
    places: tuple[Place, ...]
    report: BakeReport = attrs.Factory(BakeReport)
    tiles: Tiles | None = None  # A person's navmesh. If absent, it is built on first need.
    furniture: Table = attrs.Factory(lambda: read_only(np.zeros(0, FURNITURE)))
    roads: LaneGraph = attrs.Factory(no_roads)
    road_names: tuple[str, ...] = ()
    drive_on: str = "right"

    def footprints(self) -> list["shapely.Polygon"]:
        """Shapely polygons of what blocks sight."""
        return self.buildings.polygons()

    def derived(self, build: Callable[["City"], T]) -> T:
        """`build(self)`, computed once for all the worlds that share this city."""
        if build not in self._derived:
            self._derived[build] = build(self)
        return cast(T, self._derived[build])

    def remember(self, build: Callable[["City"], T], result: T) -> None:
        """Spares `derived` the work, where the result is already known."""
        self._derived[build] = result

    @functools.cached_property
    def _derived(self) -> dict[object, object]:
        return {}
