import pytest

from tests import roads
from tests.scenes import simulate
from vw_runtime.city.mapdata import Way


@pytest.fixture(scope="session")
def road_maps(tmp_path_factory):
    folder = tmp_path_factory.mktemp("roads")
    bridge = roads.RoadMap()
    bridge.way((-100, 0), (-20, 0))
    bridge.way((-20, 0), (20, 0), bridge="yes", layer=1)
    bridge.way((20, 0), (100, 0))
    bridge.way((0, -100), (0, 100))
    pond = tuple(bridge.node(point) for point in [(40, 6), (80, 6), (80, 60), (40, 60), (40, 6)])
    bridge.data.ways.append(Way(99, pond, {"natural": "water"}))
    plans = {"straight": roads.straight(600, lanes=2), "ring": roads.ring(150), "bridge": bridge}
    return {name: plan.write(folder / f"{name}.osm") for name, plan in plans.items()}


@pytest.fixture
def on_roads(road_maps):
    def start(name, *actors, player=(0, 12), **tables):
        centre = dict(zip(("lat", "lon"), roads.CENTRE, strict=True))
        return simulate(
            city={"map": str(road_maps[name]), "centre": centre},
            player={"at": list(player)},
            actor=list(actors),
            population={"ambient": False},
            **tables,
        )

    return start
