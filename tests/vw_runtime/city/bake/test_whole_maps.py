import random

import attrs
import numpy as np
import pytest

from tests.vw_runtime.city.bake.plans import Plan, assert_sound, positions, street
from vw_runtime.city.bake import bake
from vw_runtime.city.mapdata import MapData
from vw_runtime.city.osm import read_map
from vw_runtime.city.storage import city_to_bytes
from vw_runtime.core.errors import InputError

LINES = [
    {"highway": "residential"},
    {"highway": "primary", "oneway": "yes", "bridge": "yes"},
    {"highway": "tertiary", "junction": "roundabout"},
    {"highway": "service", "tunnel": "building_passage"},
    {"highway": "footway"},
    {"highway": "steps", "layer": 1},
    {"highway": "path", "tunnel": "yes"},
    {"railway": "rail"},
    {"barrier": "fence"},
    {"waterway": "river"},
    {"natural": "coastline"},
]
OUTLINES = [
    {"building": "yes", "shop": "books"},
    {"natural": "water"},
    {"highway": "pedestrian", "area": "yes"},
    {"leisure": "park"},
]


def scribble(seed):
    """Ways thrown at a coarse grid, so that they often overlap, touch and double back."""
    draw, plan = random.Random(seed), street(highway="footway", tunnel="building_passage", ford=1)

    def points(count):
        return [(draw.randrange(-60, 60, 10), draw.randrange(-60, 60, 10)) for _ in range(count)]

    for _ in range(draw.randrange(12)):
        plan.way(*points(draw.randrange(1, 5)), **draw.choice(LINES))
    for _ in range(draw.randrange(5)):
        ring = points(draw.randrange(3, 6))
        plan.way(*ring, ring[0], **draw.choice(OUTLINES))
    return plan


@pytest.mark.parametrize("seed", range(30))
def test_even_a_scribbled_map_bakes_soundly(seed):
    assert_sound(scribble(seed).bake())


@pytest.mark.parametrize(
    "name", ["helsinki.osm.pbf", "krems.osm.gz", "seattle-roosevelt.osm", "west-oakland.osm.bz2"]
)
def test_real_maps_bake_soundly_and_nearly_in_one_piece(real_data, name):
    city = bake(read_map(real_data(f"maps/{name}").read_bytes()))
    assert_sound(city)
    assert city.report.connected_share > 0.97
    assert len(np.unique(city.doors["building"])) > 0.85 * len(city.buildings)


def test_the_order_of_a_map_changes_nothing():
    data = scribble(5).data
    backwards = attrs.evolve(data, points=dict(reversed(data.points.items())), ways=data.ways[::-1])
    assert city_to_bytes(bake(backwards)) == city_to_bytes(bake(data))


def test_a_radius_crops_the_city():
    plan = street(highway="footway")
    plan.box(80, 10, 90, 20, building="yes")
    city = bake(attrs.evolve(plan.data, radius_m=50))
    assert np.abs(positions(city)).max() == 50
    assert city.footprints() == []


def test_a_map_with_nothing_to_walk_on_is_refused():
    with pytest.raises(InputError, match="no street or path that is outdoors and open"):
        bake(MapData())
    with pytest.raises(InputError, match="only motorways or other roads closed to walkers"):
        bake(street(highway="motorway").data)


def test_a_crop_with_nothing_in_it_blames_the_crop():
    plan = Plan()
    plan.way((100, 0), (200, 0), highway="footway")
    with pytest.raises(InputError, match="within 50 m of the centre"):
        bake(attrs.evolve(plan.data, radius_m=50))
