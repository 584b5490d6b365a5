"""How far apart two places are, and how a record gives one."""

from vw_runtime.core.maths import length
from vw_runtime.navigation.answers import Position


def gap_between(one: Position, other: Position) -> float:
    """In metres along the ground, whatever their levels."""
    return length(one.x - other.x, one.y - other.y)


def place_fields(at: Position) -> dict[str, float]:
    return {"x": round(at.x, 2), "y": round(at.y, 2)}
