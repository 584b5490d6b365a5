"""Crowds against measurements of real people, and the RiMEA cases. One tuning serves them all."""

import csv

import numpy as np
import pytest

from bench import experiments as ex

pytestmark = pytest.mark.rule("N5")


@pytest.fixture(scope="module")
def measured(real_data):
    with real_data("crowd/measured.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def real_speed(measured):
    runs = [run for run in measured if run["run"].startswith("uo-")]
    curve = sorted((float(run["density_per_m2"]), float(run["speed_m_s"])) for run in runs)
    return lambda density: np.interp(density, *zip(*curve, strict=True))


def assert_sound(tracks):
    assert tracks.left_behind == 0
    assert tracks.least_clearance_m() > 0.19
    assert tracks.fastest_mps() < 2.1


@pytest.mark.parametrize("width_m", [1.8, 3.0])
def test_corridor_speed_follows_real_people_from_half_to_three_a_square_metre(width_m, real_speed):
    curve = [ex.filled_corridor(width_m, density) for density in (0.5, 1.1, 1.6, 2.05, 2.4, 3.0)]
    for density, speed in curve:
        assert speed == pytest.approx(real_speed(density), abs=0.15)
    assert 1.2 < max(density * speed for density, speed in curve) < 1.9


@pytest.mark.parametrize("exit_m", [1.8, 0.95])
def test_so_does_a_corridor_that_is_fed_from_a_pen(exit_m, real_speed):
    tracks = ex.gated_corridor(1.8, exit_m, people=150)
    first_s, last_s, _ = tracks.middle_half(0, 0)
    density, speed = tracks.density_and_speed((-2, -0.9, 2, 0.9), first_s, last_s)
    assert speed == pytest.approx(real_speed(density), abs=0.15)
    assert_sound(tracks)


def test_a_half_metre_gate_passes_people_at_about_the_real_rate(measured):
    tracks = ex.gate()
    real = next(float(run["flow_per_s"]) for run in measured if run["width_m"] == "0.5")
    assert tracks.middle_half(1, 0)[2] == pytest.approx(real, rel=0.3)
    assert_sound(tracks)


@pytest.mark.parametrize(("width_m", "each_way", "density"), [(4, 80, 1.0), (2, 40, 1.5)])
def test_two_way_flow_forms_lanes_and_does_not_lock(width_m, each_way, density):
    tracks = ex.two_way(width_m, each_way, density)
    first_s, last_s, flow = tracks.middle_half(0, 0)
    assert ex.lane_order(tracks, each_way, first_s, last_s) > 0.7
    assert flow / width_m > 0.8
    assert np.percentile(tracks.nearest_neighbour_m(), 1) > 0.35
    assert_sound(tracks)


def test_rimea_1_one_walker_covers_40_m_in_26_to_34_s():
    tracks = ex.walk(ex.boxes((-2, 0, 44, 2)), [((0, 1), (42, 1))], 60, speed=1.33)
    assert 26 < tracks.crossing_times(0, 40)[0] < 34


def test_rimea_6_twenty_people_round_a_corner_and_none_passes_through_a_wall():
    trips = [(start, (11, 11)) for start in ex.spread((0, 0, 6, 2), 20, seed=1)]
    assert_sound(ex.walk(ex.boxes((0, 0, 12, 2), (10, 0, 12, 12)), trips, 60))


def test_rimea_9_closing_half_the_exits_about_doubles_the_time():
    both, one = ex.room_with_exits([-1, 1]), ex.room_with_exits([1])
    assert 1.6 < one.seconds / both.seconds < 2.4
    assert both.left_behind == one.left_behind == 0


def test_rimea_12_the_jam_is_at_the_corridor_and_not_at_the_exit():
    tracks = ex.two_rooms()
    assert tracks.density_and_speed((8, -1.5, 10, 1.5), 30, 60)[0] > 2.5
    assert tracks.density_and_speed((23, -1.5, 25, 1.5), 30, 60)[0] < 1.3
    assert_sound(tracks)


def test_rimea_15_a_corner_takes_longer_than_its_inside_and_less_than_its_outside():
    short, corner, long = (ex.corner_or_straight(way) for way in ("short", "corner", "long"))
    assert short.seconds < corner.seconds < long.seconds
    assert long.left_behind == 0


def door(width_m):
    rooms = ex.boxes((-10, -5, -0.15, 5), (0.15, -5, 10, 5), (-1, -width_m / 2, 1, width_m / 2))
    return rooms, (-9, -4, -3, 4), (3, -4, 9, 4)


def bend(width_m):
    corridor = ex.boxes((-20, 0, width_m, width_m), (0, 0, width_m, 22))
    return corridor, (-20, 0, -3, width_m), (0, 5, width_m, 22)


def kerbs():
    """Two pavements, and queues on both for a narrow crossing."""
    street = ex.boxes((-12, -6, 12, -4), (-12, 4, 12, 6), (-1, -5, 1, 5))
    return street, (-11, -6, 11, -4), (-11, 4, 11, 6)


@pytest.mark.parametrize(
    "scene",
    [door(1.0), door(0.6), bend(2.0), bend(1.2), kerbs()],
    ids=["door", "narrow door", "bend", "narrow bend", "kerbs"],
)
def test_counterflow_clears_with_bounded_waits_and_no_teleporting(scene):
    tracks = ex.against_each_other(*scene, each_way=30)
    assert_sound(tracks)
    assert tracks.longest_wait_s() < 75
    assert tracks.seconds < 150
