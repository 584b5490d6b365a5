import attrs
import pytest

from ai import Urge
from ai.life.using import Shelter
from ai.task import TimedTask
from soak.slots import SlotWarden
from soak.square import Square
from tests.scenes import actor, box, distance, mind, place, pose, simulate, sketch, tasks_started
from vw_runtime import InputError, Registry
from vw_runtime.entities.reservations import Reservations
from vw_runtime.entities.venues import Venues
from vw_runtime.fields.system import Fields
from vw_runtime.motion.bodies import Bodies
from vw_runtime.motion.errands import Destination, Errands

PASTIMES = ("sit", "buy", "smoke", "sightsee", "phone")
YARD = box(-30, -30, 30, 30)


def keen_to(*urges, **more):
    return {f"urge.{name}.weight": 5.0 * (name in urges) for name in PASTIMES} | more


def yard(*actors, objects=(), tuning=None, **tables):
    """Actors who stand about until an urge takes them."""
    sim = sketch(*actors or [actor("ann", 8, 0)], walkable=YARD, tuning=tuning or {}, **tables)
    for kind, at in objects:
        sim.do("add_object", kind=kind, at=at)
    for each in actors or [{"name": "ann"}]:
        sim.do("live_freely", target=each["name"], roam=False)
    return sim


def holders(sim):
    return sim.world.get(Reservations).holders


def seated(**tuning):
    sim = yard(actor("ann", 8, 0, personality="timid"), tuning=keen_to("sit", **tuning))
    sim.do("add_prop", at=(10, 0))
    sim.until("seat.taken", entity="ann", within=10)
    return sim


@attrs.define
class Yawn(TimedTask):
    pass


def yawning(score=lambda agent: 1.0, **more):
    registry = Registry()
    registry.add(Yawn, Urge("yawn", score, lambda agent: Yawn(0.1), **more))
    return registry


@pytest.mark.rule("E8")
def test_an_urge_is_acted_on_as_often_at_any_frame_rate_or_timeslice():
    def yawns(hz, think_hz):
        tuning = keen_to() | {"world.hz": hz, "lod.near_think_hz": think_hz}
        cast = [actor(f"a{n}", 2 * n, 5) for n in range(6)]
        sim = yard(*cast, tuning=tuning, registry=yawning(weight=0.2))
        sim.run(seconds=30)
        return len(sim.journal.find("task.started", task="yawn"))

    counts = [yawns(30, 4), yawns(60, 4), yawns(30, 2), yawns(30, 5)]
    assert 24 <= min(counts) <= max(counts) <= min(min(counts) + 3, 48)  # 36 are expected.


@pytest.mark.rule("E8")
def test_near_people_deliberate_two_to_five_times_a_second_and_not_all_at_once():
    asked = []
    registry = yawning(lambda a: asked.append((a.name, a.world.frame)) or 0.0, priority=25)
    sim = yard(*(actor(f"a{n}", 2 * n, 5) for n in range(8)), registry=registry)
    sim.run(seconds=1)
    asked.clear()
    sim.run(seconds=2)
    assert 4 <= sum(name == "a0" for name, _ in asked) <= 10
    assert len({frame for _, frame in asked}) > 20


@pytest.mark.rule("E8")
def test_a_choice_is_journalled_with_its_odds():
    sim = yard(objects=[("bench", (10, 0))], tuning=keen_to("sit", "phone"))
    odds = sim.until("task.started", reason="urge", within=5).fields["odds"]
    assert set(odds) == {"sit", "phone"}
    assert sum(odds.values()) == pytest.approx(1.0, abs=0.01)


@pytest.mark.rule("E8")
@pytest.mark.parametrize(("due_s", "verdict"), [(600.0, "happened"), (40.0, "would_be_late")])
def test_only_someone_with_time_in_hand_stops(due_s, verdict):
    def expect_her(agent):  # As the population does for a resident.
        errand = Destination(0, -25.0, 0.0, due_s)
        agent.world.get(Errands).destinations.setdefault(agent.row, errand)
        return 0.0

    sim = yard(objects=[("bench", (10, 0))], tuning=keen_to("sit"), registry=yawning(expect_her))
    sim.run(seconds=3)
    assert sim.why_not("ann", "sit").verdict == verdict


@pytest.mark.rule("E8")
def test_residents_are_given_their_time_and_most_of_the_street_keeps_walking():
    sim = simulate(city={"radius_m": 200}, tuning={"life.scale": 100.0})
    sim.run(seconds=12)
    errands = sim.world.get(Errands)
    assert errands.destinations
    assert all(-60 < errands.spare_s(sim.world, row) < 3600 for row in errands.destinations)
    poses = sim.poses()
    near = poses[(poses["kind"] == "ped") & (poses["tier"] == "near")]["activity"].tolist()
    assert 0.55 < (near.count("wander") + near.count("errand")) / len(near) < 0.85
    assert list(SlotWarden(sim).look()) == []


