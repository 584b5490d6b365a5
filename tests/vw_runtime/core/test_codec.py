"""What a snapshot can hold, exactly, and what it refuses."""

import enum
import math
from collections import defaultdict, deque

import attrs
import numpy as np
import orjson
import pytest

from tests.vw_runtime.core.probes import registry_of
from vw_runtime import Entity, InputError, Phase, StateError, System, World, derived

pytestmark = pytest.mark.rule("D3")


class Mood(enum.Enum):
    CALM = 1
    SCARED = 2


@attrs.define
class Task:
    steps: int = 0


@attrs.define
class Flee(Task):
    speed_mps: float = 3.0


@attrs.frozen
class Spot:
    x: float


@attrs.define
class Box(Entity):
    held: object = None


@attrs.define(slots=False)
class Loose:
    declared: int = 0


@attrs.define
class Unset:
    later: int = attrs.field(init=False)


@attrs.define
class Index(System):
    names: list[str] = attrs.Factory(list)
    lookup: object = derived()

    def attach(self, world):
        self.lookup = self.names.index


TYPES = (Box, Mood, Task, Flee, Spot, Loose, Unset)
TABLE = np.array(
    [(1.5, -2, (0.0, math.inf), "é")], [("x", "f8"), ("n", "i8"), ("at", "f8", 2), ("s", "U3")]
)


def holding(value, types=TYPES):
    world = World(registry=registry_of(*types))
    world.add(Box(value, name="box"))
    return world


def held_by(world):
    return world.find(world.named("box")).held


def restored_with(world, *types):
    return World.restore(world.snapshot(), registry=registry_of(*types), source="saved.bin")


@pytest.mark.parametrize(
    "value",
    [
        [None, True, 1, 1.0, "1", b"\x00\xff", "päivää\n"],
        [math.inf, -math.inf, math.nan, -0.0, 5e-324, 0.1 + 0.2, 1e15, 1.7976931348623157e308],
        [2**63 - 1, 2**63, -(2**63), 10**40],
        ((), (1, [2, (3,)])),
        {"z": 1, "a": 2, (1, 2): 3, Mood.CALM: 4, "$": "dict"},
        deque([1, 2], maxlen=3),
        [{1, 2, 3}, frozenset({4})],
        [Mood.SCARED, Phase.NONE, Phase.ALL, Phase.CONTROL | Phase.PHYSICS],
        [Task(1), Flee(2, 4.5), Spot(-0.0)],
    ],
    ids=repr,
)
def test_values_come_back_with_their_exact_type_bits_and_order(value):
    world = holding(value)
    twin = world.fork()
    assert repr(held_by(twin)) == repr(value)
    assert twin.digest() == world.digest()


@pytest.mark.parametrize(
    "array",
    [TABLE, TABLE[:0], TABLE["x"], np.arange(12).reshape(3, 4).T[::2], np.array(-0.0)],
    ids=["table", "empty", "column", "strided", "scalar"],
)
def test_an_array_comes_back_as_a_writable_copy(array):
    copy = held_by(holding(array).fork())
    assert (copy.dtype, copy.shape, copy.tobytes()) == (array.dtype, array.shape, array.tobytes())
    assert copy.flags.writeable
    assert not np.shares_memory(copy, array)


def test_values_that_python_calls_equal_have_different_digests():
    values = [0, 0.0, -0.0, False, None, math.inf, math.nan, [0], (0,), np.zeros(1), np.ones(1)]
    assert len({holding(value).digest() for value in values}) == len(values)


def test_a_numpy_scalar_is_stored_as_the_python_number_that_the_jit_would_give():
    scalars = [np.float64(0.1), np.int64(3), np.True_]
    assert holding(scalars).digest() == holding([0.1, 3, True]).digest()


def test_a_set_has_one_digest_whatever_its_order():
    forwards, backwards = {(0, b"a")}, set()
    forwards |= {(n, bytes([n])) for n in range(200)}
    for member in sorted(forwards, reverse=True):
        backwards.add(member)
    assert list(forwards) != list(backwards)
    assert holding(forwards).digest() == holding(backwards).digest()


