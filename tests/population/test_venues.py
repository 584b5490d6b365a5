import datetime

import pytest

import population
from soak.observer import PopObserver
from tests.scenes import box, distance, simulate
from vw_runtime import InputError
from vw_runtime.entities.venues import Venues
from vw_runtime.entities.venues_hours import joined_over_sunday_night, spell_at
from vw_runtime.motion.bodies import Bodies
from vw_runtime.navigation.ground import Ground

SHOP = {"name": "Ada's", "door": [8, 4], "hours": "Mo-Sa 09:00-18:00"}
PUB = {"name": "The Swan", "door": [28, 4], "kind": "pub"}
STREET = {"walkable": box(-40, -6, 40, 12), "buildings": [box(4, 4, 14, 12), box(24, 4, 34, 12)]}
SEEDS = range(20)


def street(at="12:00:00", day=10, venues=(SHOP, PUB), tuning=None, **tables):
    return simulate(
        city={**STREET, "venues": list(venues)},
        start=f"2026-06-{day}T{at}",
        player={"at": [0, 0], "facing": 0},
        tuning={"population.ambient": False, **(tuning or {})},
        **tables,
    )


def ask(sim, name="Ada's"):
    return population.occupancy_of(sim.world, name)


def refusal(sim, command, **arguments):
    sim.do(command, **arguments)
    return sim.until("command.refused", within=0.1).reason


def is_awake(sim, name="keeper-1"):
    return name in sim.world.get(Bodies).row_of


@pytest.mark.rule("S3")
def test_an_unwatched_count_follows_the_hours_and_the_time_of_day():
    shop = {at: ask(street(f"{at}:00")) for at in ("08:00", "09:05", "12:00", "17:58", "19:00")}
    assert shop["08:00"].shut == shop["19:00"].shut == ask(street(day=14)).shut == "closed"
    assert shop["08:00"].count == shop["19:00"].count == 0
    assert 0 < shop["09:05"].count < shop["12:00"].count > shop["17:58"].count
    assert ask(street("22:00:00"), "The Swan").count > 2 * ask(street("14:00:00"), "The Swan").count


def test_hours_run_on_over_sunday_night():
    hours = joined_over_sunday_night(((0, 120), (9960, 10080)))
    assert spell_at(hours, 3600.0) == (True, 10800.0, 3600.0)
    assert spell_at(hours, 7200.0)[:2] == (False, 0.0)


@pytest.mark.rule("S3")
def test_those_who_go_in_and_out_are_counted_until_it_is_full():
    with street() as sim:
        world, venues, before = sim.world, sim.world.get(Venues), ask(sim)
        room = before.capacity - before.count
        answers = [venues.admit(world, 0, f"guest-{n}", None, 1.0) for n in range(room + 1)]
        assert answers == [""] * room + ["full"]
        (refused,) = sim.journal.find("venue.refused")
        assert refused.fields["key"] == "venue.shop.capacity"
        venues.leave(world, 0, "guest-0", None)
        venues.leave(world, 0, "someone-never-seen-to-enter", None)
        assert ask(sim).count == before.capacity - 2
        sim.run(seconds=1.1)
        assert ask(sim).count == before.count - 1


@pytest.mark.rule("S3")
def test_a_shut_venue_turns_people_away_and_says_why():
    def answer(sim):
        sim.run(seconds=0.6)
        return sim.world.get(Venues).admit(sim.world, 0, "player", None)

    assert answer(street("20:00:00")) == "closed"
    with street() as sim:
        assert answer(sim) == ""
        sim.do("lock_door", at="Ada's")
        assert answer(sim) == "door_locked"
        sim.do("power_cut", at="Ada's", radius_m=5)
        assert answer(sim) == "no_power"
        sim.do("demolish", at="Ada's")
        assert answer(sim) == "demolished"


