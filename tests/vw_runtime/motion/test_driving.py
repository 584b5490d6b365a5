import functools
import itertools
import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from tests import roads
from tests.driving import BUS, Street
from vw_runtime import World
from vw_runtime.motion.bodies import FAR, MID, Bodies, Kind, Status
from vw_runtime.motion.driving.routing import Router, landmark_times
from vw_runtime.motion.driving.signals import Signals
from vw_runtime.navigation.answers import Position

pytestmark = pytest.mark.rule("T2")


@functools.cache
def city(shape, *arguments, **options):
    return getattr(roads, shape)(*arguments, **options).city()


@functools.cache
def ladder():
    """A street from portal to portal, with a longer way round its middle."""
    plan = roads.RoadMap()
    plan.way((-250, 0), (-100, 0), (100, 0), (250, 0), oneway="yes", lanes=1)
    plan.way((-100, 0), (-100, 80), (100, 80), (100, 0), oneway="yes", lanes=1)
    return plan.city()


@pytest.mark.parametrize(("speed", "gap_m"), [(5, 9.50), (10, 17.11), (20, 35.72), (25, 54.90)])
def test_a_follower_settles_at_the_published_equilibrium_gap(speed, gap_m):
    published = {"headway_s": 1.5, "acceleration": 0.73, "braking": 1.67}
    street = Street(city("straight", 3200, one_way=True), judged=False, **published)
    lane, _ = street.lane(0, 0)
    follower = street.add(lane, 10.0, speed, wanted_mps=30.0)
    leader = street.add(lane, 14.5 + 1.2 * gap_m, speed, wanted_mps=speed)
    street.run(100)
    at_m = street.cars["at_m"]
    assert at_m[leader] - 4.5 - at_m[follower] == pytest.approx(gap_m, rel=0.01)


@pytest.mark.parametrize(("count", "has_waves"), [(40, True), (10, False)])
def test_a_crowded_ring_road_breaks_into_stop_and_go_waves(count, has_waves):
    street = Street(city("ring", 500), judged=False, acceleration=0.5, headway_s=1.0)
    for angle in np.linspace(0, math.tau, count, endpoint=False):
        lane, at_m = street.lane(79.6 * math.cos(angle), 79.6 * math.sin(angle))
        street.add(lane, at_m, 3.0)
    street.run(500)
    speeds = street.cars["speed"]
    assert (speeds.min() < 0.5 and speeds.max() > 6) if has_waves else np.ptp(speeds) < 0.5


def test_a_queue_leaves_a_green_light_at_the_usual_saturation_flow():
    street = Street(city("crossroads", signals=True))
    (lane, _), goal = street.lane(-50, 0, facing=0), street.road(50, 0, facing=0)
    end_m, passed = street.graph.lanes["length_m"][lane], {}
    turn = street.graph.lanes[street.graph.lanes["first_next"][lane]]

    def is_green():
        light = street.world.get(Signals).conditions(street.world).lights[turn["junction"]]
        return turn["green"] >> light["stage"] & 1

    while not is_green():
        street.run(1)
    while is_green():
        street.run(1)
    queue = [street.add(lane, end_m - 8 - 6.5 * place, goal=goal) for place in range(16)]

    def note():
        for row in queue:
            if street.cars["lane"][row] != lane:
                passed.setdefault(row, street.time)

    street.run(50, note)
    times = sorted(passed.values())[3:]  # The first few are still getting under way.
    assert len(times) >= 6
    assert 1500 < 3600 * (len(times) - 1) / (times[-1] - times[0]) < 2100
    assert street.warden.offences == []


@pytest.mark.parametrize("safe_braking", [1.0, 4.0])
def test_a_change_of_lane_never_forces_braking_beyond_the_safe_limit(safe_braking):
    plan = city("straight", 1500, lanes=3, km_per_hour=100, one_way=True)
    street = Street(plan, safe_braking=safe_braking, politeness=0.0)
    lanes, forced = {}, []

    def feed():
        lane = int(street.graph.roads["first_lane"][0]) + street.chance.randrange(3)
        if street.driving.fits(street.world, lane, 5.0, 20.0, 4.5):
            street.add(lane, 5.0, 20.0, pace=street.chance.uniform(0.5, 1.3), tier=MID)

    def note():
        cars = street.cars[street.cars["id"] > 0]
        for car in cars:
            if lanes.setdefault(car["id"], car["lane"]) != car["lane"]:
                lanes[car["id"]] = car["lane"]
                behind = cars[(cars["lane"] == car["lane"]) & (cars["at_m"] < car["at_m"])]
                if len(behind):
                    forced.append(idm_braking(behind[np.argmax(behind["at_m"])], car))

    def idm_braking(car, leader):
        closing = car["speed"] * (car["speed"] - leader["speed"]) / (2 * math.sqrt(1.8 * 2.0))
        wanted_m = 2.0 + max(car["speed"] * 1.1 + closing, 0)
        free = 1 - (car["speed"] / (car["pace"] * 100 / 3.6)) ** 4
        return -1.8 * (free - (wanted_m / (leader["at_m"] - 4.5 - car["at_m"])) ** 2)

    street.run(60, note, feed)
    assert len(forced) > 10
    assert max(forced) < safe_braking * 1.05  # It is measured a frame later.
    assert street.warden.offences == []