@pytest.mark.rule("E8")
def test_over_twenty_seeds_more_sit_in_the_afternoon_than_at_night():
    def sat(start, seed):
        tuning = keen_to(**{"urge.sit.weight": 2.0})
        sim = yard(objects=[("bench", (10, 0))], tuning=tuning, start=start, seed=seed)
        sim.run(seconds=1)
        return "sit" in tasks_started(sim, "ann")

    day, night = (sum(sat(f"2026-06-13T{h}:00:00", n) for n in range(20)) for h in ("14", "03"))
    assert day >= 13 > 6 >= night


@pytest.mark.rule("E8", "Y3")
@pytest.mark.parametrize(
    ("verdict", "weight", "command"),
    [
        ("scripted", 0.001, ("live_freely", {"on": False})),
        ("busy", 0.001, ("walk_to", {"to": (-25, 0)})),
        ("no_wish", 0.0, None),
        ("nothing_on_offer", 0.001, ("teleport", {"to": (-28, 0)})),
        ("not_yet", 0.001, None),
    ],
)
def test_why_not_names_what_stands_between_ann_and_the_bench(verdict, weight, command):
    sim = yard(objects=[("bench", (10, 0))], tuning=keen_to(**{"urge.sit.weight": weight}))
    if command:
        sim.do(command[0], target="ann", **command[1])
    sim.run(seconds=1)
    assert sim.why_not("ann", "sit").verdict == verdict


@pytest.mark.rule("E8")
def test_a_pressing_urge_interrupts_a_pastime_and_has_the_fields_change_as_its_cause():
    def shelter(agent):
        return Shelter.near(agent, "water_depth", until_below=0.01)

    registry = Registry()
    registry.add(Urge("wade", lambda agent: agent.field("water_depth"), shelter, priority=25))
    objects, tuning = [("bench", (10, 0)), ("shelter", (14, 0))], {"urge.wade.weight": 50.0}
    sim = yard(objects=objects, tuning=keen_to("sit", **tuning), registry=registry)
    sim.until("seat.taken", within=10)
    sim.do("flood", at=(10, 0), radius_m=20, depth_m=0.05, seconds=8)
    assert sim.until("task.ended", task="sit", within=2).fields["by"] == "shelter"
    assert "flood" in str(sim.why("ann", event="shelter"))
    assert sim.until("task.ended", task="shelter", within=10).reason == "passed"


@pytest.mark.rule("E9")
def test_a_bench_seats_two_and_no_more():
    cast = [actor(name, 8, y) for name, y in (("ann", 0), ("bob", 2), ("cal", 4))]
    sim = yard(*cast, objects=[("bench", (10, 0))], tuning=keen_to("sit"))
    sim.run(seconds=8)
    assert sorted(r.fields["seat"] for r in sim.journal.find("seat.taken")) == [
        "prop-1/0",
        "prop-1/1",
    ]


@pytest.mark.rule("E9")
@pytest.mark.parametrize(
    ("reason", "commands"),
    [
        ("removed", [("remove", {"target": "ann"})]),
        ("pre_empted", [("gunshot", {})]),
        ("object_gone", [("remove", {"target": "prop-1"})]),
        ("object_gone", [("damage_prop", {"target": "prop-1", "amount": 1.0})]),
        ("displaced", [("teleport", {"target": "ann", "to": (-9, 0)})]),
        (
            "downshifted",
            [("release", {"target": "ann"}), ("set_tier", {"target": "ann", "tier": "mid"})],
        ),
    ],
)
def test_whatever_ends_a_sit_frees_the_slot(reason, commands):
    sim = seated()
    for name, arguments in commands:
        sim.do(name, **arguments)
    assert sim.until("task.ended", task="sit", within=3).reason == reason
    assert holders(sim) == {}


@pytest.mark.rule("E9")
@pytest.mark.parametrize(("buildings", "sits"), [([], True), ([box(12, -9, 18, 9)], False)])
def test_nobody_goes_round_a_building_for_a_bench(buildings, sits):
    sim = yard(objects=[("bench", (22, 0))], tuning=keen_to("sit"), buildings=buildings)
    sim.run(seconds=3)
    assert ("sit" in tasks_started(sim, "ann")) == sits


@pytest.mark.rule("E9")
def test_a_sitter_stays_while_the_bench_is_converted():
    sim = seated()
    for action in ("to_dummy", "to_real"):
        sim.do("convert_prop", target="prop-1", action=action)
        sim.run(seconds=2)
    assert list(holders(sim).values()) == ["ann"]
    assert not sim.journal.find("seat.freed")


