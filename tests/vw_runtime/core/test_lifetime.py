"""Handles and names, adding, removing and shutting down."""

import gc

import attrs
import pytest

from tests.vw_runtime.core.probes import HOOKS, Probe, doing, registry_of, scripted_world
from vw_runtime import Answer, Entity, Handle, HookError, Phase, System, World, WorldError


@attrs.define
class Keeper(System):
    handles: list[Handle] = attrs.Factory(list)
    pool: list[Entity] = attrs.Factory(list)


@pytest.mark.rule("W1")
def test_a_handle_and_a_name_find_their_entity(world):
    probe = Probe(name="ann")
    handle = world.add(probe)
    assert world.find(handle) is probe
    assert world.named("ann") == probe.handle == handle


@pytest.mark.rule("W1")
def test_a_stale_handle_finds_nothing_and_changes_nothing(world, add):
    stale = add("ann")
    world.remove(stale)
    fresh = add("ann")
    assert world.find(stale) is None
    assert world.enable(stale, Phase.ALL) is world.remove(stale) is Answer.STALE_HANDLE
    assert world.find(fresh) is not None
    assert world.phases(fresh) is Phase.NONE


@pytest.mark.rule("W1")
def test_a_recycled_entity_gets_a_new_handle_and_runs_again(world, script):
    probe = Probe(name="ann")
    first = world.add(probe)
    world.remove(first)
    world.step()
    assert world.add(probe, Phase.CONTROL) > first
    world.step()
    assert world.find(first) is None
    assert script.take()[-1] == ("control", "ann")


@pytest.mark.rule("W1", "D3")
def test_an_entity_waiting_in_a_pool_can_be_added_after_a_restore():
    world = World(registry=registry_of(Keeper))
    world.get(Keeper).pool.append(Entity(name="ann"))
    twin = world.fork()
    assert twin.find(twin.add(twin.get(Keeper).pool.pop())).name == "ann"


@pytest.mark.rule("W1")
def test_an_entity_has_one_owner_until_it_is_released(world):
    probe = Probe()
    handle = world.add(probe)
    with pytest.raises(WorldError, match="belongs to a world"):
        World().add(probe)
    world.remove(handle)
    with pytest.raises(WorldError, match="belongs to a world"):
        world.add(probe)


@pytest.mark.rule("W1")
def test_a_handle_finds_nothing_in_another_world_or_a_fork_but_a_name_does(world, add):
    handle = add("ann")
    other, twin = World(), world.fork()
    other.add(Entity())
    assert other.find(handle) is twin.find(handle) is None
    assert twin.find(twin.named("ann")).name == "ann"
    assert world.find(twin.named("ann")) is None


@pytest.mark.rule("W1")
def test_a_restore_rebinds_its_own_handles_and_never_a_strangers():
    world, stranger = World(registry=registry_of(Keeper)), World()
    world.get(Keeper).handles += [world.add(Entity(name="ann")), stranger.add(Entity())]
    twin = world.fork()
    own, foreign = twin.get(Keeper).handles
    assert twin.find(own).name == "ann"
    assert twin.find(foreign) is None
    assert twin.digest() == world.digest()


@pytest.mark.rule("W1")
def test_a_restored_world_does_not_reissue_the_handles_of_the_removed(world, add):
    gone = add("ann")
    world.remove(gone)
    world.step()
    assert world.fork().add(Probe()) > gone


@pytest.mark.rule("W1")
def test_names_are_unique_and_the_nameless_get_free_ones(world, add):
    add("probe-1")
    assert world.find(add("")).name == "probe-2"
    with pytest.raises(WorldError, match="'probe-2' is taken"):
        add("probe-2")


def test_only_an_entity_can_be_added(world):
    with pytest.raises(WorldError, match="Entity subclasses"):
        world.add(Probe)


@pytest.mark.rule("W6")
@pytest.mark.parametrize("hook", HOOKS)
def test_a_marked_entity_gets_no_further_hook_in_this_phase_or_a_later(world, add, script, hook):
    add("ann", Phase.ALL)
    bob = add("bob", Phase.ALL)
    script.on(hook, "ann", doing(lambda w: w.remove(bob)))
    world.step()
    got = [called for called, name in script.take() if name == "bob"]
    assert got == [*HOOKS[: HOOKS.index(hook)], "retire", "release"]


@pytest.mark.rule("W6")
def test_a_marked_entity_can_be_found_until_the_frame_ends(world, add, script):
    add("ann", Phase.ALL)
    bob, seen = add("bob"), []
    script.on("control", "ann", doing(lambda w: w.remove(bob)))
    script.on("post_pre_render", "ann", lambda w: seen.append(w.find(bob).name))
    world.step()
    assert seen == ["bob"]
    assert world.find(bob) is world.named("bob") is None


