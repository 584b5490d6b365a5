"""Registers fires, and how they show themselves."""

from collections.abc import Iterator

from vw_runtime.core.display import Overlay, Shape
from vw_runtime.core.records import Reason
from vw_runtime.core.registry import Registry
from vw_runtime.core.world import World
from vw_runtime.entities.fires import FIRE_EVENTS, Blaze, Fire, Fires, FireSettings, PutOut


def _shapes(world: World) -> Iterator[Shape]:
    settings = world.get(FireSettings)
    for blaze in world.get(Fires).burning:
        at, flames_m = [(blaze.x, blaze.y)], blaze.radius_m(world)
        heat_m = flames_m * settings.heat_reach
        yield Shape("circle", "smoke", at, heat_m + settings.smoke_reach_m, strength=0.4)
        yield Shape("circle", "heat", at, heat_m)
        yield Shape("circle", "flames", at, flames_m, label="fire")


_OVERLAY = Overlay(
    "fire",
    "Each fire's flames, and how far its heat and its smoke reach.",
    {"flames": "red", "heat": "orange", "smoke": "grey"},
    _shapes,
    shown=True,
)


def register(registry: Registry) -> None:
    registry.add(Blaze, Fire, PutOut, FireSettings, *FIRE_EVENTS, Reason("fire"), _OVERLAY)
