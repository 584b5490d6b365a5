"""The weather, and the fields that follow it, the map and what happens."""

from datetime import datetime, timedelta

import attrs
import numpy as np
import pytest

import vw
from tests.scenes import actor, simulate, sketch
from vw_runtime.city.model import Surface
from vw_runtime.city.shapes import make_shapes
from vw_runtime.core.draws import Draws
from vw_runtime.entities.field_kinds import lamps_of
from vw_runtime.fields.climate import CLIMATES, daylight_at, weather_at
from vw_runtime.fields.fixtures import cover, pleasant_places
from vw_runtime.fields.kinds import NO_PATCHES, Field
from vw_runtime.fields.probe import value_at
from vw_runtime.fields.system import Fields

FAIR, _, NORDIC, _ = CLIMATES
HERE = [0, 0]


def empty_town(**tables):
    return simulate(population={"ambient": False}, **tables)


def year_of(climate, seed):
    times = (datetime(2026, 1, 1) + timedelta(hours=17 * step) for step in range(515))
    return [weather_at(climate, Draws(seed), when, 60.0, 12.5) for when in times]


@pytest.mark.rule("F1")
def test_the_weather_is_a_function_of_seed_and_time():
    year = year_of(NORDIC, 1)
    assert year == year_of(NORDIC, 1) != year_of(NORDIC, 2)
    assert 0.05 < np.mean([each.rain > 0 for each in year]) < 0.3
    january, july = (np.mean([w.temperature_c for w in year[n : n + 40]]) for n in (0, 260))
    assert january < 0 < 12 < july
    assert {(w.rain, w.fog, w.temperature_c) for w in year_of(FAIR, 1)} == {(0, 0, 15)}


@pytest.mark.rule("F1")
def test_a_run_that_starts_later_has_the_same_weather_at_the_same_time():
    start, tuning = datetime(2026, 3, 1, 18), {"weather.climate": "temperate"}
    later = start + timedelta(seconds=2)
    with sketch(start=start, tuning=tuning) as first, sketch(start=later, tuning=tuning) as second:
        assert first.weather != second.weather
        first.run(2)
        assert first.weather == second.weather


@pytest.mark.rule("F1")
@pytest.mark.parametrize(
    ("latitude", "month", "hours"), [(60.2, 6, 19), (60.2, 12, 6), (0, 6, 12), (-34, 6, 10)]
)
def test_the_day_is_as_long_as_it_is_at_that_latitude(latitude, month, hours):
    minutes = (datetime(2026, month, 21) + timedelta(minutes=10 * n) for n in range(144))
    light_h = sum(daylight_at(when, latitude, 12.5) > 0.5 for when in minutes) / 6
    assert light_h == pytest.approx(hours, abs=0.4)


@pytest.mark.rule("F1")
def test_rain_wets_the_open_ground_which_then_dries_or_freezes():
    tuning = {"weather.soaks_s": 4, "weather.dries_s": 8}
    with sketch(tuning=tuning) as sim:
        sim.do("set_field", field="shelter", value=1, at=[20, 0], radius_m=3)
        sim.do("set_weather", rain=1)
        sim.run(2)
        assert [sim.field("wetness", [x, 0]) for x in (0, 20)] == [0.5, 0]
        assert sim.field("visibility", HERE) < 1
        sim.do("reset_weather")
        sim.run(2)
        assert (sim.field("wetness", HERE), sim.field("ice", HERE)) == (0.25, 0)
        sim.do("set_weather", temperature_c=-2)
        sim.run(2)
        assert [sim.field("ice", [x, 0]) for x in (0, 20)] == [0.25, 0]


@pytest.mark.rule("F1")
def test_lamps_light_the_night_while_they_have_power():
    with empty_town(start=datetime(2026, 1, 10, 22)) as sim:
        lamp = list(lamps_of(sim.world).each[0].item()[:2])
        assert (sim.field("light", lamp), sim.field("light", [9000, 0])) == (0.8, 0.05)
        sim.do("power_cut", at=lamp, radius_m=50)
        sim.step()
        assert sim.field("light", lamp) == 0.05
        (cut,) = sim.journal.find("command.received", command="power_cut")
        assert sim.world.get(Fields).cause_at(sim.world, "light", *lamp) == cut.id
        sim.do("set_weather", daylight=1)
        sim.step()
        assert sim.field("light", lamp) == 1


