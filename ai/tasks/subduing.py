"""A blow by someone who means to stop their foe, and not to kill them."""

from vw_runtime import World
from vw_runtime.entities.harm import hurt, knock_out
from vw_runtime.motion.bodies import Bodies


def subdue(world: World, foe: int, damage: float, by: str, cause: int | None) -> None:
    """A blow that would kill only knocks out."""
    if round(world.get(Bodies).cells.damage[foe] + damage, 9) < 1.0:
        hurt(world, foe, damage, by, cause)
    else:
        knock_out(world, foe, None, by, cause)