@pytest.mark.rule("T20")
@pytest.mark.parametrize(
    ("shape", "options"),
    [("crossroads", {}), ("crossroads", {"signals": True, "lanes": 2}), ("roundabout", {})],
)
def test_a_saturated_junction_is_safe_serves_every_arm_and_drains(shape, options):
    street = Street(city(shape, arm_m=80, **options))
    street.run(100, each_second=street.feed)
    assert len(street.fleet.row_of) > 25
    while street.fleet.row_of and street.time < 500:
        street.run(10)
    assert not street.fleet.row_of
    assert street.warden.offences == []
    assert street.warden.longest_stand_s < 150


def test_the_minor_road_gives_way_and_the_major_road_does_not_slow():
    street = Street(city("crossroads"))
    major = street.add(*street.lane(-100, 0, 0), 13.8, street.road(50, 0, 0))
    street.run(0.5)
    lane, _ = street.lane(0, -50, 90)
    minor = street.add(
        lane, street.graph.lanes["length_m"][lane] - 0.6, 0.0, street.road(0, 50, 90)
    )
    street.world.journal.tracing, speeds = True, []
    street.run(7, lambda: speeds.append(street.cars["speed"][major]))
    assert min(speeds) > 13
    assert street.cars["y"][minor] < -5
    assert "giving_way" in [record.reason for record in street.told("vehicle.braking")]
    street.run(10)
    assert street.cars["y"][minor] > 10


def test_a_car_waits_short_of_a_crossing_in_use():
    street = Street(city("straight", crossing="marked"))
    car, in_use = (
        street.add(*street.lane(-60, 0, 0), 13.0),
        street.world.get(Signals).crossing_in_use,
    )
    in_use[:] = 1
    street.run(15)
    assert -10 < street.cars["x"][car] < -3
    in_use[:] = 0
    street.run(6)
    assert street.cars["x"][car] > 5


def test_a_car_stops_for_someone_in_its_lane_and_the_long_wait_is_told():
    street = Street(city("straight", one_way=True), long_wait_s=5)
    car = street.add(*street.lane(-60, 0), 13.0)
    street.world.get(Bodies).claim("player", Kind.PLAYER, Position(0, 0, 0))
    street.run(25)
    assert -10 < street.cars["x"][car] < -3
    assert [record.reason for record in street.told("vehicle.delayed")] == ["person"]
    assert street.cars["stood_s"][car] > 5


@pytest.mark.rule("T21")
@pytest.mark.parametrize(("lanes", "one_way"), [(2, True), (1, False)])
def test_traffic_goes_round_a_wreck_by_the_next_lane_or_the_oncoming_one(lanes, one_way):
    street = Street(city("straight", lanes=lanes, one_way=one_way))
    street.park(0, -1.6)
    for x in (-40, -60, -80):
        street.add(*street.lane(x, -2, 0), 8.0)
        street.add(*street.lane(-2 * x, 2, None if one_way else 180), 8.0)
    street.run(110)
    assert street.left == 6
    assert [each for each in street.warden.offences if "wrong way" not in each] == []


@pytest.mark.parametrize("tail_m", [0.05, 0.3])
def test_there_is_no_room_just_behind_a_tail_that_has_left_the_lane(tail_m):
    street = Street(city("crossroads"))
    lane, _ = street.lane(-50, -2, 0)
    end_m = street.graph.lanes["length_m"][lane]
    car = street.add(lane, end_m - 1.0, goal=street.road(-2, -50, 270))
    while street.cars["lane"][car] == lane:
        street.run(0.1)
    street.cars["at_m"][car] = street.cars["length_m"][car] + tail_m
    assert not street.driving.fits(street.world, lane, end_m - 0.65, 0.0, 4.5)
    assert street.driving.fits(street.world, lane, end_m - 1.0, 0.0, 4.5)


