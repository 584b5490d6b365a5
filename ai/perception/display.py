"""How perception shows itself: how far a stimulus carries, and whom it reached."""

from vw_runtime import Overlay
from vw_runtime.core.display import Mark

_IN_THE_OPEN = ("panic.base_radius_m", "stimulus.{stimulus}.radius_factor")
_BEHIND_A_BUILDING = (*_IN_THE_OPEN, "panic.occluded_factor")
_RAISED = "stimulus.raised"
_STAYS_S = 5.0  # Long enough to see the reactions too.

DISPLAY = (
    Overlay(
        "sound",
        "How far each fresh stimulus carries.",
        {"in the open": "red", "behind a building": "orange"},
        shown=True,
        marks=(
            Mark(_RAISED, "circle", "in the open", radius=_IN_THE_OPEN, stays_s=_STAYS_S),
            Mark(
                _RAISED, "circle", "behind a building", radius=_BEHIND_A_BUILDING, stays_s=_STAYS_S
            ),
            Mark(_RAISED, "cross", "in the open", label="{stimulus}", stays_s=_STAYS_S),
        ),
    ),
    Overlay(
        "sight",
        "From each stimulus to those who perceived it, and those from whom a building hid it.",
        {"perceived": "orange", "occluded": "blue"},
        marks=(
            Mark("event.perceived", "line", "perceived", stays_s=_STAYS_S),
            Mark(
                "event.missed",
                "line",
                "occluded",
                where={"reason": ("occluded",)},
                stays_s=_STAYS_S,
                traced_after=_RAISED,
            ),
        ),
    ),
)
