"""How people and their ground show themselves: who someone is, the navmesh, and the lanes."""

from collections.abc import Iterator

import numpy as np

from vw_runtime.city.model import City, Surface
from vw_runtime.city.roads.lines import LANE_COLOURS, lane_lines, lanes_near
from vw_runtime.core.display import Inspector, Overlay, Shape
from vw_runtime.core.world import World
from vw_runtime.entities.cameras import Cameras
from vw_runtime.entities.people import archetype_of, personality_of
from vw_runtime.motion.bodies import PED, Bodies
from vw_runtime.navigation.ground import Ground
from vw_runtime.navigation.mesh import TILE_M

_MOST_CELLS = 3000  # Around each camera.
_LANES_REACH_M = 250.0
_CAMERA_STEP_M = 100.0
_STYLES = {Surface.ROAD: "road", Surface.CROSSING: "crossing", Surface.GRASS: "grass"}


def _identity(world: World, name: str) -> dict[str, str]:
    bodies = world.get(Bodies)
    row = bodies.row_of.get(name)
    if row is None or bodies.cells.kind[row] != PED:
        return {}
    return {
        "archetype": archetype_of(world, row).name,
        "personality": personality_of(world, row).name,
        "walks at": f"{bodies.cells.walk_speed[row]:.2f} m/s",
    }


def _centres(world: World) -> list[tuple[float, float]]:
    """Roughly where the cameras are; with none, the middle of the map."""
    mesh, step_m = world.get(Ground).mesh, _CAMERA_STEP_M
    rigs = world.get(Cameras).rigs
    middle = mesh.west + mesh.columns * TILE_M / 2, mesh.south + mesh.rows * TILE_M / 2
    return [(round(r.x / step_m) * step_m, round(r.y / step_m) * step_m) for r in rigs] or [middle]


def _navmesh(world: World) -> Iterator[Shape]:
    mesh = world.get(Ground).mesh
    cells = mesh.cells[mesh.cells["piece"] >= 0]
    if not len(cells):
        return
    corners = np.column_stack([mesh.edges["x0"], mesh.edges["y0"]])
    main_piece, is_near = np.bincount(cells["piece"]).argmax(), np.zeros(len(cells), np.bool_)
    for centre in _centres(world):
        offsets = np.square(corners[cells["first_edge"]] - centre)
        is_near[np.argsort(offsets[:, 0] + offsets[:, 1], kind="stable")[:_MOST_CELLS]] = True
    columns = cells[["first_edge", "edge_count", "surface", "piece"]]
    for first, count, surface, piece in columns[is_near].tolist():
        style = _STYLES.get(surface, "walkway") if piece == main_piece else "cut off"
        yield Shape("area", style, corners[first : first + count].tolist())


def _lanes(world: World) -> Iterator[Shape]:
    graph = world.get(City).roads
    for style, points in lane_lines(graph, lanes_near(graph, _centres(world), _LANES_REACH_M)):
        yield Shape("line", style, points.tolist())


DISPLAY = (
    Overlay(
        "navmesh",
        f"Where people can walk: the {_MOST_CELLS:,} cells nearest to each camera.",
        {
            "walkway": "sky",
            "crossing": "yellow",
            "road": "grey",
            "grass": "green",
            "cut off": "red",
        },
        _navmesh,
        version=lambda world: (world.get(Ground).version, _centres(world)),
    ),
    Overlay(
        "lanes",
        f"Where vehicles can drive, within about {_LANES_REACH_M:.0f} m of each camera.",
        LANE_COLOURS,
        _lanes,
        version=_centres,
    ),
    Inspector("identity", once=_identity),
)
