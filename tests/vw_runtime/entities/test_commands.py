import pytest

from tests.scenes import actor, pose, sketch


def test_a_long_teleport_fades_the_camera_for_a_frame_and_a_short_one_does_not():
    sim = sketch()
    sim.step()
    faded = []
    for to in [(10, 0), (90, 0), (90, 1)]:
        sim.do("teleport", to=to)
        sim.step()
        faded.append(sim.camera.faded)
        assert (sim.camera.x, sim.camera.y) == to
    assert faded == [False, True, False]


def test_the_camera_swings_behind_a_walking_player_until_it_is_told_where_to_look():
    sim = sketch(player={"facing": 90})
    sim.do("walk_to", to=(-80, 0))
    sim.run(seconds=10)
    assert sim.camera.facing == pytest.approx(180, abs=1)
    sim.do("look", facing=-45)
    sim.run(seconds=2)
    assert sim.camera.facing == 315


def test_an_actor_faces_as_written_and_turns_on_command():
    sim = sketch(actor("ann", 5, 5, facing=180))
    assert pose(sim, "ann")["heading"] == 180
    sim.do("look", target="ann", facing=30)
    sim.step()
    assert pose(sim, "ann")["heading"] == pytest.approx(30)


def test_traits_can_be_set_and_removed():
    sim = sketch(player={"traits": {"coat": "red", "hat": "felt"}})
    sim.do("set_trait", key="coat", value="blue")
    sim.do("set_trait", key="hat")
    sim.step()
    assert sim.world.find(sim.world.named("player")).traits == {"coat": "blue", "hat": None}


@pytest.mark.rule("D4")
def test_a_command_for_someone_who_has_gone_is_refused_in_the_journal():
    sim = sketch(actor("ann", 5, 5))
    sim.do("remove", target="ann")
    sim.do("walk_to", target="ann", to=(0, 0))
    sim.step()
    assert sim.journal.find("command.refused")[0].reason == "nobody_there"


def test_removing_a_persons_entity_through_the_world_frees_their_body():
    sim = sketch(actor("ann", 5, 5, goal=[50, 5]))
    sim.step()
    sim.world.remove(sim.world.named("ann"))
    sim.step()
    assert sim.poses()["name"].tolist() == ["player"]


def test_a_command_makes_an_ambient_person_script_owned():
    sim = sketch(ambient=True, tuning={"lod.mid_budget": 0})
    sim.run(seconds=1)
    poses = sim.poses()
    name = str(poses["name"][poses["tier"] == "far"][0])
    sim.do("walk_to", target=name, to=(2, 0))
    assert sim.until("walk.arrived", within=200).entity == name


def test_commands_default_to_the_first_player_who_is_still_present():
    sim = sketch(player=[{"name": "a"}, {"name": "b", "at": [9, 9]}])
    sim.do("remove", target="a")
    sim.do("gunshot")
    assert sim.until("stimulus.raised", within=1).fields["x"] == 9
