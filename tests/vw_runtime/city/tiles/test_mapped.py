import numpy as np
import pytest
import shapely

from tests.scenes import simulate
from tests.vw_runtime.city.bake.plans import Plan, link_lines, street
from tests.vw_runtime.navigation.meshes import (
    assert_sound,
    cell_at,
    joined,
    mesh_of,
    polygon_of,
)
from vw_runtime.city.loading import load_map, load_town
from vw_runtime.city.model import Surface
from vw_runtime.city.storage import city_to_bytes
from vw_runtime.city.tiles.building import with_tiles
from vw_runtime.city.tiles.format import COW
from vw_runtime.navigation.ground import Ground

pytestmark = pytest.mark.rule("N1")


def level_changes(mesh):
    """The middle of each edge that leads to another level."""
    owner = np.repeat(np.arange(len(mesh.cells)), mesh.cells["edge_count"])
    level, across = mesh.cells["level"], mesh.edges["neighbour"]
    edges = mesh.edges[(across >= 0) & (level[owner] != level[across])]
    return shapely.points((edges["x0"] + edges["x1"]) / 2, (edges["y0"] + edges["y1"]) / 2)


def test_ground_has_the_surface_that_the_map_gives_it():
    plan = street()
    plan.way((0, -30), (0, -4.25), highway="footway")
    plan.way((0, -4.25), (0, 0), (0, 4.25), highway="footway", footway="crossing")
    plan.way((0, 4.25), (0, 20), highway="steps")
    plan.way((0, -30), (-30, -30), highway="platform")
    plan.box(10, 5, 60, 40, leisure="park")
    plan.box(30, 20, 40, 30, natural="water")
    mesh = mesh_of(plan.bake())
    assert_sound(mesh)
    spots = {
        Surface.ROAD: (20, 1),
        Surface.CROSSING: (0.2, 1),
        Surface.PAVEMENT: (20, -4),
        Surface.FOOTWAY: (0.2, -20),
        Surface.GRASS: (20, 20),
        Surface.STEPS: (0.2, 15),
        Surface.PLATFORM: (-20, -30),
        Surface.QUAY_EDGE: (29, 25),
    }
    assert {Surface(cell_at(mesh, *at)["surface"]): at for at in spots.values()} == spots
    assert cell_at(mesh, 35, 25) is None


@pytest.mark.parametrize("highway", ["footway", "residential"])
@pytest.mark.parametrize(("tags", "level"), [({"bridge": "yes"}, 1), ({"tunnel": "yes"}, -1)])
def test_a_bridge_or_tunnel_joins_the_ground_only_at_its_ends(highway, tags, level):
    plan = street()
    plan.way((10, -70), (12, -45), highway=highway)
    plan.way((12, -45), (14, 45), highway=highway, **tags)
    plan.way((14, 45), (16, 70), highway=highway)
    mesh = mesh_of(plan.bake())
    assert_sound(mesh)
    assert joined(mesh, (10.5, -60), (15.5, 60))
    assert joined(mesh, (10.5, -60), (13, 0, level))
    assert joined(mesh, (-50, 0), (13, 0))
    assert not joined(mesh, (13, 0), (13, 0, level))
    assert np.abs(shapely.get_y(level_changes(mesh))).min() > 40


def test_steps_lead_between_stacked_levels_and_cows_do_not_take_them():
    plan = Plan()
    plan.way((-60, 0), (0, 0), highway="pedestrian")
    plan.way((0, 0), (10, 0), highway="steps", width=4)
    plan.way((10, 0), (50, 0), (50, 20), highway="pedestrian", bridge="yes")
    plan.way((50, 20), (30, 20), highway="steps", bridge="yes", layer=2, width=4)
    plan.way((30, 20), (30, -40), highway="pedestrian", bridge="yes", layer=2)
    city = plan.bake()
    mesh = mesh_of(city)
    assert_sound(mesh)
    assert joined(mesh, (-50, 0), (30, -30, 2))
    assert shapely.distance(level_changes(mesh), shapely.Point(30, 0)).min() > 10
    assert not joined(mesh_of(city, COW), (-50, 0), (40, 0, 1))


@pytest.mark.rule("N2")
def test_a_fence_blocks_but_for_its_gate_until_it_is_demolished(tmp_path):
    plan = Plan()
    plan.box(-40, -20, 40, 20, leisure="park")
    plan.way((-50, 10), (50, 10), highway="footway")
    plan.way((5, -25), (5, 25), barrier="fence")
    (tmp_path / "park.vwcity").write_bytes(city_to_bytes(with_tiles(plan.bake())))
    with simulate(
        city={"map": str(tmp_path / "park.vwcity")}, population={"ambient": False}
    ) as sim:
        ground = sim.world.get(Ground)
        assert cell_at(ground.mesh, 5, -5) is None
        assert cell_at(ground.mesh, 5, 10) is not None
        sim.do("demolish", at=(6, -5))
        sim.until("barrier.demolished", within=1)
    assert_sound(ground.mesh)
    assert cell_at(ground.mesh, 5, -5) is not None


def test_a_green_that_no_way_reaches_is_left_out_and_reported():
    plan = street()
    plan.box(0, 5, 30, 30, landuse="grass")
    plan.box(0, 30, 30, 50, landuse="grass")
    plan.box(50, 30, 80, 50, landuse="grass")
    plan.box(-5, 44, 35, 47, natural="water")
    city = with_tiles(plan.bake())
    assert cell_at(mesh_of(city), 10, 49) is None
    assert joined(mesh_of(city), (10, 40), (10, 0))
    assert cell_at(mesh_of(city), 60, 40) is None
    assert city.report.skipped["green areas that no way reaches"] == 2


def test_doors_in_the_town_lead_from_the_street_to_an_interior():
    city = load_town(1)
    doors, footprints = city.doors[:: len(city.doors) // 20], city.footprints()
    mesh = mesh_of(city, interiors=tuple(np.unique(doors["building"]).tolist()))
    for door in doors:
        assert cell_at(mesh, door["x"], door["y"])["door"] >= 0
        inside = footprints[door["building"]].buffer(-1).representative_point()
        assert joined(mesh, city.start, (inside.x, inside.y))


@pytest.mark.parametrize("name", ["town", "maps/helsinki.osm.pbf"])
def test_a_whole_map_is_in_one_piece_and_holds_its_graph(name, real_data):
    city = load_town(1) if name == "town" else load_map(real_data(name))
    mesh = mesh_of(city)
    assert_sound(mesh)
    cells = np.array([polygon_of(mesh, cell) for cell in range(len(mesh.cells))])
    areas_m2 = np.bincount(mesh.cells["piece"], shapely.area(cells))
    assert city.report.walkable_connected_share == pytest.approx(areas_m2.max() / areas_m2.sum())
    assert city.report.walkable_connected_share >= 0.97
    middles = shapely.centroid(link_lines(city))
    link, cell = shapely.STRtree(cells).query(middles, "intersects")
    on_mesh = np.unique(link[city.graph.links["level"][link] == mesh.cells["level"][cell]])
    assert len(on_mesh) > 0.995 * len(middles)
