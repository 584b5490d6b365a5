"""Names for people and vehicles that are about to be made."""

from vw_runtime import World
from vw_runtime.entities.places import is_known


def is_taken(world: World, name: str) -> bool:
    """By a person or a vehicle in any tier, or by any other entity."""
    return is_known(world, name) or world.named(name) is not None


def unused_name(world: World, stem: str, last: int) -> tuple[str, int]:
    """The next of a series, and its number. A script may have taken some."""
    last += 1
    while is_taken(world, f"{stem}-{last}"):
        last += 1
    return f"{stem}-{last}", last
