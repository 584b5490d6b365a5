"""The numbers behind the scheduler's conversions, and why it leaves a watched prop alone."""

from typing import Any

from population.conversion.settings import ConversionSettings
from population.keyhole import in_cone
from population.manager import Population
from vw_runtime import StoryEvent, World
from vw_runtime.city.sight import first_blocker
from vw_runtime.core.decisions import compared
from vw_runtime.core.maths import length
from vw_runtime.core.records import Link
from vw_runtime.entities.props import Props, Representation
from vw_runtime.navigation.ground import Ground

PROP_PASSED_OVER = StoryEvent(
    "prop.passed_over",
    "The scheduler did not ask to convert the prop that why-not is about.",
    ("after",),
    reasons=("asleep", "too_far", "occluded", "too_near", "not_its_turn", "still_wanted"),
    choices={"after": ("real", "dummy")},
    trace_only=True,
    says="{entity} was not made {after}",
    instead_of=(Link("prop.converted"),),
)


def measured(world: World, site: int, why: str) -> dict[str, Any]:
    """The distance that the scheduler's `why` rests on."""
    if not world.get(Population).points:
        return {}
    settings, (focus_m, camera_m) = world.get(ConversionSettings), _distances_m(world, site)
    if why == "near":
        return compared(focus_m, settings.real_m, "conversion.real_m")
    if why == "potentially_visible":
        return compared(camera_m, settings.visible_m, "conversion.visible_m")
    if why == "unwanted":
        limit_m = settings.real_m + settings.slack_m
        return compared(focus_m, limit_m, "conversion.real_m conversion.slack_m")
    return {}


def trace_passed_over(world: World, name: str, site: int) -> None:
    settings, props = world.get(ConversionSettings), world.get(Props)
    (focus_m, camera_m), at = _distances_m(world, site), props.position(site)
    now = props.representation(site)
    if now is Representation.REAL:
        if focus_m <= settings.real_m + settings.slack_m:
            reason, numbers = "too_near", measured(world, site, "unwanted")
        else:
            reason, numbers = "still_wanted", {"key": "conversion.visible_m conversion.linger_s"}
        world.journal.trace("prop.passed_over", name, reason, after="dummy", **numbers)
        return
    faced = any(in_cone(eye, at.x, at.y) for eye in world.get(Population).keyholes)
    if now is Representation.NONE:
        reason, numbers = "asleep", compared(camera_m, settings.awake_m, "conversion.awake_m")
    elif focus_m <= settings.real_m or (faced and _in_sight(world, site, camera_m)):
        reason, numbers = "not_its_turn", {"key": "conversion.to_real_per_cycle conversion.retry_s"}
    elif faced and camera_m <= settings.visible_m:
        reason, numbers = "occluded", measured(world, site, "near")
    else:
        reason, numbers = (
            "too_far",
            measured(world, site, "potentially_visible" if faced else "near"),
        )
    world.journal.trace("prop.passed_over", name, reason, after="real", **numbers)


def _in_sight(world: World, site: int, camera_m: float) -> bool:
    at, sight = world.get(Props).position(site), world.get(Ground).sight
    return camera_m <= world.get(ConversionSettings).visible_m and any(
        first_blocker(sight, eye["x"], eye["y"], at.x, at.y) < 0
        for eye in world.get(Population).keyholes
    )


def _distances_m(world: World, site: int) -> tuple[float, float]:
    """From the nearest conversion centre, and from the nearest camera."""
    at, points = world.get(Props).position(site), world.get(Population).points
    return (
        min(length(at.x - p.conversion_centre[0], at.y - p.conversion_centre[1]) for p in points),
        min(length(at.x - p.centre[0], at.y - p.centre[1]) for p in points),
    )