@pytest.mark.rule("F1")
def test_awnings_stops_and_covered_ways_give_shelter():
    with empty_town() as sim:
        assert sim.field("shelter", "Little Key Flowers") == 1
        assert sim.field("shelter", "Market Square") == 0
        stop = attrs.evolve(sim.city.places[0], kind="bus_stop", x=-40.0, y=-40.0, level=0)
        lines = sim.city.lines
        way = int(np.flatnonzero(lines.rows["surface"] == Surface.FOOTWAY)[0])
        tags = [*lines.tags[:way], {**lines.tags[way], "covered": "arcade"}, *lines.tags[way + 1 :]]
        roofed = attrs.evolve(sim.city, places=(stop,), lines=attrs.evolve(lines, tags=tuple(tags)))
        bare = attrs.evolve(sim.city, places=(), lines=make_shapes())
        for x, y in ((-41, -40), lines.rings(way)[0][:2].mean(axis=0)):
            fields = (cover(city).on(Field(0.0, NO_PATCHES), 1.0) for city in (roofed, bare))
            assert [value_at(field, x, y) for field in fields] == [1, 0]


def test_warmth_draws_nobody_to_private_gardens():
    with empty_town() as sim:
        sim.do("set_weather", temperature_c=27)
        sim.step()
        north = [each for each in pleasant_places(sim.city).each.tolist() if each[1] > 300]
        assert sim.field("population", "Linden Park") == 3
        assert not north  # Only houses lie there.


@pytest.mark.rule("F1")
def test_a_shot_leaves_fear_and_attention_which_fall_off_and_die_away():
    with sketch(tuning={"feeds.fear_s": 2, "feeds.attention_s": 3}) as sim:
        sim.do("gunshot", at=HERE)
        sim.step()
        near, far, beyond = (sim.field("fear", [x, 0]) for x in (0, 30, 61))
        assert (near, far, beyond) == pytest.approx((0.8, 0.4, 0))
        sim.run(1)
        assert sim.field("fear", HERE) == pytest.approx(0.4)
        sim.run(1)
        assert sim.field("fear", HERE) == 0 < sim.field("attention", HERE)
        sim.run(1.1)
        assert not sim.world.get(Fields).untold


@pytest.mark.rule("F1")
def test_heat_and_people_running_bring_fear():
    tuning = {"imprint.explosion.fear": 0}
    with sketch(actor("ann", 30, 0), tuning=tuning) as sim:
        sim.do("set_field", field="heat", value=1, at=[-60, 0], radius_m=5, fades=True)
        sim.do("stimulus", kind="explosion", at=[20, 0])
        sim.step()
        assert sim.field("fear", [-53, 0]) > sim.field("heat", [-53, 0]) == 0
        assert sim.field("fear", "ann") == 0
        sim.run(4)
        assert sim.field("fear", "ann") > 0


def test_weather_and_its_effects_survive_a_snapshot():
    cast = [actor("ann", -3, 0, goal=[20, 0]), actor("bob", 9, 1)]
    with sketch(*cast, synctest=True, tuning={"weather.climate": "nordic"}) as sim:
        sim.do("set_weather", rain=1, temperature_c=-1, daylight=0)
        sim.do("flood", at=[8, 0], radius_m=5, depth_m=1)
        sim.do("gunshot", at=[0, 9])
        sim.run(1.2)
        assert sim.field("ice", HERE) > 0


def test_bad_weather_and_values_are_refused():
    with pytest.raises(vw.InputError, match="temperate"):
        sketch(tuning={"weather.climate": "temprate"})
    with sketch() as sim:
        with pytest.raises(vw.InputError, match="rain"):
            sim.do("set_weather", rain=2)
        with pytest.raises(vw.InputError, match="light"):
            sim.field("lite", HERE)
        sim.do("set_field", field="light", value=7, at=HERE, radius_m=5)
        assert sim.until("command.refused", within=0.1).reason == "value_out_of_range"
