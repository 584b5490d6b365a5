"""How a plugin harms someone: by name, since rows are no part of the API."""

from vw_runtime import World
from vw_runtime.entities import harm
from vw_runtime.entities.people import row_named


def hurt(
    world: World, name: str, damage: float, *, by: str | None = None, cause: int | None = None
) -> int | None:
    """Add damage, of which 1 in all kills. Returns the record's id, if there was any harm."""
    return harm.hurt(world, row_named(world, name), damage, by, cause)