def test_an_emptied_building_stays_shut_and_its_keeper_leaves():
    with street() as sim:
        venues, count = sim.world.get(Venues), ask(sim).count
        assert venues.empty(sim.world, 0, None, 5.0) == count > 0
        assert (ask(sim).shut, venues.inside(sim.world, 0)) == ("evacuated", 0)
        assert ask(sim, "The Swan").shut is None
        assert sim.until("keeper.stepped_out", within=2).reason == "evacuated"
        sim.do("set_field", field="heat", value=0.1, at="Ada's", radius_m=2, seconds=7)
        sim.run(seconds=6)
        assert ask(sim).shut == "evacuated"
        sim.run(seconds=2)
        assert (ask(sim).shut, ask(sim).count) == (None, 0)


@pytest.mark.rule("S3")
def test_a_keeper_comes_unseen_opens_on_time_and_later_closes_and_leaves():
    with street(
        "08:59:00", venues=[SHOP | {"hours": "09:00-09:01"}], tuning={"world.hz": 10}
    ) as sim:
        observer = PopObserver(sim)
        while sim.time < 140:
            sim.run(seconds=sim.world.dt)
            observer.look()
        (opened,), (closed,) = (sim.journal.find(f"keeper.{e}") for e in ("opened", "closed"))
        assert opened.entity == closed.entity == ask(sim).keeper
        assert 60 <= opened.time < 66
        assert 120 < closed.time < 136
        assert (observer.pops, observer.doors_seen) == ([], 2)
        sim.do("teleport", to=[-38, 0])
        sim.do("look", facing=180)
        assert sim.until("entity.removed", within=120).reason == "went_home"


def test_no_keeper_has_a_body_far_from_every_player():
    with street("18:00:00", tuning={"keepers.within_m": 5}) as sim:
        sim.run(seconds=12)
        assert not sim.journal.find("keeper.stepped_out")
        assert ask(sim).shut == "closed"


def test_a_keeper_who_is_killed_never_comes_back():
    with street("18:00:00", venues=[SHOP]) as sim:
        sim.until("keeper.stepped_out", within=10)
        sim.do("kill", target="keeper-1")
        sim.run(seconds=6)
        assert ask(sim).keeper is None
        assert not sim.journal.find("keeper.closed")


@pytest.mark.rule("F2")
def test_deep_water_shuts_a_venue_and_keeps_its_keeper_in():
    with street(tuning={"keepers.come_out_s": 0}) as sim:
        sim.do("flood", at=[8, 3], radius_m=4, depth_m=0.6)
        sim.do("power_cut", at=[0, 0], radius_m=50)
        sim.run(seconds=3)
        assert (ask(sim).shut, ask(sim, "The Swan").shut) == ("flooded", "no_power")
        assert [each.entity for each in sim.journal.find("keeper.stepped_out")] == ["keeper-2"]


@pytest.mark.rule("S3")
def test_a_venue_whose_keeper_is_dead_stays_shut():
    with street(venues=[SHOP], tuning={"keepers.come_out_s": 0}) as sim:
        sim.do("power_cut", at=[0, 0], radius_m=30, seconds=3)
        sim.until("keeper.stepped_out", within=3)
        sim.do("kill", target="keeper-1")
        shut = sim.until("venue.interrupted", reason="no_keeper", within=2)
        assert shut.cause == sim.journal.find("person.died")[0].id
        sim.run(seconds=4)
        assert (ask(sim.fork()).shut, ask(sim).count) == ("no_keeper", 0)


@pytest.mark.rule("S3")
def test_a_robbed_shop_remembers_it_until_reset():
    with street(tuning={"venues.fill_s": 1}) as sim:
        usual = ask(sim).count
        assert refusal(sim, "rob", at="The Swan") == "out_of_reach"
        assert refusal(sim, "rob", at=[-30, 0]) == "no_venue"
        assert refusal(sim, "reset_venue", at="Ada's") == "not_robbed"
        sim.do("rob", at="Ada's")
        sim.run(seconds=1)
        assert refusal(sim, "rob", at="Ada's") == "already_robbed"
        remembered = population.occupancy_of(sim.world.fork(), "Ada's")
        assert remembered.robbed_by == "player"
        assert remembered.robbed_at.replace(microsecond=0) == datetime.datetime(2026, 6, 10, 12)
        assert remembered.count < usual
        sim.do("reset_venue", at="Ada's")
        sim.run(seconds=0.1)
        assert (ask(sim).robbed_by, ask(sim).count) == (None, usual)
    assert refusal(street("20:00:00"), "rob", at="Ada's") == "venue_shut"


