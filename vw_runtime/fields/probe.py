"""Sampling from Python. The kernel takes a field in pieces, which numba receives far sooner."""

from vw_runtime.core.jit import Ints, Table, lean_kernel
from vw_runtime.fields.kinds import Field, sample

_FEW_PATCHES = 2  # With no more than these, Python is about as quick, and compiles nothing.


def value_at(field: Field, x: float, y: float) -> float:
    if len(field.patches) > _FEW_PATCHES or len(field.fixtures):
        return _sample(*field, float(x), float(y))
    return sample(field, x, y) if len(field.patches) else field.usual


@lean_kernel
def _sample(
    usual: float,
    patches: Table,
    frame: int,
    fixture_value: float,
    fixtures: Table,
    first_fixture: Ints,
    outages: Table,
    x: float,
    y: float,
) -> float:
    field = Field(usual, patches, frame, fixture_value, fixtures, first_fixture, outages)
    return sample(field, x, y)
