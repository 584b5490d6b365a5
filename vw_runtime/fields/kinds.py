"""What a field is, and how a kernel reads one."""

from typing import ClassVar, NamedTuple

import attrs
import numpy as np

from vw_runtime.core.jit import Table, inlined

PATCH = np.dtype(  # A disc in which a field departs from its usual value.
    [
        ("x", "f8"),
        ("y", "f8"),
        ("radius_m", "f8"),
        ("value", "f8"),
        ("until_frame", "i8"),
        ("cause", "i8"),  # The story record that asked for it, or 0.
    ]
)


@attrs.frozen
class FieldKind:
    """Declares a quantity that has a value everywhere."""

    category: ClassVar[str] = "field"

    name: str
    usual: float  # Outside every patch.


class Field(NamedTuple):
    """One field in this frame. Where patches overlap, the farthest from the usual holds."""

    usual: float
    patches: Table


POWER = FieldKind("power", 1.0)  # 1 with power, and 0 without.
WATER_DEPTH = FieldKind("water_depth", 0.0)  # In metres, on the ground.


@inlined
def patch_at(field: Field, x: float, y: float) -> int:
    """The patch that decides the value at a place, or -1."""
    found, most = -1, 0.0
    for index in range(len(field.patches)):
        patch = field.patches[index]
        east, north, departure = x - patch["x"], y - patch["y"], abs(patch["value"] - field.usual)
        if (
            departure > most
            and east * east + north * north <= patch["radius_m"] * patch["radius_m"]
        ):
            found, most = index, departure
    return found


@inlined
def sample(field: Field, x: float, y: float) -> float:
    """The value at a place, for kernels and for Python."""
    index = patch_at(field, x, y)
    return field.usual if index < 0 else float(field.patches[index]["value"])
