"""Where keepers stand, and where they can come and go unseen."""

import numpy as np

from population.keepers.duties import KeeperSettings
from population.manager import Population
from population.spawn_places import PLACE, SpawnVerdict, judge_places
from vw_runtime import World
from vw_runtime.city.model import City
from vw_runtime.core.jit import Table
from vw_runtime.core.maths import length
from vw_runtime.motion.bodies import Bodies
from vw_runtime.navigation.answers import Position
from vw_runtime.navigation.ground import Ground
from vw_runtime.navigation.mesh_queries import snap
from vw_runtime.navigation.spots import spot_grid

_THRESHOLD_M, _SPACE_M, _SNAP_M = 0.4, 1.0, 1.0
_SPOTS_TRIED = 16


def by_door(
    world: World, place: int, out_m: float = _THRESHOLD_M, aside_m: float = 0.0
) -> Position:
    site = world.get(City).places[place]
    x, y, *_ = world.get(City).doors[site.door].item()
    gap_m = length(site.x - x, site.y - y) or 1.0
    east, north = (site.x - x) / gap_m, (site.y - y) / gap_m
    return Position(
        x + east * out_m - north * aside_m, y + north * out_m + east * aside_m, site.level
    )


def standing_place(world: World, place: int) -> Position:
    """Beside the door, so as not to block it."""
    share = world.draws.between(-0.5, 0.5, "keeper's side", index=place)
    aside_m = world.get(KeeperSettings).stand_aside_m * (share + (0.5 if share > 0.0 else -0.5))
    at, site = by_door(world, place, 1.0, aside_m), world.get(City).places[place]
    cell, x, y = snap(world.get(Ground).mesh, at.x, at.y, at.level, _SNAP_M)
    return (
        Position(float(x), float(y), at.level) if cell >= 0 else Position(site.x, site.y, at.level)
    )


def way_in(world: World, place: int) -> Position | None:
    """Somewhere on the pavement, a short walk from the door, that no camera would notice."""
    city, far_m = world.get(City), world.get(KeeperSettings).comes_from_m
    site, grid, graph = city.places[place], city.derived(spot_grid), city.graph
    rows = [int((site.y + reach_m - grid.south) // grid.cell_m) for reach_m in (-far_m, far_m)]
    first, last = np.clip([rows[0], rows[1] + 1], 0, grid.rows) * grid.columns
    spots = grid.spots[grid.first_spot[first] : grid.first_spot[last]]
    east, north = spots["x"] - site.x, spots["y"] - site.y
    squares = east * east + north * north
    spots = spots[(squares <= far_m * far_m) & (squares >= far_m * far_m / 4)]
    pieces = graph.nodes["component"]
    is_joined = pieces[graph.links["start"][spots["link"]]] == pieces[site.node]
    spots = spots[is_joined & (spots["resting"] != 0) & (spots["level"] == site.level)]
    if not len(spots):
        return None
    picks = range(world.frame * _SPOTS_TRIED, (world.frame + 1) * _SPOTS_TRIED)
    tried = spots[[world.draws.below(len(spots), "keeper's way", str(place), n) for n in picks]]
    places = np.array([(x, y, level, 0, 0.0) for x, y, _, level, _ in tried.tolist()], PLACE)
    for (x, y, level, *_), verdict in zip(
        places.tolist(), _judge(world, places, _SPACE_M), strict=False
    ):
        if verdict == SpawnVerdict.ALLOWED:
            return Position(x, y, level)
    return None


def is_unseen(world: World, at: Position) -> bool:
    return (
        _judge(world, np.array([(at.x, at.y, at.level, 0, 0.0)], PLACE), 0.0)[0]
        == SpawnVerdict.ALLOWED
    )


def _judge(world: World, places: Table, space_m: float) -> list[int]:
    """No keyhole is their own, so every camera's view is judged, at any distance."""
    keyholes, sight = world.get(Population).keyholes, world.get(Ground).sight
    verdicts: list[int] = judge_places(
        places, keyholes, -1, sight, world.get(Bodies).rows, space_m, 1
    ).tolist()
    return verdicts
