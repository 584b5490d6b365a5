"""How perception shows itself: how far a stimulus carries, and whom it reached."""

from ai.perception.shapes import STAYS_S, cones, earshots, fresh_sounds
from vw_runtime import Overlay
from vw_runtime.core.display import Mark

_IN_THE_OPEN = ("panic.base_radius_m", "stimulus.{stimulus}.radius_factor")
_BEHIND_A_BUILDING = (*_IN_THE_OPEN, "panic.occluded_factor")
_FIRST_HAND = {"reason": ("in_range",)}
_RAISED = "stimulus.raised"

DISPLAY = (
    Overlay(
        "sound",
        "How far each fresh stimulus carries.",
        {"in the open": "red", "behind a building": "orange"},
        shown=True,
        marks=(
            Mark(_RAISED, "circle", "in the open", radius=_IN_THE_OPEN, stays_s=STAYS_S),
            Mark(
                _RAISED, "circle", "behind a building", radius=_BEHIND_A_BUILDING, stays_s=STAYS_S
            ),
            Mark(_RAISED, "cross", "in the open", label="{stimulus}", stays_s=STAYS_S),
        ),
    ),
    Overlay(
        "sight",
        "From each stimulus to those who perceived it, and those from whom a building hid it.",
        {"perceived": "orange", "occluded": "blue"},
        marks=(
            Mark("event.perceived", "line", "perceived", where=_FIRST_HAND, stays_s=STAYS_S),
            Mark(
                "event.missed",
                "line",
                "occluded",
                where={"reason": ("occluded", "muffled")},
                stays_s=STAYS_S,
                traced_after=_RAISED,
            ),
        ),
    ),
    Overlay(
        "earshot",
        "The ground on which a civilian hears each fresh stimulus, given the walls.",
        {"reached": "red"},
        earshots,
        every_s=0.25,
        version=lambda world: [each.record for each in fresh_sounds(world)],
    ),
    Overlay(
        "cones",
        "What actors and the armed can see, in the light where they stand.",
        {"civilian": "sky", "armed": "purple"},
        cones,
    ),
    Overlay(
        "panic",
        "Who took fright at seeing others run, and who felt a hazard.",
        {"saw others run": "purple", "felt a hazard": "green"},
        marks=(
            Mark(
                "event.perceived",
                "circle",
                "saw others run",
                by_reason={"felt": "felt a hazard"},
                where={"reason": ("saw_running", "felt")},
                radius=(1.5,),
                stays_s=STAYS_S,
            ),
        ),
    ),
)
