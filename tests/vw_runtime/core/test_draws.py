import attrs
import numpy as np
import pytest

from vw_runtime import Entity, Phase, World
from vw_runtime.core.draws import Draws, bell, key_of, unit
from vw_runtime.core.jit import kernel

COUNT = 40_000
STREAM = Draws(1).stream("gait")


@attrs.define
class Gambler(Entity):
    throws_a_frame: int = 1
    throws: list[float] = attrs.Factory(list)

    def control(self, world):
        for _ in range(self.throws_a_frame):
            self.throws.append(world.draws.unit("throw", self.name, len(self.throws)))


@kernel
def draw_all(stream, subjects, out):
    for row in range(subjects.size):
        out[row, 0] = unit(stream, subjects[row], row)
        out[row, 1] = bell(stream, subjects[row], row)


@pytest.mark.rule("D2")
def test_another_entity_and_its_extra_draws_shift_nobody_elses():
    def throws_of_ann(*others):
        world, ann = World(seed=3), Gambler(name="ann")
        for gambler in (*others, ann):
            world.add(gambler, Phase.CONTROL)
        for _ in range(5):
            world.step()
        return ann.throws

    assert throws_of_ann(Gambler(3, name="bob")) == throws_of_ann()
    assert len(set(throws_of_ann())) == 5


@pytest.mark.rule("D2")
def test_seed_purpose_subject_and_index_each_change_the_draw():
    keys = [(1, "a", "b", 0), (2, "a", "b", 0), (1, "b", "b", 0), (1, "a", "a", 0)]
    keys += [(1, "a", "b", 1), (1, "b", "a", 0), (1, "ab", "", 0)]
    assert len({Draws(seed).unit(*rest) for seed, *rest in keys}) == len(keys)


@pytest.mark.rule("D1")
def test_draws_are_pinned():
    draws = Draws(7)
    found = [key_of("ann"), draws.unit("gait", "ann"), draws.bell("gait", "ann", 2)]
    assert found == [5200682613324210888, 0.9353038147160873, -2.406644821166992]


@pytest.mark.parametrize(
    "draw",
    [
        lambda n: unit(STREAM, n, 0),
        lambda n: unit(STREAM, 5, n),
        lambda n: unit(STREAM, n << 32, 0),
        lambda n: unit(STREAM, n // 200, n % 200),
        lambda n: Draws(n).unit("gait"),
    ],
    ids=["subjects", "indices", "high bits", "both", "seeds"],
)
def test_neighbouring_keys_give_uniform_and_independent_draws(draw):
    values = np.array([draw(n) for n in range(COUNT)])
    assert 0 <= values.min() < values.max() < 1
    assert len(set(values)) == COUNT
    pairs, _, _ = np.histogram2d(values[::2], values[1::2], bins=10, range=[(0, 1), (0, 1)])
    chi_squared = ((pairs - pairs.mean()) ** 2 / pairs.mean()).sum()
    assert 61 < chi_squared < 149  # Each tail of 0.1%, at 99 degrees of freedom.


def test_a_bell_draw_has_mean_0_and_deviation_1_and_stays_within_3():
    values = np.array([bell(STREAM, n, 0) for n in range(COUNT)])
    assert (values.mean(), values.std()) == pytest.approx((0, 1), abs=0.02)
    assert np.mean(abs(values) < 1) == pytest.approx(2 / 3, abs=0.01)
    assert abs(values).max() <= 3


def test_ranged_draws_fill_their_range_and_no_more():
    assert {Draws(1).below(6, "die", index=n) for n in range(200)} == set(range(6))
    assert {Draws(1).between(-2, 1, "x", index=n) // 1 for n in range(200)} == {-2, -1, 0}


@pytest.mark.rule("D1")
def test_compiled_draws_have_the_same_bits_as_pythons():
    subjects = [0, 1, -1, 2**63 - 1, -(2**63), *(key_of(str(n)) for n in range(2000))]
    out = np.zeros((len(subjects), 2))
    draw_all(STREAM, np.array(subjects), out)
    assert out.tolist() == [[f(STREAM, s, n) for f in (unit, bell)] for n, s in enumerate(subjects)]
