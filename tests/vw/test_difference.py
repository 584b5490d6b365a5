import attrs
import numpy as np
import pytest

import vw
from vw.difference import first_difference
from vw_runtime import Entity, Registry, World
from vw_runtime.entities.props import Props
from vw_runtime.motion.bodies import Bodies


@attrs.define
class Box(Entity):
    held: object = None


def world_holding(value):
    registry = Registry()
    registry.add(Box)
    world = World(registry=registry)
    world.add(Box(value, name="box"))
    return world


def table(y):
    return np.array([(0, 0), (1, y)], [("x", "f8"), ("y", "f8")])


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        (0.0, -0.0, ("", "0.0", "-0.0")),
        ([1, (2, 3)], [1, (2, 4)], ("[1][1]", "3", "4")),
        ([1], [1, 2], (".length", "1", "2")),
        ({"a": 1}, {"b": 1}, ("['a']", "present", "absent")),
        (table(2), table(3), ("[1].y", "2.0", "3.0")),
        (np.eye(2), np.ones((2, 2)), ("[0, 1]", "0.0", "1.0")),
        (np.zeros(1), np.zeros(2), (".shape", "[1]", "[2]")),
    ],
)
def test_the_first_differing_value_is_named_by_its_path(left, right, expected):
    found = first_difference(world_holding(left), world_holding(right))
    assert (found.field.removeprefix("held"), found.left, found.right) == expected
    assert (found.entity, found.type) == ("box", "box")


def test_a_row_of_the_table_of_bodies_is_named_for_its_person(simulate):
    left, right = simulate(), simulate()
    bodies = right.world.get(Bodies)
    bodies.cells.x[bodies.row_of["ann"]] = 11.0
    found = first_difference(left.world, right.world)
    assert (found.place, found.left, found.right) == ("ann.x", "10.0", "11.0")


def test_a_row_of_the_table_of_props_is_named_for_its_prop():
    with vw.Simulation(vw.load_slice("conversion")) as sim:
        sim.run(seconds=0.2)
        twin = sim.fork()
        props = twin.world.get(Props)
        x = props.rows["x"][0]
        props.rows["x"][0] += 1
        found = first_difference(sim.world.encode_state(), twin.world)
        (pose,) = sim.poses()[sim.poses()["name"] == found.entity]
        assert (pose["kind"], found.field) == ("prop", "x")
        assert pose["x"] == pytest.approx(x)


def test_equal_worlds_have_no_difference():
    assert first_difference(world_holding(table(2)), world_holding(table(2))) is None
