"""The setting that a scene is played in. Its era picks body language and barks."""

from typing import ClassVar

import attrs

from vw_runtime.core.tuning import Settings, setting
from vw_runtime.core.world import World

ERAS = ("modern", "1940s", "steam", "1890s", "medieval", "future")


@attrs.frozen
class Backdrop:
    category: ClassVar[str] = "setting"

    name: str
    era: str | None
    sight_factor: float = setting(1.0, "Scales how far everyone sees.", low=0.01, high=10)
    hearing_factor: float = setting(1.0, "Scales how far everyone hears.", low=0.01, high=10)


BACKDROPS = (
    Backdrop("urban", "modern"),
    Backdrop("period", "1940s"),
    Backdrop("steampunk", "steam"),
    Backdrop("frontier", "1890s", 1.12, 1.18),
    Backdrop("hunter", "medieval", 1.18, 1.25),
    Backdrop("sci_fi", "future", 1.25, 0.9),
    Backdrop("mind_palace", None, 0.75, 0.75),
)


@attrs.frozen
class SceneSettings(Settings):
    registered_as = "scene"

    setting: str = setting(
        "urban", "Where and when the scene is set.", choices=tuple(b.name for b in BACKDROPS)
    )


def backdrop_of(world: World) -> Backdrop:
    return world.tuning.all(Backdrop)[world.get(SceneSettings).setting]