@pytest.mark.rule("E9")
def test_a_line_shuffles_forward_and_is_served_in_order_through_a_snapshot():
    cast = [actor(name, 12 + n, 2) for n, name in enumerate(("ann", "bob", "cal"))]
    tuning = keen_to("buy", **{"life.buy_s": 3, "life.drops_food": 1.0})
    sim = yard(*cast, objects=[("counter", (10, 0))], tuning=tuning)
    sim.run(seconds=3)
    joined = [record.entity for record in sim.journal.find("task.started", task="queue")]
    sim, stood = type(sim).restore(sim.snapshot()), []
    for name in joined:
        stood.append(place(sim, joined[-1])[0])
        assert sim.until("purchase.made", within=12).entity == name
        assert distance(sim, name, (11, 0)) < 0.5
    assert len(stood) == 3
    assert stood[0] > stood[2] + 0.5
    assert len(sim.journal.find("food.dropped")) == 3


@pytest.mark.rule("E9")
@pytest.mark.parametrize(("hours", "served"), [("24/7", True), ("Su 08:00-09:00", False)])
def test_a_shop_serves_only_while_it_is_open_and_counts_its_customer(hours, served):
    shop = {"name": "Stores", "door": [10, 5], "kind": "shop", "hours": hours}
    city = {"walkable": YARD, "buildings": [box(0, 5, 20, 15)], "venues": [shop]}
    scene = {"city": city, "population": {"ambient": False}, "actor": [actor("ann", 10, 0)]}
    sim = simulate(tuning=keen_to("buy", **{"life.buy_s": 2}), **scene)
    sim.do("live_freely", target="ann", roam=False)
    sim.run(seconds=12)
    told = [
        r.event for r in sim.journal.find(entity="ann") if r.event.startswith(("venue", "purchase"))
    ]
    assert (told == ["venue.entered", "purchase.made", "venue.left"]) == served
    assert ("queue" in tasks_started(sim, "ann")) == served
    assert not any(sim.world.get(Venues).visits.values())


@pytest.mark.rule("E9")
@pytest.mark.parametrize(
    ("urge", "kind", "activity", "item"),
    [("smoke", "pub_door", "smoke", "cigarette"), ("sightsee", "sight", "watch", None)],
)
def test_people_walk_to_a_slot_before_they_are_seen_to_use_it(urge, kind, activity, item):
    sim = yard(objects=[(kind, (15, 0))], tuning=keen_to(urge, **{"life.smokers": 1.0}))
    sim.until("task.started", task=urge, within=10)
    assert pose(sim, "ann")["activity"] == "walk_to"
    sim.run(seconds=7)
    assert (pose(sim, "ann")["activity"], mind(sim, "ann").item) == (activity, item)


@pytest.mark.rule("E8")
def test_the_timid_keep_away_from_where_others_were_afraid_and_the_stoic_and_armed_do_not():
    cast = actor("ann", 8, 0, personality="timid"), actor("bob", 8, 4, personality="stoic")
    constable = actor("cal", 8, -4, personality="timid", archetype="police")
    sim = yard(*cast, constable, tuning=keen_to(**{"urge.keep_away.weight": 5.0}))
    sim.world.get(Fields).lay(sim.world, "fear", 0.2, (2, 0, 20), 30, None, fades=True)
    sim.run(seconds=8)
    assert distance(sim, "ann", (2, 0)) > 10
    assert (place(sim, "bob"), place(sim, "cal")) == ((8, 4), (8, -4))


def test_a_call_does_not_stop_a_walker():
    sim = yard(tuning=keen_to("phone"))
    sim.do("wander", target="ann")
    sim.until("task.started", task="phone", within=5)
    sim.run(seconds=2)
    bodies = sim.world.get(Bodies)
    assert bodies.cells.speed[bodies.row_of["ann"]] > 0.5
    assert mind(sim, "ann").item == "phone"


def test_an_object_needs_a_known_kind_and_room():
    sim = yard()
    with pytest.raises(InputError, match="did you mean 'counter'"):
        sim.do("add_object", kind="countre", at=(0, 0))
    sim.do("add_object", kind="counter", at=(90, 0))
    assert sim.until("command.refused", within=1).reason == "no_room"


@pytest.mark.rule("E9")
def test_three_minutes_of_interruptions_leak_nothing():
    square = Square(seed=1, hz=15)
    assert list(square.live(seconds=180, interrupt_every_s=5)) == []
    assert all(square.counts[task] for task in ("sit", "queue", "buy", "ended pre_empted"))


def test_the_soak_sees_a_leak_a_shared_slot_and_someone_stuck():
    sim = seated()
    warden = SlotWarden(sim)
    assert list(warden.look()) == []
    holders(sim)["prop-1/0"] = "bob"
    warden.longest_allowed_s = 0.5
    sim.run(seconds=1)
    assert [breach.split(":")[0] for breach in warden.look()] == ["shared", "leaked", "stuck"]