@pytest.mark.rule("W6")
def test_asking_twice_removes_once(world, add, script):
    ann, answers = add("ann", Phase.CONTROL), []
    script.on("control", "ann", lambda w: answers.extend([w.remove(ann), w.remove(ann)]))
    world.step()
    assert answers == [Answer.ACCEPTED, Answer.MARKED_FOR_REMOVAL]
    assert script.take() == [("control", "ann"), ("retire", "ann"), ("release", "ann")]
    assert len(world.journal.find("entity.removed", entity="ann")) == 1


@pytest.mark.rule("W7")
def test_an_entity_added_in_a_frame_is_found_at_once_and_runs_from_the_next(world, add, script):
    def add_bob(world):
        bob = add("bob", Phase.PHYSICS)
        assert world.find(bob).name == "bob"
        assert world.enable(bob, Phase.PRE_RENDER) is Answer.ACCEPTED

    add("ann", Phase.CONTROL)
    script.on("control", "ann", add_bob)
    world.step()
    assert script.take() == [("control", "ann")]
    world.step()
    assert script.take() == [("control", "ann"), ("physics", "bob"), ("pre_render", "bob")]


@pytest.mark.rule("W7")
def test_an_entity_added_and_removed_in_one_frame_never_runs(world, add, script):
    add("ann", Phase.CONTROL)
    script.on("control", "ann", doing(lambda w: w.remove(add("bob", Phase.ALL))))
    world.step()
    world.step()
    assert [hook for hook, name in script.take() if name == "bob"] == ["retire", "release"]


@pytest.mark.rule("W8")
def test_removal_between_frames_retires_at_once_and_releases_at_the_safe_point(world, add, script):
    add("cat", Phase.POST_PRE_RENDER)
    for name in ("ann", "bob"):
        world.remove(add(name, Phase.ALL))
        assert world.named(name) is None
    assert script.take() == [("retire", "ann"), ("retire", "bob")]
    world.step()
    assert script.take() == [("post_pre_render", "cat"), ("release", "ann"), ("release", "bob")]


@pytest.mark.rule("W8")
def test_a_retire_hook_between_frames_can_add_and_remove_at_once(world, add, script):
    ann, bob = add("ann"), add("bob")
    script.on("retire", "ann", doing(lambda w: w.remove(bob), lambda w: add("cat", Phase.ALL)))
    world.remove(ann)
    assert [entity.name for entity in world.entities()] == ["cat"]
    assert world.phases(world.named("cat")) is Phase.ALL


@pytest.mark.rule("W8", "W1")
def test_shutdown_releases_the_living_and_the_retired_once(world, add, script):
    ann = add("ann", Phase.ALL)
    world.remove(add("bob"))
    world.shutdown()
    world.shutdown()
    assert sorted(name for hook, name in script.take() if hook == "release") == ["ann", "bob"]
    assert world.find(ann) is None


@pytest.mark.rule("W8")
def test_leaving_a_with_block_shuts_down(script):
    with scripted_world(script) as world:
        world.add(Probe(name="ann"))
    assert script.take() == [("retire", "ann"), ("release", "ann")]


@pytest.mark.rule("W8")
def test_a_forgotten_world_shuts_down_when_it_is_collected(script):
    scripted_world(script).add(Probe(name="ann"))
    gc.collect()
    assert script.take() == [("retire", "ann"), ("release", "ann")]


@pytest.mark.rule("W8")
@pytest.mark.parametrize("hook", ["retire", "release"])
def test_shutdown_releases_everyone_even_if_a_hook_raises(world, add, script, hook):
    add("ann")
    add("bob")
    script.on(hook, "ann", lambda w: 1 / 0)
    with pytest.raises(HookError, match="ann: ZeroDivisionError"):
        world.shutdown()
    assert [name for called, name in script.take() if called == "release"] == ["ann", "bob"]


@pytest.mark.rule("W8")
@pytest.mark.parametrize("action", [World.step, World.shutdown, World.snapshot])
@pytest.mark.parametrize("hook", [*HOOKS, "retire", "release"])
def test_a_hook_cannot_step_store_or_shut_down_its_world(world, add, script, hook, action):
    def run_every_hook():
        world.step()
        world.remove(ann)
        world.step()

    ann = add("ann", Phase.ALL)
    script.on(hook, "ann", action)
    with pytest.raises(HookError, match="WorldError: cannot"):
        run_every_hook()


@pytest.mark.rule("W8", "W1")
def test_after_shutdown_nothing_steps_and_no_handle_is_issued(world, add):
    world.shutdown()
    with pytest.raises(WorldError, match="shut down"):
        world.step()
    with pytest.raises(WorldError, match="shut down"):
        add("ann")
