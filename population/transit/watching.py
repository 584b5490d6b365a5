"""What the players are near, and what they could see come or go."""

import math

from population.traffic.keyhole import Sight
from vw_runtime import World
from vw_runtime.core.maths import length
from vw_runtime.entities.cameras import Cameras
from vw_runtime.motion.bodies import Bodies

_BETWEEN_LOOKS_M = 6.0


def distance_m(world: World, x: float, y: float) -> float:
    present = world.get(Bodies).row_of
    rigs = (rig for rig in world.get(Cameras).rigs if rig.name in present)
    return min((length(x - rig.x, y - rig.y) for rig in rigs), default=math.inf)


def would_show(sight: Sight, tail: tuple[float, float], head: tuple[float, float]) -> bool:
    """Whether any part of a long vehicle could be seen to appear or vanish."""
    east, north = head[0] - tail[0], head[1] - tail[1]
    count = max(round(length(east, north) / _BETWEEN_LOOKS_M), 1)
    shares = (step / count for step in range(count + 1))
    return any(sight.would_notice(tail[0] + east * s, tail[1] + north * s) for s in shares)
