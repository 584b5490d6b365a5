import itertools

import numpy as np
import pytest

from tests import roads
from tests.scenes import simulate
from vw_runtime.city.roads.model import SIGNALS
from vw_runtime.motion.driving.conditions import ALL_RED, AMBER, DARK, GREEN
from vw_runtime.motion.driving.signals import Signals

QUICK = {"signals.green_s": 2, "signals.amber_s": 1, "signals.all_red_s": 0.5}


@pytest.fixture(scope="module")
def crossroads(tmp_path_factory):
    plan = roads.crossroads(signals=True, arm_m=60)
    plan.way((30, -60), (30, 60), bridge="yes", layer=1)
    path = plan.write(tmp_path_factory.mktemp("maps") / "crossroads.osm")

    def begin(tuning=QUICK, **more):
        city = {"map": str(path), "centre": dict(zip(("lat", "lon"), roads.CENTRE, strict=True))}
        return simulate(city=city, population={"ambient": False}, tuning=tuning, **more)

    return begin


def conditions(sim):
    return sim.world.get(Signals).conditions(sim.world)


def light(sim):
    (found,) = conditions(sim).lights[sim.city.roads.junctions["control"] == SIGNALS]
    return int(found["aspect"]), int(found["stage"])


def spells(sim, seconds):
    """Each aspect and stage in turn, with the seconds for which it showed."""
    shown = []
    for _ in range(round(seconds * 30)):
        shown.append(light(sim))
        sim.step()
    return [(*each, len(list(frames)) / 30) for each, frames in itertools.groupby(shown)]


def command_id(sim, command):
    return sim.journal.find("command.received", command=command)[-1].id


@pytest.mark.rule("T30")
def test_stages_take_turns_with_amber_and_all_red_between(crossroads):
    with crossroads() as sim:
        seen, stages = spells(sim, 15)[1:-1], sim.city.roads.junctions["stages"].max()
    assert {(aspect, s) for aspect, _, s in seen} == {(GREEN, 2), (AMBER, 1), (ALL_RED, 0.5)}
    for (aspect, stage, _), (then, next_stage, _) in itertools.pairwise(seen):
        assert (then, next_stage) == ((aspect + 1) % 3, (stage + (aspect == ALL_RED)) % stages)


@pytest.mark.rule("T3")
def test_signals_go_dark_without_power_and_come_back_all_red(crossroads):
    with crossroads({**QUICK, "signals.restart_s": 1}, synctest=True) as sim:
        sim.do("power_cut", at=[40, 0], radius_m=20)
        sim.step()
        assert light(sim)[0] != DARK
        sim.do("power_cut", at=[10, 0], radius_m=20)
        assert sim.until("signals.failed", within=0.1).cause == command_id(sim, "power_cut")
        assert spells(sim, 0.5) == [(DARK, 0, 0.5)]
        sim.do("restore_power", at=[0, 0])
        assert sim.until("signals.restored", within=0.1).cause == command_id(sim, "restore_power")
        red, green = spells(sim, 1.5)
        assert (red[0], green[0]) == (ALL_RED, GREEN)
        assert red[2] == pytest.approx(1, abs=0.05)


@pytest.mark.rule("T3")
def test_only_deep_water_closes_a_road_and_the_bridge_above_stays_open(crossroads):
    with crossroads() as sim:
        sim.do("flood", at=[30, 0], radius_m=5, depth_m=0.3)
        sim.step()
        assert not conditions(sim).road_closed.any()
        sim.do("flood", at=[30, 0], radius_m=5, depth_m=0.31, seconds=0.2)
        sim.step()
        closed = np.flatnonzero(conditions(sim.fork()).road_closed)
        names = [sim.city.road_names[name] for name in sim.city.roads.roads["name"][closed]]
        assert names == ["High Street"] * 2
        told = {(each.fields["road"], each.cause) for each in sim.journal.find("road.closed")}
        assert told == {(road, command_id(sim, "flood")) for road in closed}
        sim.run(0.3)
        assert not conditions(sim).road_closed.any()
        assert len(sim.journal.find("road.reopened")) == 2


@pytest.mark.rule("F2")
def test_a_fire_closes_the_road_while_it_burns(crossroads):
    with crossroads() as sim:
        sim.do("fire", at=[30, 0], radius_m=4, seconds=3)
        closed = sim.until("road.closed", reason="too_hot", within=2)
        assert closed.cause == sim.journal.find("fire.started")[0].id
        twin = sim.fork()
        assert conditions(twin).road_closed[closed.fields["road"]]
        for each in (sim, twin):
            each.run(3.5)
            assert not conditions(each).road_closed.any()
        assert {each.reason for each in sim.journal.find("road.reopened")} == {"cooled"}
        assert twin.digest() == sim.digest()