def test_enum_members_are_stored_by_name_so_they_can_be_renumbered():
    renumbered = enum.Enum("Mood", {"SCARED": 1, "CALM": 2})
    assert held_by(restored_with(holding(Mood.SCARED), Box, renumbered)) is renumbered.SCARED


@pytest.mark.parametrize(
    ("value", "problem"),
    [
        (object(), "a object is no state"),
        (lambda: 1, "a function is no state"),
        ((n for n in ()), "a generator is no state"),
        (defaultdict(list), "a defaultdict is no state"),
        (np.float32(1), "a float32 is no state"),
        (np.array([None]), "a ndarray is no state"),
        (np.zeros(1, np.dtype([("a", "u1"), ("b", "f8")], align=True)), "this array has gaps"),
        (attrs.make_class("Hide", [], (Task,))(), r"Hide is not registered; call registry\.add"),
        (enum.Enum("Colour", "RED").RED, "Colour is not registered"),
        (Unset(), r"Unset\.later was never given a value"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_could_not_come_back_is_refused_with_its_path(value, problem):
    with pytest.raises(StateError, match=rf"cannot store box\.held\[1\]: {problem}"):
        holding([0, value]).snapshot()


@pytest.mark.parametrize("shared", [[], {}, set(), Task(), np.zeros(2)], ids=repr)
def test_a_mutable_object_held_in_two_places_is_refused(shared):
    world = holding(shared)
    world.add(Box((shared,), name="other"))
    with pytest.raises(StateError, match=r"other\.held\[0\]: .* held in two places"):
        world.snapshot()


def test_a_view_is_refused_beside_its_array_but_not_beside_another_column():
    with pytest.raises(StateError, match="shares memory"):
        holding([TABLE, TABLE["x"]]).snapshot()
    assert held_by(holding([TABLE["x"], TABLE["n"]]).fork())[1].tolist() == [-2]


def test_a_frozen_value_may_be_shared():
    assert held_by(holding([Spot(1.0)] * 2).fork()) == [Spot(1.0), Spot(1.0)]


def test_an_undeclared_attribute_is_refused():
    loose = Loose()
    loose.secret = 1
    with pytest.raises(StateError, match=r"Loose\.secret is not declared"):
        holding(loose).snapshot()


def test_a_derived_field_is_not_stored_and_its_system_rebuilds_it():
    world = World(registry=registry_of(Index))
    world.get(Index).names += ["ann", "bob"]
    assert b"lookup" not in orjson.dumps(world.encode_state()[0])
    assert world.fork().get(Index).lookup("bob") == 1


def test_a_change_in_a_system_shows_in_that_systems_frame_digest_alone():
    world = World(registry=registry_of(Index))
    before = world.frame_digests()
    world.get(Index).names.append("ann")
    assert [name for name, now in world.frame_digests().items() if now != before[name]] == ["index"]


def test_a_fork_shares_nothing_mutable_and_keeps_the_seed_and_tuning():
    world = World(7, registry=registry_of(Box), tuning={"world.hz": 60})
    world.add(Box([1], name="box"))
    twin = world.fork()
    held_by(twin).append(2)
    assert (held_by(world), twin.seed, twin.dt) == ([1], 7, 1 / 60)


def test_a_field_added_since_the_snapshot_starts_from_its_default():
    grown = attrs.make_class("Task", {"steps": attrs.field(), "log": attrs.field(factory=list)})
    assert held_by(restored_with(holding(Task(2)), Box, grown)) == grown(2, [])


@pytest.mark.parametrize(
    ("types", "problem"),
    [
        ([], "it needs the value 'task'"),
        ([attrs.make_class("Task", [])], r"it holds Task\.steps, a field that the class lacks"),
        ([attrs.make_class("Task", ["steps", "goal"])], r"it lacks Task\.goal"),
    ],
)
def test_a_snapshot_that_does_not_fit_the_code_says_why(types, problem):
    with pytest.raises(InputError, match=rf"saved\.bin: {problem}"):
        restored_with(holding(Task()), Box, *types)