@pytest.mark.rule("F2")
@pytest.mark.parametrize("is_cut", [True, False])
def test_a_power_cut_locks_the_shop_and_brings_its_keeper_out_until_it_ends(is_cut):
    """In the control, the cut is at the other end of the street."""
    for seed in SEEDS:
        with street(seed=seed, tuning={"world.hz": 10}) as sim:
            sim.do("power_cut", at=[8 if is_cut else -30, 0], radius_m=10, seconds=12)
            sim.run(seconds=11)
            assert sim.world.get(Ground).overlay.locked == (0,) * is_cut
            assert is_awake(sim) == is_cut
            assert not is_cut or distance(sim, "keeper-1", (8, 4)) < 3
            assert not is_awake(sim, "keeper-2")
            sim.run(seconds=7 * is_cut)
            assert not sim.world.get(Ground).overlay.locked
            assert not is_awake(sim)
            assert ask(sim).shut is None


def test_the_end_of_a_power_cut_leaves_a_scripts_lock_alone():
    with street(synctest=True) as sim:
        sim.do("lock_door", at="Ada's")
        sim.do("set_field", field="power", value=0, at=[0, 0], radius_m=99, seconds=1)
        sim.run(seconds=0.6)
        assert sim.world.get(Ground).overlay.locked == (0, 1)
        sim.run(seconds=1)
        assert sim.world.get(Ground).overlay.locked == (0,)


@pytest.mark.parametrize(
    ("venue", "complaint"),
    [
        ({"door": [0, 0]}, r"venues\[2\].door.*no building has a wall"),
        ({"hours": "whenever"}, r"venues\[2\].hours.*cannot read 'whenever'"),
        ({"kind": "pbu"}, "pub"),
        ({"name": "ADA'S"}, "one name"),
    ],
)
def test_a_badly_sketched_venue_is_an_error_at_its_key(venue, complaint):
    with pytest.raises(InputError, match=complaint):
        street(venues=[SHOP, PUB | venue])


def test_asking_changes_nothing_and_a_wrong_name_is_an_error():
    with street() as sim:
        before = sim.world.digest()
        assert population.occupancy_of(sim.world, (27, 0)).name == "The Swan"
        assert sim.world.digest() == before
        with pytest.raises(InputError, match="Ada's"):
            ask(sim, "Adas")


@pytest.mark.rule("S3")
def test_residents_are_counted_in_or_turned_away():
    def lunchtime(**tuning):
        scene = simulate(
            start="2026-06-10T12:30:00", duration=25, tuning={"world.hz": 10, **tuning}
        )
        scene.run()
        entered, refused = (
            [r for r in scene.journal.find(f"venue.{e}") if r.entity.startswith("resident")]
            for e in ("entered", "refused")
        )
        return entered, refused

    entered, _ = lunchtime()
    none, refused = lunchtime(
        **{f"venue.{k}.capacity": 0 for k in ("shop", "cafe", "restaurant", "pub")}
    )
    assert entered
    assert not none
    assert {record.reason for record in refused} == {"full"}


@pytest.mark.rule("F2")
def test_a_power_cut_reaches_only_so_many_venues_a_frame():
    sim = street(tuning={"venues.switched_a_frame": 1})
    sim.do("power_cut", at=[0, 0], radius_m=100, seconds=2)
    first = sim.until("venue.interrupted", within=2)
    twin = sim.fork()
    for each in (sim, twin):
        each.run(seconds=4)
    assert [r.frame - first.frame for r in sim.journal.find("venue.interrupted")] == [0, 1]
    assert len(sim.journal.find("venue.resumed")) == len(sim.journal.find("door.unlocked")) == 2
    assert twin.digest() == sim.digest()
