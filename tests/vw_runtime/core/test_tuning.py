import math
from typing import ClassVar

import attrs
import pytest

from tests.vw_runtime.core.probes import registry_of
from vw_runtime import InputError, Settings, World, setting


@attrs.frozen
class Walking(Settings):
    speed_mps: float = setting(1.3, "How fast.", high=10.0)
    lanes: int = setting(2, "How many abreast.", low=1)
    polite: bool = setting(True, "Whether to give way.")
    side: str = setting("right", "Which side to keep.", choices=("left", "right"))


@attrs.frozen
class Noise:
    category: ClassVar[str] = "noise"

    name: str
    radius_m: float = setting(10.0, "How far it carries.")


def tuned(overrides):
    return World(registry=registry_of(Walking, Noise("shot", 80.0)), tuning=overrides)


def test_an_override_reaches_its_own_world_and_leaves_the_other_defaults():
    assert tuned({"walking.lanes": 3}).get(Walking) == Walking(lanes=3)
    assert tuned({}).get(Walking) == Walking()


def test_a_definition_is_tuned_by_category_and_name():
    assert tuned({}).tuning["noise.shot.radius_m"] == 80.0
    assert tuned({"noise.shot.radius_m": 5}).tuning.all(Noise) == {"shot": Noise("shot", 5.0)}


def test_a_number_takes_the_type_of_its_default():
    walking = tuned({"walking.speed_mps": 2, "walking.lanes": 3.0}).get(Walking)
    assert repr((walking.speed_mps, walking.lanes)) == "(2.0, 3)"


@pytest.mark.parametrize(
    ("key", "value", "problem"),
    [
        ("walking.sped_mps", 1, "did you mean 'walking.speed_mps'"),
        ("walking.speed_mps", "fast", "must be a number, not 'fast'"),
        ("walking.speed_mps", True, "must be a number, not True"),
        ("walking.speed_mps", 11, "must be from 0 to 10, not 11"),
        ("walking.speed_mps", math.nan, "must be from 0 to 10, not nan"),
        ("walking.lanes", 1.5, "must be a whole number"),
        ("walking.lanes", 0, "must be from 1"),
        ("walking.polite", 1, "must be true or false"),
        ("walking.side", "lfet", "did you mean 'left'"),
    ],
)
def test_a_bad_override_is_refused_with_its_key_and_the_remedy(key, value, problem):
    with pytest.raises(InputError, match=f"{key}.*{problem}"):
        tuned({key: value})


def test_a_key_can_be_described():
    assert tuned({}).tuning.describe("walking.speed_mps").about == "How fast."


def test_kernels_get_the_numbers_as_one_record_of_64_bit_fields():
    world = tuned({"walking.lanes": 5})
    row = world.tuning.row(world.get(Walking))
    assert row.item() == (1.3, 5, 1)
    assert row.dtype == [("speed_mps", "f8"), ("lanes", "i8"), ("polite", "i8")]


@pytest.mark.parametrize("seed", [1.0, "1", True, 2**63])
def test_a_seed_is_a_whole_number_of_63_bits(seed):
    with pytest.raises(InputError, match="a seed is a whole number"):
        World(seed)


def test_worlds_rows_have_their_own_numbers_and_one_dtype_which_kernels_know_at_a_glance():
    worlds = tuned({}), tuned({"walking.lanes": 3})
    usual, wide = (world.tuning.row(world.get(Walking)) for world in worlds)
    assert (usual["lanes"], wide["lanes"]) == (2, 3)
    assert usual.dtype is wide.dtype
    assert bytes(wide.data) == wide.tobytes()
