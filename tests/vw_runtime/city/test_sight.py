import attrs
import numpy as np
import pytest
import shapely

from vw_runtime.city.model import Surface
from vw_runtime.city.shapes import polygon_shapes
from vw_runtime.city.sight import building_at, first_blocker, is_clear, sight_grid
from vw_runtime.city.sketch import sketch_city

COURTYARD = shapely.box(0, 0, 30, 30) - shapely.box(10, 10, 20, 20)


def grid_of(polygons):
    city = sketch_city("POLYGON ((0 0, 2 0, 2 2, 0 0))", [])
    return sight_grid(attrs.evolve(city, buildings=polygon_shapes(polygons, Surface.BUILDING)))


def scattered(rng, spread_m):
    """Overlapping buildings of many sizes, some with courtyards."""
    polygons = []
    for _ in range(60):
        centre, size_m = rng.uniform(-spread_m, spread_m, 2), rng.uniform(2, spread_m / 4)
        hull = shapely.MultiPoint(centre + rng.uniform(-size_m, size_m, (6, 2))).convex_hull
        polygons.append(hull - hull.buffer(-size_m / 4) if rng.random() < 0.3 else hull)
    return np.array(polygons)


@pytest.mark.parametrize("spread_m", [40, 300, 20_000])
def test_the_first_blocker_is_the_one_that_shapely_finds(spread_m):
    rng = np.random.default_rng(spread_m)
    polygons = scattered(rng, spread_m)
    grid, walls = grid_of(polygons), shapely.boundary(polygons)
    rays = rng.uniform(-1.6 * spread_m, 1.6 * spread_m, (600, 4))
    rays[:200, 2:] = rays[:200, :2] + rays[:200, 2:] / 8
    rays[200:250, 2], rays[250:300, 3] = rays[200:250, 0], rays[250:300, 1]
    blocked = 0
    for x0, y0, x1, y1 in rays.tolist():
        ray = shapely.LineString([(x0, y0), (x1, y1)])
        hit = np.flatnonzero(shapely.intersects(walls, ray))
        reach_m = shapely.distance(shapely.intersection(walls[hit], ray), shapely.Point(x0, y0))
        expected = hit[reach_m.argmin()] if len(hit) else -1
        assert first_blocker(grid, x0, y0, x1, y1) == expected
        assert is_clear(grid, x0, y0, x1, y1) == is_clear(grid, x1, y1, x0, y0) == (expected < 0)
        blocked += expected >= 0
    assert 100 < blocked < 500


@pytest.mark.parametrize("spread_m", [40, 20_000])
def test_the_building_at_a_point_is_the_one_that_shapely_finds(spread_m):
    rng = np.random.default_rng(spread_m)
    polygons = scattered(rng, spread_m)
    grid = grid_of(polygons)
    points = rng.uniform(-1.4 * spread_m, 1.4 * spread_m, (2000, 2)).tolist()
    found = [building_at(grid, x, y) for x, y in points]
    holders = (np.flatnonzero(shapely.contains_xy(polygons, x, y)) for x, y in points)
    assert found == [holder[0] if len(holder) else -1 for holder in holders]
    assert len(set(found)) > 10


def test_a_courtyard_is_outdoors_and_walled_in():
    grid = grid_of([COURTYARD])
    assert building_at(grid, 15.0, 15.0) == -1
    assert is_clear(grid, 11.0, 11.0, 19.0, 19.0)
    assert not is_clear(grid, 15.0, 15.0, 15.0, 25.0)


def test_a_line_through_two_corners_is_blocked():
    assert not is_clear(grid_of([shapely.box(0, 0, 24, 24)]), -12.0, -12.0, 36.0, 36.0)


def test_a_point_on_a_wall_is_seen_from_in_front_but_not_from_behind():
    grid = grid_of([COURTYARD])
    assert is_clear(grid, -9.0, 3.0, 0.0, 5.0)
    assert not is_clear(grid, 39.0, 3.0, 0.0, 5.0)


def test_a_point_sees_itself():
    assert is_clear(grid_of([COURTYARD]), -1.0, 5.0, -1.0, 5.0)


def test_a_city_without_buildings_hides_nothing():
    grid = grid_of([])
    assert is_clear(grid, -50.0, -50.0, 50.0, 50.0)
    assert building_at(grid, 1.0, 1.0) == -1
