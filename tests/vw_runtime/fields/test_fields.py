import numba
import pytest

import vw
from tests.scenes import sketch
from vw_runtime import InputError, Registry
from vw_runtime.fields.kinds import FieldKind, sample
from vw_runtime.fields.system import Fields


def value(sim, field, x, y=0):
    return sim.world.get(Fields).at(sim.world, field, x, y)


@pytest.mark.rule("F1")
def test_a_power_cut_covers_its_circle_for_its_time():
    with sketch(synctest=True) as sim:
        sim.do("power_cut", at=[10, 0], radius_m=20, seconds=0.5)
        sim.run(0.4)
        assert [value(sim, "power", x) for x in (-11, -9, 29, 31)] == [1, 0, 0, 1]
        over = sim.until("field.restored", reason="expired", within=0.2)
        assert value(sim, "power", 10) == 1
        assert over.cause == sim.journal.find("command.received", command="power_cut")[0].id


@pytest.mark.rule("F1")
def test_the_deepest_flood_holds_and_a_drain_ends_only_those_over_it():
    with sketch() as sim:
        sim.do("flood", at=[0, 0], radius_m=10, depth_m=0.8)
        sim.do("flood", at=[15, 0], radius_m=10, depth_m=0.2)
        sim.step()
        assert [value(sim, "water_depth", x) for x in (0, 7, 20, 40)] == [0.8, 0.8, 0.2, 0]
        sim.do("drain", at=[0, 0])
        sim.step()
        assert [value(sim, "water_depth", x) for x in (0, 7)] == [0, 0.2]


@pytest.mark.rule("F1")
def test_a_plugins_field_is_sampled_by_a_kernel():
    registry = Registry()
    registry.add(FieldKind("noise", usual=15))
    with sketch(registry=registry) as sim:
        fields = sim.world.get(Fields)
        fields.lay(sim.world, "noise", 300.0, (0.0, 0.0, 5.0), None, None)
        rise = numba.njit(lambda field: sample(field, 1.0, 1.0) - sample(field, 9.0, 0.0))
        assert rise(fields.field(sim.world, "noise")) == 285


def test_what_cannot_be_done_is_refused_with_a_reason():
    with sketch() as sim:
        with pytest.raises(InputError, match="water_depth"):
            value(sim, "water_dept", 0)
        with pytest.raises(vw.InputError, match="depth_m"):
            sim.do("flood", at=[0, 0], radius_m=5, depth_m=-1)
        sim.do("restore_power", at=[0, 0])
        sim.do("power_cut", at=[9000, 0], radius_m=10)
        sim.step()
        refusals = [record.reason for record in sim.journal.find("command.refused")]
        assert refusals == ["nothing_to_end", "off_the_map"]
