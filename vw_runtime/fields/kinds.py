"""What a field is, and how a kernel reads one."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, ClassVar, NamedTuple

import attrs
import numpy as np

from vw_runtime.core.jit import Ints, Row, Table, helper, inlined
from vw_runtime.core.maths import clamp, length

if TYPE_CHECKING:
    from vw_runtime.core.world import World

PATCH = np.dtype(  # A disc in which a field departs from its usual value.
    [
        ("x", "f8"),
        ("y", "f8"),
        ("radius_m", "f8"),
        ("value", "f8"),
        ("until_frame", "i8"),
        ("cause", "i8"),  # The story record that asked for it, or 0.
        ("fades", "i8"),  # It falls off evenly from its centre to nothing at its edge.
        ("wanes_over", "i8"),  # It dies away evenly over this many frames before `until_frame`.
    ]
)
FIXTURE = np.dtype(  # Something on the map, and its reach: a disc, or a strip with round ends.
    [(name, "f8") for name in ("x", "y", "to_x", "to_y", "radius_m")] + [("fades", "i8")]
)
FIXTURE_CELL_M = 16.0
NO_PATCHES, NO_FIXTURES, NO_BUCKETS = (np.zeros(0, each) for each in (PATCH, FIXTURE, np.int64))


class Field(NamedTuple):
    """One field in one frame: a usual value, the map's fixtures over that, and patches over both.

    Where patches overlap, the one that makes the greatest change holds.
    """

    usual: float
    patches: Table
    frame: int = 0
    fixture_value: float = 0.0
    fixtures: Table = NO_FIXTURES  # Sorted by `bucket_of`.
    first_fixture: Ints = NO_BUCKETS  # For each bucket, with a last entry for the end.
    outages: Table = NO_PATCHES  # Fixtures within these patches do nothing.


@attrs.frozen
class FieldKind:
    """Declares a quantity that has a value everywhere.

    `follows` makes it depend on the weather or on other fields: given the world and the field as
    laid, it returns the field to sample, as in `field._replace(usual=...)`. It only reads.
    """

    category: ClassVar[str] = "field"

    name: str
    usual: float  # Outside every patch.
    follows: Callable[["World", Field], Field] | None = attrs.field(default=None, kw_only=True)
    low: float = attrs.field(default=-1e9, kw_only=True)  # What a patch may be given.
    high: float = attrs.field(default=1e9, kw_only=True)


POWER = FieldKind("power", 1.0, low=0.0, high=1.0)  # 1 with power, and 0 without.
WATER_DEPTH = FieldKind("water_depth", 0.0, low=0.0, high=100.0)  # In metres, on the ground.


@inlined
def bucket_of(column: int, row: int, buckets: int) -> int:
    """Also takes arrays."""
    return (column + row * 7919) % buckets


@inlined
def _covers(patch: Row, x: float, y: float) -> bool:
    east, north = x - patch["x"], y - patch["y"]
    return bool(east * east + north * north <= patch["radius_m"] * patch["radius_m"])


@inlined
def _hold(patch: Row, frame: int, x: float, y: float) -> float:
    """How much of its change a patch makes at a place: from 0 to 1."""
    if not _covers(patch, x, y):
        return 0.0
    share = 1.0
    if patch["fades"]:
        share -= length(x - patch["x"], y - patch["y"]) / patch["radius_m"]
    if patch["wanes_over"]:
        share *= clamp((patch["until_frame"] - frame) / patch["wanes_over"], 0.0, 1.0)
    return share


@helper
def _fixtures_hold(field: Field, x: float, y: float) -> float:
    column, row = math.floor(x / FIXTURE_CELL_M), math.floor(y / FIXTURE_CELL_M)
    bucket, most = bucket_of(column, row, len(field.first_fixture) - 1), 0.0
    for index in range(field.first_fixture[bucket], field.first_fixture[bucket + 1]):
        each = field.fixtures[index]
        east, north = x - each["x"], y - each["y"]
        along_x, along_y = each["to_x"] - each["x"], each["to_y"] - each["y"]
        squared = max(along_x * along_x + along_y * along_y, 1e-9)
        along = clamp((east * along_x + north * along_y) / squared, 0.0, 1.0)
        out = length(east - along * along_x, north - along * along_y) / each["radius_m"]
        share = 0.0 if out > 1.0 else 1.0 - out * each["fades"]
        for outage in range(len(field.outages)):
            if _covers(field.outages[outage], each["x"], each["y"]):
                share = 0.0
        most = max(most, share)
    return most


@inlined
def _unpatched(field: Field, x: float, y: float) -> float:
    if len(field.fixtures) == 0:
        return field.usual
    return field.usual + (field.fixture_value - field.usual) * _fixtures_hold(field, x, y)


@inlined
def _strongest(field: Field, x: float, y: float) -> tuple[int, float]:
    base = _unpatched(field, x, y)
    found, value = -1, base
    for index in range(len(field.patches)):
        patch = field.patches[index]
        share = _hold(patch, field.frame, x, y)
        made = float(patch["value"] * share + base * (1.0 - share))
        if abs(made - base) > abs(value - base):
            found, value = index, made
    return found, value


@inlined
def patch_at(field: Field, x: float, y: float) -> int:
    """The patch that decides the value at a place, or -1."""
    return _strongest(field, x, y)[0]


@inlined
def sample(field: Field, x: float, y: float) -> float:
    """The value at a place, for kernels and for Python."""
    return float(_strongest(field, x, y)[1])
