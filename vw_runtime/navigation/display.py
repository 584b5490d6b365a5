"""How the ground shows itself: its obstacles."""

from collections.abc import Iterator

from vw_runtime.core.display import Overlay, Shape
from vw_runtime.core.world import World
from vw_runtime.navigation.ground import Ground


def _obstacles(world: World) -> Iterator[Shape]:
    for each in world.get(Ground).overlay.obstacles:
        yield Shape("circle", "obstacle", [(each.x, each.y)], each.radius_m)


DISPLAY = (
    Overlay(
        "obstacles",
        "What blocks the way for a while.",
        {"obstacle": "red"},
        _obstacles,
        every_s=0.0,
        version=lambda world: world.get(Ground).version,
        shown=True,
    ),
)
