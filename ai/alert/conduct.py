"""What each armed class does beyond investigating and fighting, and the response table's rows."""

from typing import ClassVar

import attrs

from ai.perception.senses import senses_of
from ai.responses import Response
from vw_runtime import World, setting
from vw_runtime.entities.stimuli import StimulusKind


@attrs.frozen
class Conduct:
    """Named as the class of senses that it is for."""

    category: ClassVar[str] = "conduct"

    name: str
    calls_allies: bool = setting(True, "Whether they call allies on entering combat.")
    shouts: bool = setting(False, "Whether they shout a warning when what they see alerts them.")
    blow: float = setting(0.2, "The damage of each of their blows.", high=1)


CONDUCTS = (
    Conduct("lookout", calls_allies=False, shouts=True, blow=0.1),
    Conduct("guard"),
    Conduct("police"),
    Conduct("elite_guard", blow=0.35),
)
_USUAL = Conduct("usual")

NOISE = StimulusKind("noise", radius_factor=0.4, lingers_s=0.0, priority=30)
# The ladder hands these to a guard's brain, where they compete with every other event.
DISTURBANCE = StimulusKind("disturbance", lingers_s=0.0, priority=55)
ENEMY = StimulusKind("enemy", lingers_s=0.0, priority=75)
ALL_CLEAR = StimulusKind("all_clear", lingers_s=0.0, priority=10)
ALERT_RESPONSES = (
    Response(NOISE.name, "watch", priority=45),
    Response(DISTURBANCE.name, "investigate", priority=55, drive="duty", armed=True),
    Response(ENEMY.name, "fight", priority=85, drive="duty", armed=True),
    Response(ALL_CLEAR.name, "return_to_post", priority=25, drive="duty", armed=True),
)


def conduct_of(world: World, row: int) -> Conduct:
    return world.tuning.all(Conduct).get(senses_of(world, row).name, _USUAL)
