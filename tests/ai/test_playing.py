import math

import pytest

import vw
from soak.observer import PopObserver
from tests.scenes import actor, box, distance, place, pose, simulate, sketch, tasks_started
from tests.vw_runtime.city.bake.test_levels import flyover
from vw_runtime.city.storage import city_to_bytes
from vw_runtime.city.tiles.building import with_tiles
from vw_runtime.core.progress import silently

WALL = box(-50, 5, 50, 9)


def refusals(sim):
    return [record.reason for record in sim.journal.find("command.refused")]


def stream(sim, points, **more):
    for point in points:
        sim.do("place", at=point, **more)
        sim.step()


@pytest.mark.rule("I1")
def test_a_held_stick_keeps_the_player_going_until_it_is_let_go():
    with sketch(synctest=True) as sim:
        sim.do("move", heading=0, speed=4)
        sim.run(seconds=1)
        assert pose(sim, "player")["speed"] == pytest.approx(4)
        sim.do("move", heading=90, speed=4)
        sim.run(seconds=0.5)
        sim.do("move", speed=0)
        sim.step()
        stopped = place(sim, "player")
        sim.run(seconds=0.2)
        assert place(sim, "player") == stopped == pytest.approx((3, 2), abs=0.2)
        assert tasks_started(sim, "player").count("move") == 1


@pytest.mark.rule("I1")
@pytest.mark.parametrize("speed", [2, 100])
def test_a_stick_slides_along_a_wall_and_never_through_it(speed):
    with sketch(buildings=[WALL]) as sim:
        sim.do("move", heading=60, speed=speed)
        for frame in range(150):
            if frame == 100:  # For a moment after a jump, nothing steers a body.
                sim.do("teleport", to=[place(sim, "player")[0], 4.7])
                met_wall_at = place(sim, "player")[0]
            sim.step()
            assert place(sim, "player")[1] < 5
        assert place(sim, "player")[0] > met_wall_at + 0.5


def test_a_stick_goes_round_someone_in_the_way():
    with sketch(actor("ann", 3, 0)) as sim:
        sim.do("move", heading=0)
        gaps = []
        for _ in range(180):
            sim.step()
            gaps.append(distance(sim, "player", (3, 0)))
        assert min(gaps) > 0.35
        assert place(sim, "player")[0] > 5


def test_letting_go_leaves_another_errand_alone_and_is_never_refused():
    with sketch(actor("car", 4, 0, kind="vehicle")) as sim:
        sim.do("move", heading=90)
        sim.step()
        sim.do("enter_vehicle")
        sim.do("move", speed=0)
        sim.until("vehicle.entered", within=10)
        sim.do("move", speed=0)
        sim.do("move", heading=0)
        sim.do("steer", throttle=1)
        sim.run(seconds=2)
        assert refusals(sim) == ["in_vehicle"]
        assert pose(sim, "car")["speed"] > 2


def test_only_players_are_played():
    with sketch(actor("ann", 3, 0)) as sim:
        sim.do("move", target="ann")
        sim.do("place", at=[4, 0], target="ann")
        sim.step()
        assert refusals(sim) == ["not_a_player"] * 2


@pytest.mark.rule("I2")
def test_a_host_places_the_player_in_every_frame_with_no_cut_and_no_flood():
    with sketch(synctest=True) as sim:
        sim.run(seconds=0.1)
        before = sim.journal.last_id
        stream(sim, [(0.1 * frame, 0) for frame in range(1, 21)], look=200)
        player = pose(sim, "player")
        assert (player["x"], player["speed"], player["heading"]) == pytest.approx((2, 3, 0))
        assert (sim.camera.x, sim.camera.facing, sim.camera.faded) == (2, 200, False)
        assert sim.journal.last_id - before == 2  # One task gives way to another.
        sim.run(seconds=0.6)
        assert pose(sim, "player")["speed"] == 0


@pytest.mark.rule("I2")
def test_a_placed_player_is_kept_on_walkable_ground():
    with sketch(walkable=box(-10, -10, 10, 10)) as sim:
        stream(sim, [(9, 0), (9.9, 1)], facing=45, speed=1)
        x, y = place(sim, "player")
        assert 9.5 < x < 9.9
        assert y == pytest.approx(1)
        assert math.isclose(pose(sim, "player")["heading"], 45, abs_tol=1e-3)
        stream(sim, [(20, 0)] * 30)
        assert place(sim, "player") == (x, y)
        assert refusals(sim) == ["not_walkable"]


def test_a_long_jump_is_for_teleport():
    with sketch() as sim:
        stream(sim, [(60, 0)])
        assert place(sim, "player") == (0, 0)
        assert refusals(sim) == ["too_far"]


def shop(at):
    city = {"walkable": box(-20, -20, 20, 20), "buildings": [box(-5, 3, 5, 13)], "doors": [[0, 3]]}
    return simulate(city=city, population={"ambient": False}, player={"at": at})


@pytest.mark.parametrize(("x", "goes_in"), [(0, True), (3, False)])
@pytest.mark.parametrize("by", ["move", "place"])
def test_a_player_goes_into_a_building_by_its_door(by, x, goes_in):
    with shop([x, 1]) as sim:
        if by == "move":
            sim.do("move", heading=90, speed=4)
            sim.run(seconds=1.5)
        else:
            stream(sim, [(x, 1 + frame / 10) for frame in range(40)])
        assert (place(sim, "player")[1] > 4) == goes_in
        assert len(sim.journal.find("interior.opened")) == goes_in


def test_a_player_who_starts_indoors_walks_out():
    with shop([0, 5]) as sim:
        sim.do("move", heading=270, speed=4)
        sim.run(seconds=1.5)
        assert [used.reason for used in sim.journal.find("door.used")] == ["out"]


def test_nobody_pops_around_a_player_who_is_run_or_placed_through_the_town():
    with vw.Simulation(vw.load_slice("playground")) as sim:
        sim.run(seconds=0.2)
        observer = PopObserver(sim)
        sim.do("move", heading=180, speed=5)
        for frame in range(240):
            if frame >= 120:
                sim.do("place", at=(sim.camera.x - 0.15, sim.camera.y), look=frame * 2)
            sim.step()
            observer.look()
        assert sim.camera.x < 45
        assert observer.changes > 0
        assert observer.pops == []


def test_a_placed_player_follows_a_ramp_onto_a_bridge_and_leaves_it_only_by_level(tmp_path):
    path = tmp_path / "flyover.vwcity"
    path.write_bytes(city_to_bytes(with_tiles(flyover("footway", bridge="yes"), silently)))
    tables = {"population": {"ambient": False}, "player": {"at": [0, -50]}}
    with simulate(city={"map": str(path)}, **tables) as sim:
        stream(sim, [(0, y) for y in range(-48, 1, 2)] + [(2.5, 0)])
        on_bridge = pose(sim, "player")
        stream(sim, [(2.5, 0)], level=0)
        below = pose(sim, "player")
        assert (on_bridge["level"], on_bridge["x"] < 2) == (1, True)
        assert (below["level"], below["x"]) == (0, 2.5)
