import numpy as np
import pytest

from population.traffic.cells import Cells
from tests import roads
from tests.scenes import simulate
from vw_runtime.motion.driving.fleet import Fleet

FAR_AWAY = [0, 5000]


def _grid():
    """Nine junctions of two-way streets, with no way out."""
    plan = roads.RoadMap()
    for line in (-90, 0, 90):
        plan.way(*((line, y) for y in (-90, 0, 90)), highway="residential")
        plan.way(*((x, line) for x in (-90, 0, 90)), highway="residential")
    return plan


def _straight(half_m, **tags):
    plan = roads.RoadMap()
    plan.way(*((x, 0) for x in range(-half_m, half_m + 1, 100)), **tags)
    return plan


def _merge():
    """Three one-way streets feed one that is too slow for any of them."""
    plan = roads.RoadMap()
    plan.way((0, 0), (300, 0), oneway="yes", lanes=1, maxspeed=5)
    for start in ((-300, 0), (-200, 200), (-200, -200)):
        plan.way(start, (0, 0), oneway="yes", lanes=1)
    return plan


PLANS = {
    "merge": _merge,
    "street": lambda: _straight(800, maxspeed=50),
    "highway": lambda: _straight(1200, lanes=4, maxspeed=110),
    "signals": lambda: roads.crossroads(signals=True, arm_m=400),
    "grid": _grid,
    "zebra": lambda: roads.straight(crossing="marked"),
}


@pytest.fixture(scope="session")
def on_roads(tmp_path_factory):
    """A scene with ambient traffic and no pedestrians."""
    folder = tmp_path_factory.mktemp("roads")

    def start(name, at=(0, 8), tuning=None, **tables):
        city = {"map": "town"}
        if name != "town":
            path, (lat, lon) = folder / f"{name}.osm", roads.CENTRE
            path.exists() or PLANS[name]().write(path)
            city = {"map": str(path), "centre": {"lat": lat, "lon": lon}}
        tables.setdefault("player", {"at": list(at), "facing": 0})
        tuning = {"population.hardware_throttle": 0.0, **(tuning or {})}
        sim = simulate(city=city, tuning=tuning, **tables)
        sim.step()
        return sim

    return start


def let_cells_run(sim, seconds, demand):
    """The cell model alone, without the frames between its steps."""
    for _ in range(seconds // 2):
        sim.world.clock.frame += 2 * sim.world.clock.hz
        sim.world.get(Cells).advance(sim.world, demand)


def vehicles(sim):
    poses = sim.poses()
    return poses[poses["kind"] == "vehicle"]


def is_conserved(sim):
    """Counts the awake from the fleet's names, which the ledger never reads."""
    cells = sim.world.get(Cells)
    awake = sum(name.startswith("car-") for name in sim.world.get(Fleet).row_of)
    by_road = np.bincount(cells.layout.cells["road"], cells.counts)
    assert cells.counts.min() >= 0
    assert (by_road == cells.loads["vehicles"]).all()
    return cells.entered - cells.left == cells.vehicles + awake
