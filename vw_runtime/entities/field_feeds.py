"""Feeds fear and attention from what happens: stimuli, and people running."""

from typing import ClassVar

import attrs
import numpy as np

from vw_runtime.core.entity import System
from vw_runtime.core.tuning import Settings, setting
from vw_runtime.core.world import World
from vw_runtime.entities.stimuli import Stimuli
from vw_runtime.fields.system import Fields
from vw_runtime.motion.bodies import AWAY, Bodies

_MOST_GROUPS = 8  # Of runners, at each look: the largest.
_RUNNER = ("x", "y", "speed", "walk_speed", "threat_x", "threat_y")


@attrs.frozen
class Imprint:
    """What the stimulus of this name adds to the fields where it happens."""

    category: ClassVar[str] = "imprint"

    name: str
    fear: float = setting(0.0, "The fear that it adds at its centre.", high=1)
    attention: float = setting(0.0, "The attention that it adds there.", high=1)
    radius_m: float = setting(40.0, "Where both have fallen to nothing.", low=0.1)


IMPRINTS = (
    Imprint("gunshot", 0.8, 0.7, 60.0),
    Imprint("explosion", 1.0, 1.0, 100.0),
    Imprint("monster", 1.0, 0.8, 60.0),
    Imprint("crash", 0.3, 0.5),
    Imprint("alarm", 0.2, 0.5),
    Imprint("injury", 0.3, 0.4, 20.0),
    Imprint("noise", 0.0, 0.2, 15.0),
)


@attrs.frozen
class FeedSettings(Settings):
    registered_as = "feeds"

    fear_s: float = setting(60.0, "How long a stimulus's fear takes to die away.", low=0.1)
    attention_s: float = setting(180.0, "The same for its attention.", low=0.1)
    runners_every_s: float = setting(2.0, "How often those who flee are counted.", low=0.1)
    runners_m: float = setting(20.0, "The side of the squares that they are counted in.", low=1)
    runner_fear: float = setting(0.12, "The fear that each brings to its square.", high=1)
    most_runner_fear: float = setting(0.5, "The most that they bring together.", high=1)
    runner_fear_s: float = setting(6.0, "How long that takes to die away.", low=0.1)


@attrs.define(eq=False)
class FieldFeeds(System):
    last_record: int = 0  # Of the newest stimulus that has left its imprint.

    def fingerprint(self) -> object:
        return self.last_record

    def post_physics(self, world: World) -> None:
        active, settings = world.get(Stimuli).active, world.get(FeedSettings)
        if active and active[-1].record > self.last_record:
            self._imprint(world, settings)
        if world.frame % world.clock.frames_in(settings.runners_every_s) == 0:
            _count_runners(world, settings)

    def _imprint(self, world: World, settings: FeedSettings) -> None:
        fields, imprints = world.get(Fields), world.tuning.all(Imprint)
        for stimulus in world.get(Stimuli).active:
            if stimulus.record > self.last_record and (imprint := imprints.get(stimulus.kind)):
                x, y = stimulus.at.x, stimulus.at.y
                for name, added, seconds in (
                    ("fear", imprint.fear, settings.fear_s),
                    ("attention", imprint.attention, settings.attention_s),
                ):
                    if added:
                        value = min(fields.at(world, name, x, y) + added, 1.0)
                        circle = (x, y, imprint.radius_m)
                        fields.stir(world, name, value, circle, seconds, stimulus.record)
        self.last_record = world.get(Stimuli).active[-1].record


def _count_runners(world: World, settings: FeedSettings) -> None:
    rows, fields = world.get(Bodies).rows, world.get(Fields)
    running = np.flatnonzero(rows["mode"] == AWAY)
    squares: dict[tuple[float, float], list[tuple[float, float, float, float]]] = {}
    for x, y, speed, walk_speed, *threat in zip(
        *(rows[name][running].tolist() for name in _RUNNER), strict=True
    ):
        if speed > walk_speed:
            square = (x // settings.runners_m, y // settings.runners_m)
            squares.setdefault(square, []).append((x, y, threat[0], threat[1]))
    for group in sorted(squares.values(), key=len, reverse=True)[:_MOST_GROUPS]:
        x, y, threat_x, threat_y = group[0]
        fear = min(len(group) * settings.runner_fear, settings.most_runner_fear)
        cause = fields.cause_at(world, "fear", threat_x, threat_y)
        fields.stir(world, "fear", fear, (x, y, settings.runners_m), settings.runner_fear_s, cause)
