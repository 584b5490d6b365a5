"""How perception shows itself: how far a stimulus carries, and whom it reached."""

from vw_runtime import Overlay
from vw_runtime.core.display import Mark

_IN_THE_OPEN = ("panic.base_radius_m", "stimulus.{stimulus}.radius_factor")
_BEHIND_A_BUILDING = (*_IN_THE_OPEN, "panic.occluded_factor")
_RAISED = "stimulus.raised"

DISPLAY = (
    Overlay(
        "sound",
        "How far each fresh stimulus carries.",
        {"in the open": "red", "behind a building": "orange"},
        shown=True,
        marks=(
            Mark(_RAISED, "circle", "in the open", radius=_IN_THE_OPEN),
            Mark(_RAISED, "circle", "behind a building", radius=_BEHIND_A_BUILDING),
            Mark(_RAISED, "cross", "in the open", label="{stimulus}"),
        ),
    ),
    Overlay(
        "sight",
        "From each stimulus to those who perceived it, and those from whom a building hid it.",
        {"perceived": "orange", "occluded": "blue"},
        marks=(
            Mark("event.perceived", "line", "perceived"),
            Mark(
                "event.missed",
                "line",
                "occluded",
                where={"reason": ("occluded",)},
                traced_after=_RAISED,
            ),
        ),
    ),
)
