"""Path searches between random nodes of a real map, with all their Python overhead."""

import statistics
from collections.abc import Callable
from pathlib import Path

import numpy as np

import vw
from bench.figures import Figure, mean_cpu_s
from vw_runtime import InputError, World
from vw_runtime.city.graph import distances
from vw_runtime.city.model import City
from vw_runtime.navigation.answers import NoPathError, Position
from vw_runtime.navigation.navigator import find_route, graph_route

PAIRS = 100
TURNS = 5
_MOST_DRAWS = 20_000

Search = Callable[[int, int], tuple[float, int]]  # Two nodes, to the walk's length and the work.


def measure(map_path: Path | None) -> list[Figure]:
    if map_path is None:
        raise InputError("it needs a real map; give an OpenStreetMap file with --map")
    with vw.Simulation(vw.load_slice("street", map=map_path)) as sim:
        world, city = sim.world, sim.world.get(City)
        return [
            _on_mesh(world, city, 20, None),
            _on_mesh(world, city, 200, None),
            _on_mesh(world, city, 1000, 1000),
            _on_graph(world, city, 500, 100),
        ]


def _on_mesh(world: World, city: City, walk_m: int, at_most_us: float | None) -> Figure:
    places = [Position(*place) for place in city.graph.nodes[["x", "y", "level"]].tolist()]

    def search(start: int, goal: int) -> tuple[float, int]:
        route = find_route(world, places[start], places[goal])
        return float(distances(route.points[:-1, :2], route.points[1:, :2]).sum()), route.work

    pairs, measured = _pairs(city, search, walk_m)
    (spent_s,) = mean_cpu_s(
        lambda: [find_route(world, places[a], places[b]) for a, b in pairs], turns=TURNS
    )
    title = f"paths, {walk_m} m on the mesh"
    return Figure(title, spent_s / PAIRS * 1e6, "us", measured, at_most=at_most_us)


def _on_graph(world: World, city: City, walk_m: int, at_most_us: float) -> Figure:
    def search(start: int, goal: int) -> tuple[float, int]:
        walk, work = graph_route(world, start, goal)
        return float(city.graph.links["length_m"][walk].sum()), work

    pairs, measured = _pairs(city, search, walk_m)
    (spent_s,) = mean_cpu_s(lambda: [graph_route(world, a, b) for a, b in pairs], turns=TURNS)
    title = f"paths, {walk_m} m on the graph"
    return Figure(title, spent_s / PAIRS * 1e6, "us", measured, at_most=at_most_us)


def _pairs(
    city: City, search: Search, walk_m: float
) -> tuple[list[tuple[int, int]], dict[str, float]]:
    """Nodes whose walk is that long or up to a fifth longer, and their mean length and work."""
    xy = np.column_stack([city.graph.nodes["x"], city.graph.nodes["y"]])
    random, pairs, found = np.random.default_rng(1), [], []
    for start in random.integers(len(xy), size=_MOST_DRAWS).tolist():
        goal = int(random.choice(np.flatnonzero(distances(xy, xy[start]) < walk_m * 1.2)))
        try:
            length_m, work = search(start, goal)
        except NoPathError:
            continue
        if walk_m <= length_m <= walk_m * 1.2:
            pairs.append((start, goal))
            found.append((length_m, work))
        if len(pairs) == PAIRS:
            length_m, mean_work = map(statistics.fmean, zip(*found, strict=True))
            return pairs, {"length_m": length_m, "work": mean_work}
    raise InputError(f"the map has too few walks of {walk_m:g} m; give a larger one with --map")
