"""Ways in which traffic has jammed."""

import functools

import pytest

from tests import roads
from tests.driving import Street
from vw_runtime.motion.bodies import MID
from vw_runtime.motion.driving.conditions import AMBER, GREEN
from vw_runtime.motion.driving.signals import Signals


@functools.cache
def crossroads(signals):
    return roads.crossroads(signals=signals, arm_m=60).city()


@functools.cache
def close_signals():
    """A one-way street with a signalled crossing, and then a junction of three stages."""
    plan = roads.RoadMap()
    plan.way((-250, 0), (-36, 0), (0, 0), (80, 0), oneway="yes", lanes=1)
    plan.way((0, -80), (0, 0), oneway="yes", lanes=1)
    plan.way((60, 60), (0, 0), oneway="yes", lanes=1)
    plan.node((-36, 0), highway="crossing", crossing="traffic_signals")
    plan.node((0, 0), highway="traffic_signals")
    return plan.city()


def at_the_line(street, x, y, facing, **columns):
    """A car that is to go straight on."""
    lane, _ = street.lane(x, y, facing)
    at_m = street.graph.lanes["length_m"][lane] - 0.6
    return street.add(lane, at_m, goal=street.road(-x, -y, facing), tier=MID, **columns)


def lights(street):
    found = street.world.get(Signals).conditions(street.world).lights
    return found[street.graph.junctions["stages"] > 0]


@pytest.mark.rule("T20")
def test_two_who_have_waited_about_as_long_do_not_give_way_to_each_other_for_ever():
    street = Street(crossroads(False))
    crawler = at_the_line(street, -40, 0, 0, wanted_mps=0.1)
    street.run(0.5)
    crossing, turning = at_the_line(street, 0, -40, 90), at_the_line(street, 40, 0, 180)
    street.driving.drive_to(street.world, turning, street.road(0, -40, 270))
    street.run(1)
    street.cars["waited_s"][[crossing, turning]] = 20.0, 20.1
    street.cars["wanted_mps"][crawler] = 0.0
    street.run(40)
    assert (street.left, street.warden.offences) == (3, [])


@pytest.mark.rule("T20")
def test_one_who_loses_a_claim_to_the_amber_keeps_its_wait():
    street = Street(crossroads(True))
    turn = street.graph.lanes[street.graph.lanes["first_next"][street.lane(-40, 0, 0)[0]]]
    while not (
        (light := lights(street)[0])["aspect"] == GREEN
        and turn["green"] >> light["stage"] & 1
        and light["left_s"] < 0.35
    ):
        street.run(0.1)
    row = at_the_line(street, -40, 0, 0, max_acceleration=0.1)
    street.cars["waited_s"][row] = 30.0
    street.run(0.2)
    assert street.cars["cleared"][row] > 0
    street.run(1)
    assert street.cars["cleared"][row] == 0
    assert street.cars["waited_s"][row] >= 30.0


@pytest.mark.rule("T30")
@pytest.mark.parametrize("seed", [1, 2])
def test_close_signals_pass_a_whole_green_of_traffic_in_each_cycle(seed):
    street = Street(close_signals(), seed=seed)
    assert sorted(street.graph.junctions["stages"])[-2:] == [2, 3]
    for x in range(-60, -240, -7):
        street.add(*street.lane(x, 0), goal=street.road(60, 0))
    street.run(165)
    assert street.left >= 15
    assert street.warden.offences == []


@pytest.mark.rule("T30")
def test_priority_keeps_close_signals_in_step_and_cuts_no_amber_short():
    street = Street(close_signals(), judged=False)
    junctions = (street.graph.junctions["stages"] > 0).nonzero()[0].tolist()
    signals, shown, favoured = street.world.get(Signals), [], 0
    for _ in range(1000):
        favoured += signals.favour(street.world, street.chance.choice(junctions), 0, 4.0)
        shown.append(lights(street)["aspect"].tolist())
        street.run(0.1)
    assert favoured > 5
    assert len(set(signals.restarted.values())) == 1
    for aspects in zip(*shown, strict=True):
        ambers = "".join("a" if each == AMBER else " " for each in aspects).strip("a").split()
        assert {len(amber) for amber in ambers} == {30}
