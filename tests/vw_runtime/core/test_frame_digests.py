import attrs
import numpy as np
import pytest

from vw_runtime import Entity, Phase, Registry, System, World
from vw_runtime.core import fingerprints


@attrs.define
class Lamp(Entity):
    watts: float = 40.0


@attrs.define(eq=False)
class Ledger(System):
    held: object = None


@pytest.fixture
def world():
    registry = Registry()
    registry.add(Lamp, Ledger)
    with World(registry=registry) as world:
        yield world


def changed(before, after):
    return [name for name in before if before[name] != after[name]]


def test_a_field_of_an_entity_in_a_bucket_shows_in_that_very_frame(world):
    lamp = world.find(world.add(Lamp(), Phase.CONTROL))
    before = world.frame_digests()
    lamp.watts += 1e-9
    assert changed(before, world.frame_digests()) == ["entities"]


@pytest.mark.parametrize(
    ("first", "second"),
    [([1], [2]), ({1}, {2}), (1 << 70, 1 << 71), (np.zeros(3), np.ones(3)), ({(1, 2): 0}, {})],
)
def test_whatever_a_system_holds_changes_its_digest_and_no_other(world, first, second):
    world.get(Ledger).held = first
    before = world.frame_digests()
    world.get(Ledger).held = second
    assert changed(before, world.frame_digests()) == ["ledger"]


def test_an_interrupt_in_the_middle_of_a_digest_is_not_swallowed(world, monkeypatch):
    def interrupt(_cls):
        raise KeyboardInterrupt

    monkeypatch.setattr(fingerprints, "_simplifier", interrupt)
    with pytest.raises(KeyboardInterrupt):
        world.frame_digests()