@pytest.mark.rule("T21")
def test_one_who_waits_long_for_a_blocked_road_takes_another():
    street = Street(ladder(), reroute_after_s=5)
    lane, _ = street.lane(0, 0)
    start_x = street.graph.points["x"][street.graph.lanes["first_point"][lane]]
    street.park(start_x + 4, 0)
    street.add(*street.lane(-150, 0), 8.0, street.road(200, 0))
    assert list(street.driving.blockages(street.world)) == [street.road(0, 0)]
    street.run(90)
    assert [record.reason for record in street.told("route.changed")] == ["long_wait"]
    assert street.left == 1


def test_routes_avoid_closed_roads_and_fail_with_a_record_when_there_is_none():
    street = Street(ladder())
    start, short, long, goal = (street.road(*at) for at in ((-200, 0), (0, 0), (0, 80), (200, 0)))
    closed = street.world.get(Signals).conditions(street.world).road_closed
    assert street.driving.route(street.world, start, goal) == [start, short, goal]
    closed[short] = 1
    assert long in street.driving.route(street.world, start, goal)
    closed[long] = 1
    car = street.add(*street.lane(-150, 0), 8.0, goal)
    street.run(20)
    assert [record.entity for record in street.told("route.failed")] == ["car-1"]
    assert street.cars["status"][car] == Status.FAILED
    assert street.cars["x"][car] < -95


@pytest.fixture(scope="module")
def grid():
    plan, steps = roads.RoadMap(), (0, 90, 200, 330, 400, 520)
    for step in steps:
        plan.way(*[(step, other) for other in steps], maxspeed=30 + step // 20)
        plan.way(*[(other, step) for other in steps], maxspeed=57 - step // 17)
    return plan.city()


def test_worlds_that_share_a_city_can_route_in_threads_of_their_own(grid):
    def routes(street):
        ends = itertools.product(range(0, len(grid.roads.roads), 2), repeat=2)
        return [street.driving.route(street.world, *pair) for pair in ends]

    streets = Street(grid), Street(grid)
    alone = routes(streets[0])
    with ThreadPoolExecutor(len(streets)) as threads:
        assert all(each == alone for each in threads.map(routes, streets))


def test_landmarks_save_work_and_change_no_route(grid):
    landmarks, table = landmark_times(grid), grid.roads.roads
    guided, blind = Router(grid, landmarks), Router(grid, np.zeros_like(landmarks))
    closed, work = np.zeros(len(table), np.int64), np.zeros(2)
    for lane, goal in itertools.product(table["first_lane"][::11], range(0, len(table), 7)):
        found = [each.search(int(lane), 50.0, goal, False, closed) for each in (guided, blind)]
        assert np.array_equal(found[0][0], found[1][0])
        work += [each[1] for each in found]
    assert work[0] < 0.7 * work[1]


def test_a_bus_follows_its_roads_and_stops_at_the_kerb():
    street = Street(city("crossroads", lanes=2))
    (lane, at_m), goal = street.lane(-100, -5, 0), street.road(0, 50, 90)
    bus = street.add(lane, at_m, 8.0, size=BUS)
    street.driving.follow(street.world, bus, [street.road(-100, -5, 0), goal], 100.0)
    street.run(50)
    car = street.cars[bus]
    assert (car["status"], car["speed"]) == (Status.ARRIVED, 0)
    assert car["lane"] == street.graph.roads["first_lane"][goal]
    assert car["at_m"] == pytest.approx(100, abs=0.3)


@pytest.mark.rule("L7")
@pytest.mark.parametrize("hz", [30, 60])
def test_poses_are_continuous_through_turns_changes_of_lane_and_switches_of_tier(hz):
    street = Street(city("crossroads", lanes=2), hz=hz, judged=False)
    car = street.add(*street.lane(-100, -5, 0), 8.0, street.road(0, 50, 90), BUS)
    track = []

    def note():
        street.cars["tier"][car] = FAR if street.frame // 7 % 2 else MID
        track.append(street.cars[["x", "y", "speed", "facing_x", "facing_y"]][car].tolist())

    street.run(22, note)
    rates = np.abs(np.diff(track, axis=0)).max(axis=0) * hz
    assert track[-1][1] > 20
    assert (rates < [15, 15, 5, 1.5, 1.5]).all()


def test_a_restored_world_drives_on_in_the_same_way():
    street = Street(city("roundabout", arm_m=80), judged=False)
    street.run(30, each_second=street.feed)
    twin: World = street.world.fork()
    for _ in range(200):
        street.world.step()
        twin.step()
    assert twin.digest() == street.world.digest()
