"""Passes on what motion has just done, so that no brain needs to poll."""

import attrs

from vw_runtime.core.entity import System
from vw_runtime.core.records import StoryEvent
from vw_runtime.core.world import World
from vw_runtime.entities.people import ped_of
from vw_runtime.motion.bodies import Bodies
from vw_runtime.motion.steering import Steering
from vw_runtime.motion.walking import Walking

DOOR_USED = StoryEvent(
    "door.used",
    "Someone went in or out.",
    ("place", "door", "x", "y", "crowd"),
    reasons=("in", "out"),
    says="{entity} used a door",
)


@attrs.define(eq=False)
class Arrivals(System):
    def post_physics(self, world: World) -> None:
        for row in world.get(Walking).finished:
            if (ped := ped_of(world, row)) is not None:
                ped.wake_frame = 0
        for row, door, way in world.get(Steering).doors_passed:
            bodies = world.get(Bodies)
            world.journal.story(
                "door.used", bodies.names[row], way, door=door, **bodies.placed(row)
            )
