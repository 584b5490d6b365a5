"""A city sketched in WKT, taken exactly as drawn: nothing is rounded and no gap is closed.

Buildings block walking and sight. Holes in the walkable ground block only walking.
"""

import re
from collections.abc import Sequence

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from vw_runtime.city.graph import distances
from vw_runtime.city.limits import MOST_SKETCH_POINTS
from vw_runtime.city.model import DOOR, City, PavementGraph, Surface, Table, read_only
from vw_runtime.city.shapes import make_shapes, polygon_shapes
from vw_runtime.city.sketch_graph import SQUEEZED_RADIUS_M, cover, standing_room
from vw_runtime.city.tiles.building import with_tiles
from vw_runtime.city.tiles.format import PERSON
from vw_runtime.core.errors import InputError

_FARTHEST_M = 50_000.0
_LARGEST_KM2 = 500.0
_SURROUNDINGS_M = 100.0
_DOOR_SNAP_M = 1.0
_NO_ROOM = (
    f"walkable: there is nowhere to stand; leave ground more than {2 * PERSON.radius_m} m"
    " wide outside the buildings (coordinates are metres, not degrees)"
)
_EXAMPLE = "POLYGON ((0 0, 10 0, 10 10, 0 10, 0 0))"


def sketch_city(
    walkable: str | None, buildings: Sequence[str], doors: Sequence[tuple[float, float]] = ()
) -> City:
    """Without `walkable`, the ground reaches 100 m beyond the buildings and the origin."""
    drawn = None if walkable is None else _read("walkable", walkable)
    footprints = [
        polygon
        for index, text in enumerate(buildings)
        for polygon in _polygons(_read(f"buildings[{index}]", text))
    ]
    # portable: whole numbers
    if (points := shapely.get_num_coordinates([drawn, *footprints]).sum()) > MOST_SKETCH_POINTS:
        raise InputError(
            f"the sketch has {points:,} points, and may have {MOST_SKETCH_POINTS:,}; "
            "simplify its outlines, or use a map"
        )
    outline = _surroundings(footprints) if drawn is None else drawn
    ground = outline.difference(shapely.union_all(footprints)) if footprints else outline
    room = standing_room(ground)
    if room.is_empty:
        raise InputError(_NO_ROOM)
    west, south, east, north = shapely.total_bounds([outline, *footprints]).tolist()
    if (east - west) * (north - south) > _LARGEST_KM2 * 1e6:
        raise InputError(
            f"walkable: the sketch spans {east - west:g} m by {north - south:g} m;"
            f" keep it and its buildings within {_LARGEST_KM2:g} square kilometres"
        )
    graph = cover(ground, room)
    city = City(
        origin=None,
        credit="",
        bounds=(west, south, east, north),
        start=_start(ground, room),
        sketched=True,
        graph=graph,
        buildings=polygon_shapes(footprints, Surface.BUILDING),
        areas=polygon_shapes(_polygons(ground), Surface.FOOTWAY),
        lines=make_shapes(),
        doors=_doors(doors, footprints, graph),
        places=(),
    )
    city = with_tiles(city)
    if city.tiles is None or not len(city.tiles.cells):
        raise InputError(_NO_ROOM)
    return city


def _doors(
    spots: Sequence[tuple[float, float]], footprints: list[shapely.Polygon], graph: PavementGraph
) -> Table:
    doors = np.zeros(len(spots), DOOR)
    nodes = np.column_stack([graph.nodes["x"], graph.nodes["y"]])
    for index, (x, y) in enumerate(spots):
        gaps_m = [footprint.boundary.distance(shapely.Point(x, y)) for footprint in footprints]
        if not min(gaps_m, default=np.inf) <= _DOOR_SNAP_M:
            raise InputError(
                f"doors[{index}]: no building has a wall within {_DOOR_SNAP_M:g} m of"
                f" ({x:g}, {y:g}); put the door on the outline of one of `buildings`"
            )
        building = int(np.argmin(gaps_m))
        at = shapely.shortest_line(footprints[building].boundary, shapely.Point(x, y)).coords[0]
        doors[index] = (*at, 0, building, np.argmin(distances(nodes, np.array(at))))
    return read_only(doors)


def _read(key: str, text: str) -> BaseGeometry:
    if not re.match(r"\s*(MULTI)?POLYGON\b", text, re.IGNORECASE):
        raise InputError(
            f"{key}: expected a WKT POLYGON or MULTIPOLYGON, not {text[:30]!r}; write {_EXAMPLE}"
        )
    try:
        with np.errstate(all="ignore"):
            geometry = shapely.from_wkt(text)
    except (shapely.errors.GEOSException, UnicodeError) as error:
        cause = str(error).split("Exception: ")[-1].strip()
        raise InputError(
            f"{key}: not valid WKT ({cause}); end each ring on its first point, as in {_EXAMPLE}"
        ) from None
    problem = _problem_with(geometry)
    if problem:
        raise InputError(f"{key}: {problem}")
    return geometry


def _problem_with(geometry: BaseGeometry) -> str | None:
    if geometry.is_empty:
        return f"the polygon is empty; give it corners, as in {_EXAMPLE}"
    if geometry.has_z or geometry.has_m:
        return "the points have Z or M coordinates; give only x and y"
    points = shapely.get_coordinates(geometry)
    if not np.isfinite(points).all():
        return "a coordinate is not finite; replace NaN and infinity with metres"
    if np.abs(points).max() > _FARTHEST_M:
        return (
            f"a coordinate is {np.abs(points).max():g} m from the origin;"
            f" keep the sketch within {_FARTHEST_M:g} m of (0, 0)"
        )
    if not geometry.is_valid:
        return (
            f"not a valid polygon ({shapely.is_valid_reason(geometry)}); list the corners in order"
            " round each ring, keep holes inside it, and keep separate parts apart"
        )
    return None


def _polygons(geometry: BaseGeometry) -> list[shapely.Polygon]:
    return [part for part in shapely.get_parts(geometry) if not part.is_empty]


def _surroundings(footprints: list[shapely.Polygon]) -> shapely.Polygon:
    west, south, east, north = shapely.GeometryCollection([shapely.Point(0, 0), *footprints]).bounds
    margin_m = _SURROUNDINGS_M
    return shapely.box(west - margin_m, south - margin_m, east + margin_m, north + margin_m)


def _start(ground: BaseGeometry, room: BaseGeometry) -> tuple[float, float]:
    origin = shapely.Point(0, 0)
    if ground.contains(origin) and ground.boundary.distance(origin) >= SQUEEZED_RADIUS_M:
        return 0.0, 0.0
    # The spare centimetre keeps the rounded point standable; the tightest scenes lack it.
    ample = ground.buffer(-SQUEEZED_RADIUS_M - 0.01)
    x, y = shapely.shortest_line(room if ample.is_empty else ample, origin).coords[0]
    return round(x, 3), round(y, 3)
