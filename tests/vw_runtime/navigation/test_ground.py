import math
import random

import numpy as np
import pytest
import shapely

import vw
from tests.scenes import actor, box, distance, simulate, sketch
from tests.vw_runtime.navigation.meshes import assert_sound, cell_at, floor_of, joined, mesh_of
from vw.recording.ground import changes_at, mesh_at
from vw.recording.reader import Recording
from vw_runtime import InputError
from vw_runtime.city.model import Surface
from vw_runtime.city.sight import is_clear
from vw_runtime.city.tiles import building
from vw_runtime.city.tiles.format import COW
from vw_runtime.city.tiles.store import known_tiles
from vw_runtime.navigation.ground import Ground

WEST, EAST, INSIDE = (-50, 1), (50, 1), (15, 1)


@pytest.fixture
def sim():
    """A long yard, which a hall with a door on each side divides."""
    city = {
        "walkable": box(-100, -10, 100, 10),
        "buildings": [box(10, -10, 20, 10)],
        "doors": [[10, 0], [20.2, 3]],
    }
    with simulate(city=city, population={"ambient": False}) as made:
        yield made


def do(sim, command, **arguments):
    sim.do(command, **arguments)
    sim.step()
    return sim.world.get(Ground)


@pytest.mark.rule("N2")
def test_a_demolition_opens_the_plot_to_walking_and_sight(sim):
    ground = sim.world.get(Ground)
    before = ground.mesh, ground.sight
    do(sim, "demolish", at=INSIDE)
    assert_sound(ground.mesh)
    assert joined(ground.mesh, WEST, EAST)
    assert is_clear(ground.sight, 0.0, 0.0, 30.0, 0.0)
    assert ground.version == 1
    assert not joined(before[0], WEST, EAST)
    assert not is_clear(before[1], 0.0, 0.0, 30.0, 0.0)


@pytest.mark.rule("N2")
def test_someone_on_a_cleared_plot_can_run_from_it():
    ann = actor("ann", 0, 30, personality="timid")
    with sketch(ann, buildings=[box(10, -10, 30, 10)]) as sim:
        do(sim, "demolish", at=(20, 0))
        do(sim, "teleport", target="ann", to=(20, 0))
        do(sim, "gunshot", at=(15, 0))
        sim.run(seconds=8)
        assert distance(sim, "ann", (20, 0)) > 15


@pytest.mark.rule("N2")
def test_only_the_dirtied_tiles_are_rebuilt_and_each_is_named(sim):
    before = sim.world.get(Ground).mesh
    after = do(sim, "demolish", at=INSIDE).mesh
    (demolished,) = sim.journal.find("building.demolished")
    rebuilt = list(sim.journal.find("tile.rebuilt"))
    assert [(r.fields["row"], r.fields["column"]) for r in rebuilt] == [(-1, 0), (0, 0)]
    assert {r.cause for r in rebuilt} == {demolished.id}
    assert len({r.fields[name] for r in rebuilt for name in ("was", "tile")}) == 4
    assert (before.tile_cells != after.tile_cells).any(axis=1).sum() == 2


@pytest.mark.rule("N2")
def test_an_obstacle_blocks_for_a_while_and_rebuilds_nothing(sim):
    before = sim.world.get(Ground).mesh
    ground = do(sim, "place_obstacle", at=(-31, 0), radius_m=10, seconds=1)
    assert_sound(ground.mesh)
    assert floor_of(ground.mesh).distance(shapely.Point(-31, 0)) == pytest.approx(10.3)
    assert not joined(ground.mesh, WEST, (0, 0))
    barred = ground.links[ground.links["surface"] == Surface.BARRIER]
    assert 0 < len(barred) < len(ground.links) / 4
    assert (ground.links["length_m"] == sim.city.graph.links["length_m"]).all()
    sim.run(1)
    assert ground.mesh is before
    assert ground.links is sim.city.graph.links
    assert len(list(sim.journal.find("obstacle.cleared"))) == 1
    assert not list(sim.journal.find("tile.rebuilt"))


def test_overlapping_obstacles_take_their_own_ground_and_no_more(sim):
    dice, whole, discs = random.Random(3), floor_of(sim.world.get(Ground).mesh), []
    for _ in range(25):
        x, y, radius_m = dice.randint(-40, 9), dice.randint(-10, 10), dice.choice([0.2, 1, 2.5])
        mesh = do(sim, "place_obstacle", at=(x, y), radius_m=radius_m).mesh
        corner_m = (radius_m + 0.3) / math.cos(math.pi / 8)
        discs.append(shapely.Point(x, y).buffer(corner_m, quad_segs=2))
    assert_sound(mesh)
    assert floor_of(mesh).area == pytest.approx((whole - shapely.union_all(discs)).area)


