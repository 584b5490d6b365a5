import attrs
import pytest

from tests.vw_runtime.core.probes import registry_of
from vw_runtime import Command, Entity, InputError, StoryEvent, System, World, WorldError


@attrs.frozen
class WalkTo(Command):
    pass


@attrs.define
class StreetLamp(Entity):
    registered_as = "lamp"


@attrs.define
class GasLamp(StreetLamp):
    pass


@attrs.define
class Census(System):
    count: int = 0


def test_a_class_is_registered_under_its_snake_case_name_unless_it_chooses_one():
    registry = registry_of(WalkTo, StreetLamp, GasLamp)
    assert registry.find("command", "walk_to") is WalkTo
    assert registry.all("entity") == {"lamp": StreetLamp, "gas_lamp": GasLamp}


def test_registering_the_same_thing_again_is_harmless():
    registry = registry_of(WalkTo, WalkTo, StoryEvent("a.b", "So."), StoryEvent("a.b", "So."))
    assert (list(registry.all("command")), list(registry.all("event"))) == (["walk_to"], ["a.b"])


def test_two_things_cannot_share_a_name():
    with pytest.raises(InputError, match="entity name 'lamp' is taken"):
        registry_of(StreetLamp, attrs.make_class("Lamp", [], (Entity,)))


@pytest.mark.parametrize("thing", [dict, "lamp", WalkTo(), print])
def test_only_attrs_classes_enums_and_definitions_can_be_registered(thing):
    with pytest.raises(InputError, match="cannot register"):
        registry_of(thing)


@pytest.mark.parametrize(
    ("category", "name", "advice"),
    [
        ("command", "Walkto", "did you mean 'walk_to'"),
        ("command", "zzz", "choose from walk_to"),
        ("entity", "lamp", "there are none"),
    ],
)
def test_an_unknown_name_is_answered_with_the_valid_ones(category, name, advice):
    with pytest.raises(InputError, match=f"unknown {category} '{name}'; {advice}"):
        registry_of(WalkTo).find(category, name)


def test_a_world_works_from_a_copy_of_the_registry():
    registry = registry_of()
    world = World(registry=registry)
    registry.add(Census)
    assert registry.categories() == ["system"]
    with pytest.raises(WorldError, match="has no Census; register it first"):
        world.fork().get(Census)


def test_worlds_from_one_registry_have_systems_of_their_own():
    registry = registry_of(Census)
    first, second = World(registry=registry), World(registry=registry)
    first.get(Census).count += 1
    assert second.get(Census).count == 0
