import numpy as np
import pytest

from tests import roads
from tests.driving import Street
from vw_runtime.motion.bodies import Status
from vw_runtime.motion.driving.meetings import find_meetings
from vw_runtime.motion.driving.scene import FAR_M
from vw_runtime.motion.driving.signals import Signals

pytestmark = pytest.mark.rule("T20")


def hairpin():
    """A street comes in at a sharp angle, just beyond a side road."""
    plan = roads.RoadMap()
    plan.way((-120, 60), (0, 0), lanes=2)
    plan.way((-120, 0), (-20, 0), (0, 0), (120, 0))
    plan.way((-20, 0), (-20, -120))
    return plan.city()


def test_nobody_runs_into_one_whose_turn_folds_back():
    street = Street(hairpin())
    assert find_meetings(street.city).folds["from_m"].min() < FAR_M
    street.run(90, each_second=lambda: street.feed(bus_share=0.0))
    assert street.left > 5
    assert street.warden.offences == []


@pytest.mark.parametrize(("shape", "least_an_hour"), [("crossroads", 1400), ("roundabout", 1250)])
def test_a_saturated_junction_keeps_up_its_flow(shape, least_an_hour):
    street = Street(getattr(roads, shape)(arm_m=80).city(), judged=False)
    street.run(60, each_second=lambda: street.feed(bus_share=0.0))
    before = street.left
    street.run(240, each_second=lambda: street.feed(bus_share=0.0))
    assert (street.left - before) * 15 > least_an_hour


def test_one_who_has_waited_long_takes_one_place_more_on_a_road_that_is_not_driven():
    street = Street(roads.crossroads().city(), squeeze_after_s=10)
    beyond = street.road(50, 0, 0)
    car = street.add(*street.lane(-30, 0, 0), 5.0, beyond)
    street.driving.room[beyond] = -1
    street.run(30)
    assert street.cars["x"][car] < 0
    street.driving.room[beyond] = 0
    street.run(10)
    assert street.cars["x"][car] > 0


def test_a_crossing_that_is_taken_too_late_stops_nobody_harder_than_brakes_can():
    street = Street(roads.straight(crossing="marked").city(), hz=30)
    car = street.add(*street.lane(-30, -2, 0), 10.0)
    while street.cars["x"][car] < -7:
        street.run(0.1)
    street.world.get(Signals).conditions(street.world).crossing_in_use[:] = 1
    speeds = []
    street.run(1, lambda: speeds.append(street.cars["speed"][car]))
    assert np.diff(speeds).min() * 30 == pytest.approx(-8.0)


@pytest.mark.rule("T21")
def test_one_bound_for_a_place_under_a_wreck_arrives_behind_it():
    street = Street(roads.straight(one_way=True).city())
    street.park(0, 0)
    car = street.add(*street.lane(-60, 0), 8.0)
    street.driving.drive_to(street.world, car, street.road(0, 0), street.lane(0, 0)[1])
    street.run(30)
    assert street.cars["status"][car] == Status.ARRIVED
    assert -12 < street.cars["x"][car] < -4.5