@pytest.mark.rule("N3")
def test_an_interior_is_built_on_first_need_and_joins_the_street_at_its_doors(sim):
    ground = sim.world.get(Ground)
    assert cell_at(ground.mesh, *INSIDE) is None
    assert not ground.open_interior(sim.world, *WEST)
    assert ground.open_interior(sim.world, *INSIDE)
    assert ground.open_interior(sim.world, *INSIDE)
    assert ground.version == 1
    assert_sound(ground.mesh)
    assert cell_at(ground.mesh, *INSIDE)["surface"] == Surface.INTERIOR
    assert [cell_at(ground.mesh, *at)["door"] for at in ((10, 0), (20, 3))] == [0, 1]
    assert cell_at(ground.mesh, 10, 1) is None
    assert joined(ground.mesh, WEST, EAST)
    assert cell_at(ground.mesh_for(COW), *INSIDE) is None


@pytest.mark.rule("N3")
def test_a_locked_door_shuts_its_own_doorway_until_it_is_unlocked(sim):
    ground = do(sim, "lock_door", at=(21, 3))
    ground.open_interior(sim.world, *INSIDE)
    assert_sound(ground.mesh)
    assert joined(ground.mesh, WEST, INSIDE)
    assert not joined(ground.mesh, INSIDE, EAST)
    assert joined(do(sim, "unlock_door", at=(21, 3)).mesh, INSIDE, EAST)


@pytest.mark.parametrize(
    ("command", "at", "reason"),
    [
        ("demolish", WEST, "nothing_to_demolish"),
        ("lock_door", WEST, "no_door"),
        ("unlock_door", (10, 0), "already_unlocked"),
        ("place_obstacle", (900, 0), "off_the_map"),
    ],
)
def test_a_command_with_nothing_to_act_on_is_refused(sim, command, at, reason):
    assert do(sim, command, at=at).version == 0
    assert [record.reason for record in sim.journal.find("command.refused")] == [reason]


def test_a_door_that_is_on_no_wall_is_refused():
    with pytest.raises(InputError, match=r"doors.*no building has a wall within 1 m"):
        simulate(city={"buildings": [box(10, 0, 20, 10)], "doors": [[15, 5]]})


@pytest.mark.rule("N2")
def test_a_restored_world_has_the_same_cells_and_leaves_its_original_alone(sim):
    do(sim, "place_obstacle", at=(-3, 4), seconds=0.1)
    sim.world.get(Ground).open_interior(sim.world, *INSIDE)
    do(sim, "lock_door", at=(10, 0))
    ground = do(sim, "place_obstacle", at=(31, 0), radius_m=2)
    sim.run(0.2)
    with sim.fork() as fork:
        for ours, theirs in zip(ground.mesh, fork.world.get(Ground).mesh, strict=True):
            assert np.array_equal(ours, theirs)
        do(fork, "demolish", at=INSIDE)
    assert not joined(ground.mesh, WEST, EAST)
    assert not any(table.flags.writeable for table in (*ground.mesh[4:], *mesh_of(sim.city)[4:]))


@pytest.mark.rule("N2")
def test_the_demolition_slice_passes_and_verifies_without_building_a_tile(tmp_path, monkeypatch):
    path = tmp_path / "demolition.vwr"
    with vw.Simulation(vw.load_slice("demolition"), record=path) as sim:
        sim.run()
        sim.check()
        ground = sim.world.get(Ground)
    monkeypatch.delattr(building, "rebuild_tile")
    assert vw.verify(path).finished
    with Recording(path) as recording:
        assert changes_at(recording, 0).demolished == ()
        assert changes_at(recording, recording.seconds).demolished == ground.overlay.demolished
        drawn = mesh_at(recording, recording.city(), recording.seconds)
    assert np.array_equal(drawn.edges, ground.mesh.edges)


@pytest.mark.rule("N2")
def test_a_demolition_in_the_town_builds_a_tile_a_frame_and_survives_a_fork(monkeypatch):
    sim, built, rebuild = vw.Simulation(vw.load_slice("demolition")), [], building.rebuild_tile
    monkeypatch.setattr(building, "rebuild_tile", lambda *a: built.append(sim.frame) or rebuild(*a))
    sim.city.derived(known_tiles).clear()
    do(sim, "demolish", at=(-4, -57))
    twin = sim.fork()
    for each in (sim, twin):
        each.do("demolish", at=(-4, -57))
        gone = each.until("building.demolished", within=1)
    assert len(built) > 1
    assert built == list(range(1, gone.frame))
    assert sim.journal.find("command.refused", reason="nothing_to_demolish")
    assert twin.digest() == sim.digest()
