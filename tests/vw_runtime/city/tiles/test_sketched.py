import numpy as np
import pytest
import shapely
from shapely import affinity

from tests.vw_runtime.navigation.meshes import assert_sound, floor_of, joined, live_cells, mesh_of
from vw_runtime.city.loading import load_sketch
from vw_runtime.city.tiles.format import (
    COW,
    name_of,
    take,
    tiles_from_bytes,
    tiles_to_bytes,
)


def gate(width_m, length_m, degrees):
    """Two rooms, and the middle of each; the gate between them is at the origin."""
    wall = shapely.box(-length_m / 2, -9, length_m / 2, 9) - shapely.box(
        -9, -width_m / 2, 9, width_m / 2
    )
    ground = affinity.rotate(shapely.box(-6, -4, 6, 4) - wall, degrees, origin=(0, 0))
    middles = affinity.rotate(shapely.LineString([(-3, 0), (3, 0)]), degrees, origin=(0, 0))
    return ground, middles


@pytest.mark.rule("N1")
@pytest.mark.parametrize("degrees", [0, 17, 45, 90, 122])
@pytest.mark.parametrize("length_m", [0.02, 1.1])
def test_a_half_metre_gate_is_a_narrow_channel_with_smooth_mouths(length_m, degrees):
    ground, middles = gate(0.5, length_m, degrees)
    mesh = mesh_of(load_sketch(ground.wkt, []))
    assert_sound(mesh)
    assert joined(mesh, *middles.coords)
    floor = floor_of(mesh)
    assert floor.contains(middles.buffer(0.045))
    assert floor.distance(ground.boundary) > 0.19
    assert (floor - shapely.Point(0, 0).buffer(1.5)).distance(ground.boundary) > 0.29
    # A ledge would be a sharp turn in the wall.
    wall = shapely.get_coordinates(floor.simplify(0.002).exterior)
    steps = np.diff(wall[:, 0] + 1j * wall[:, 1])
    turns = np.abs(np.angle(steps / np.roll(steps, 1), deg=True))
    assert turns[np.hypot(*wall[:-1].T) < 2].max() < 40


@pytest.mark.parametrize("length_m", [0.02, 1.1])
@pytest.mark.parametrize("width_m", [0.46, 0.55, 0.58, 0.6, 0.62, 0.66, 0.7, 0.75])
def test_every_wider_gate_is_open_too(width_m, length_m):
    ground, middles = gate(width_m, length_m, 31)
    assert floor_of(mesh_of(load_sketch(ground.wkt, []))).contains(middles.buffer(0.02))


@pytest.mark.rule("N1")
def test_a_gap_that_is_too_narrow_for_a_profile_is_closed_to_it():
    for width_m, cow_passes in ((1.5, False), (1.8, True)):
        ground, middles = gate(width_m, 1.1, 10)
        assert joined(mesh_of(load_sketch(ground.wkt, []), COW), *middles.coords) == cow_passes
    ground, middles = gate(0.42, 1.1, 10)
    assert not joined(mesh_of(load_sketch(ground.wkt, [])), *middles.coords)


def test_the_mesh_covers_the_eroded_ground_in_few_cells():
    hut = affinity.rotate(shapely.box(20, 20, 70, 40), 20)
    ground = shapely.box(-100, -100, 100, 100)
    city = load_sketch(ground.wkt, [hut.wkt])
    mesh = mesh_of(city)
    assert_sound(mesh)
    assert (floor_of(mesh) ^ (ground - hut).buffer(-0.3)).area < 0.2
    assert city.report.walkable_m2 == pytest.approx(floor_of(mesh).area, abs=0.1)
    assert len(live_cells(mesh)) < 1.6 * len(city.tiles.rows)


@pytest.mark.rule("N1")
def test_a_tile_is_named_by_its_format_and_content():
    def names(*buildings):
        tiles = load_sketch(shapely.box(0, 0, 90, 30).wkt, buildings).tiles
        tiles = tiles_from_bytes(tiles_to_bytes(tiles), "tiles")
        return [name_of(take(tiles, [index])) for index in range(len(tiles.rows))]

    bare, built = names(), names(shapely.box(40, 10, 50, 20).wkt)
    assert [one == other for one, other in zip(bare, built, strict=True)] == [True, False, True]
    assert all(name.startswith("1-") for name in bare)
