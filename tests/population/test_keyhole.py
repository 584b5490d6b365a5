import attrs
import pytest

from population.control_point import ControlPoint, Depth
from population.keyhole import Zone, keyhole_for
from population.ranges import Direction, ranges_for
from population.settings import PopulationSettings

SETTINGS = PopulationSettings()
ON_FOOT = ControlPoint("player", (0.0, 0.0), (0.0, 0.0), facing=(1.0, 0.0), fov=90.0)


def ranges(direction=None, settings=SETTINGS, **changes):
    return ranges_for(attrs.evolve(ON_FOOT, **changes), direction or Direction(), settings)


def keyhole(**changes):
    return keyhole_for(attrs.evolve(ON_FOOT, **changes), ranges(**changes), SETTINGS, 1 / 30)


@pytest.mark.rule("P4")
@pytest.mark.parametrize(
    ("x", "y", "zone"),
    [
        (100, 0, Zone.USABLE_IN_VIEW),
        (385, 0, Zone.USABLE_IN_VIEW),
        (395, 0, Zone.TOO_FAR),
        (50, 0, Zone.USABLE_IF_OCCLUDED),
        (-50, 0, Zone.USABLE_OUT_OF_VIEW),
        (-385, 0, Zone.TOO_FAR),
        (-10, 0, Zone.TOO_NEAR),
        (10, 0, Zone.TOO_NEAR),
        (30, 38, Zone.USABLE_IF_OCCLUDED),  # In the sidewall, 5.7 m outside the cone.
        (30, -50, Zone.USABLE_OUT_OF_VIEW),
    ],
)
def test_the_keyhole_joins_a_far_arc_in_view_to_a_near_ring_out_of_it(x, y, zone):
    assert keyhole().classify(x, y) is zone


@pytest.mark.rule("P4")
def test_a_cone_wider_than_a_half_turn_leaves_only_the_back_unseen():
    assert keyhole(fov=300.0).classify(-20, 60) is Zone.USABLE_IF_OCCLUDED
    assert keyhole(fov=300.0).classify(-60, 0) is Zone.USABLE_OUT_OF_VIEW
    assert keyhole(fov=360.0).classify(-60, 0) is Zone.USABLE_IF_OCCLUDED


@pytest.mark.rule("P4")
def test_a_keyhole_is_an_immutable_value_with_a_bounding_box():
    assert keyhole() == keyhole()
    assert keyhole().bounding_box == (-390, -390, 390, 390)
    with pytest.raises(AttributeError):
        keyhole().x = 1.0


@pytest.mark.rule("P1")
def test_nothing_is_in_view_of_a_faded_camera():
    assert keyhole(faded=True).classify(50, 0) is Zone.USABLE_OUT_OF_VIEW


@pytest.mark.rule("P2")
def test_a_control_point_gives_the_tangent_of_half_its_field_of_view():
    assert ON_FOOT.half_fov_tangent == pytest.approx(1.0)


@pytest.mark.rule("P3")
@pytest.mark.parametrize(
    ("changed", "scale"),
    [
        (ranges(velocity=(20.0, 0.0)), 1.2),
        (ranges(velocity=(90.0, 0.0)), 1.5),
        (ranges(vehicle="aircraft"), 1.6),
        (ranges(depth=Depth.SHALLOW), 0.8),
        (ranges(depth=Depth.DEEP), 0.5),
        (ranges(Direction(scene_scale=2.0)), 2.0),
        (ranges(Direction(cutscene_cap_m=200.0)), 0.5),
        (ranges(settings=PopulationSettings(lod_scale=0.7)), 0.7),
    ],
)
def test_speed_vehicle_depth_scene_cutscene_and_lod_each_scale_the_ranges(changed, scale):
    assert changed.cull_range_scale == pytest.approx(scale)
    assert changed.spawn_far_m == pytest.approx(360 * scale)


@pytest.mark.rule("P3")
def test_nothing_brings_spawning_in_view_under_80_m():
    squeezed = Direction(scene_scale=0.1, cutscene_cap_m=10.0, spawn_range_scale=0.1)
    assert ranges(squeezed, opening_for_s=0.0).spawn_in_view_m == 80
    assert ranges(squeezed, depth=Depth.DEEP).spawn_in_view_m == 80
    assert ranges(squeezed, vehicle="car").spawn_in_view_m == 80
    assert ranges(depth=Depth.SHALLOW).indoors


@pytest.mark.rule("P3")
def test_opening_mode_spawns_nearer_and_faster_and_decays():
    early, late, over = ranges(opening_for_s=0.0), ranges(opening_for_s=1.5), ranges()
    assert early.spawn_out_of_view_m < late.spawn_out_of_view_m < over.spawn_out_of_view_m
    assert early.spawn_rate_scale > late.spawn_rate_scale > over.spawn_rate_scale == 1
