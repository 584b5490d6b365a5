import collections
import datetime
import itertools

import pytest

from population import day_of, whereabouts
from population.residents.archetypes import ARCHETYPES
from population.residents.manager import Residents
from tests.scenes import box, simulate, sketch
from vw_runtime import InputError
from vw_runtime.entities.venues_hours import usual_hours

pytestmark = pytest.mark.rule("S1")
MONDAY = datetime.datetime(2026, 6, 8)


def count(sim):
    return sim.world.get(Residents).directory(sim.world).count


def sample(sim, size):
    return [f"resident-{n}" for n in range(1, count(sim), count(sim) // size)]


def found_at(sim, names, **time):
    return [whereabouts(sim.world, name, MONDAY + datetime.timedelta(**time)) for name in names]


@pytest.fixture(scope="module", params=["town", "maps/helsinki.osm.pbf"])
def sim(request, real_data):
    city = request.param if request.param == "town" else str(real_data(request.param))
    return simulate(seed=4, city={"map": city}, start=MONDAY)


def test_all_seven_archetypes_live_in_residential_buildings(sim):
    days = [day_of(sim.world, name) for name in sample(sim, 200)]
    assert {day.archetype for day in days} == set(ARCHETYPES)
    assert len(ARCHETYPES) == 7
    homes = sim.city.doors["building"][[day.home.door for day in days]]
    uses = {sim.city.buildings.tags[building]["building"] for building in homes}
    assert uses <= {"house", "terrace", "apartments", "residential", "block", "yes"}


def test_commuters_head_for_stations_at_eight(sim):
    commuters = [n for n in sample(sim, 500) if day_of(sim.world, n).archetype == "commuter"]
    at_seven, at_eight, at_nine = (found_at(sim, commuters, hours=h) for h in (7, 8, 9))
    assert {found.address.kind for found in at_seven} == {"home"}
    walking = [found.address.kind for found in at_eight if found.state == "walking"]
    assert walking.count("station") > len(commuters) / 12
    assert sum(found.address.kind == "station" for found in at_nine) > 0.9 * len(commuters)


def test_pubs_fill_at_night(sim):
    names = sample(sim, 300)
    afternoon, night = (
        sum(found.address.kind == "pub" for found in found_at(sim, names, days=4, hours=hour))
        for hour in (15, 21.5)
    )
    assert night > len(names) / 10 > 10 * afternoon


def test_hardly_anyone_is_out_at_four_in_the_morning(sim):
    names = sample(sim, 400)
    night, rush = (
        sum(found.state == "walking" for found in found_at(sim, names, days=1, hours=hour))
        for hour in (4, 8.2)
    )
    assert night <= 1
    assert rush > 10


def test_a_weeks_walks_join_up_and_nobody_visits_a_closed_place(sim):
    hours_at = collections.defaultdict(list)
    for place in sim.city.places:
        hours_at[place.door, place.kind, place.name].append(place.hours)
    tagged = 0
    for name in sample(sim, 120):
        dates = [MONDAY.date() + datetime.timedelta(days=day) for day in range(7)]
        walks = [walk for date in dates for walk in day_of(sim.world, name, date).walks]
        for there, back in itertools.pairwise(walks):
            assert there.end == back.start
            assert there.leaves < there.arrives <= back.leaves
            if (place := there.end).kind == "home":
                continue
            weeks = hours_at[place.door, place.kind, place.name] or [None]
            tagged += None not in weeks
            weeks = [usual_hours(place.kind) if week is None else week for week in weeks]
            first, last = ((t - MONDAY).total_seconds() / 60 for t in (there.arrives, back.leaves))
            assert any(is_open_throughout(week, first, last) for week in weeks), (name, there)
    assert tagged > 100


def is_open_throughout(week, first, last):
    minutes = (minute % 10080 for minute in range(int(first), int(last) + 1))
    return all(any(a <= m < b or a <= m + 10080 < b for a, b in week) for m in minutes)


@pytest.mark.rule("S2")
def test_a_day_follows_from_the_seed_and_asking_changes_nothing():
    eight = MONDAY.replace(hour=8)
    asked, unasked, other = (simulate(seed=seed, start=eight) for seed in (4, 4, 5))
    names = sample(asked, 30)
    days = [day_of(asked.world, name) for name in names]
    for each in (asked, unasked):
        each.run(seconds=0.5)
    assert asked.snapshot() == unasked.snapshot()
    assert days == [day_of(unasked.world, name) for name in names]
    assert days != [day_of(other.world, name) for name in names]


def test_the_number_of_residents_scales():
    counts = [count(simulate(tuning={"residents.scale": scale})) for scale in (0, 1, 10)]
    assert counts[0] == 0 < counts[1] == counts[2] / 10


@pytest.mark.parametrize("name", ["resident-0", "resident-01", "resident-99999999", "ann"])
def test_asking_about_nobody_says_who_there_is(name):
    with pytest.raises(InputError, match="they are resident-1 to resident-"):
        whereabouts(simulate().world, name)


def test_sketches_and_maps_without_buildings_have_only_visitors(tmp_path):
    path = tmp_path / "lane.osm"
    path.write_text(
        '<osm version="0.6"><node id="1" lat="0" lon="0"/><node id="2" lat="0" lon="0.003"/>'
        '<way id="1"><nd ref="1"/><nd ref="2"/><tag k="highway" v="footway"/></way></osm>'
    )
    for bare in (
        sketch(ambient=True, buildings=[box(10, 10, 20, 20)]),
        simulate(city={"map": str(path)}),
    ):
        bare.run(seconds=0.3)
        people = bare.poses()[bare.poses()["kind"] == "ped"]
        assert {name.split("-")[0] for name in people["name"]} == {"visitor"}
        with pytest.raises(InputError, match="this city has none"):
            day_of(bare.world, "resident-1")
