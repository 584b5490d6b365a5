"""Passers-by greet someone of whom they have heard, as that person's honor deserves."""

from typing import Any

import attrs

from ai.law.standing.honor import TREATMENTS, Standing, Standings, treatment_of
from ai.memory import recall
from ai.mood import Mood, mood_of
from ai.perception.nearby import near
from ai.perception.sight import look
from vw_runtime import Settings, StoryEvent, World, compared, setting
from vw_runtime.entities.call_outs import unit_with
from vw_runtime.entities.people import archetype_of
from vw_runtime.motion.bodies import PED, SCRIPT, Bodies

GREETING_EVENTS = (
    StoryEvent(
        "greeting.given",
        "Someone greeted a person who has a standing.",
        ("target", "greeting"),
        reasons=(),
        choices={"greeting": tuple(band.greeting for band in TREATMENTS)},
        says="{entity}'s greeting to {target} was {greeting}",
    ),
    StoryEvent(
        "greeting.withheld",
        "Someone was close enough to greet a person, and did not.",
        ("target",),
        usual_reasons=("just_greeted", "not_a_citizen", "not_at_ease", "saw_a_crime"),
        trace_only=True,
        says="{entity} did not greet {target}",
        instead_of=("greeting.given",),
    ),
)


@attrs.frozen
class GreetingSettings(Settings):
    registered_as = "greetings"

    within_m: float = setting(5.0, "How near someone must be to greet.", high=50)
    gap_s: float = setting(4.0, "The least time between greetings to one person.")
    again_s: float = setting(120.0, "The least time before the same greeter speaks again.")


def greet(world: World) -> None:
    bodies = world.get(Bodies)
    for name, standing in world.get(Standings).by_name.items():
        row = bodies.row_of.get(name)
        if row is not None and bodies.cells.owner[row] == SCRIPT and _is_about(bodies, row):
            _greet_one(world, row, standing)


def _is_about(bodies: Bodies, row: int) -> bool:
    return not (bodies.cells.condition[row] or bodies.cells.riding[row])


def _greet_one(world: World, row: int, standing: Standing) -> None:
    bodies, settings = world.get(Bodies), world.get(GreetingSettings)
    latest = max(standing.greeted.values(), default=None)
    if latest is not None and world.frame - latest < world.clock.frames_in(settings.gap_s):
        return
    since = world.frame - world.clock.frames_in(settings.again_s)
    standing.greeted = {name: frame for name, frame in standing.greeted.items() if frame > since}
    target = bodies.names[row]
    for other in near(world, row, settings.within_m):
        if bodies.cells.kind[other] != PED or not _is_about(bodies, other):
            continue
        name, (reason, numbers) = bodies.names[other], _why_not(world, other, row, standing)
        if reason:
            world.journal.trace(
                "greeting.withheld", name, reason, standing.record, target=target, **numbers
            )
            continue
        standing.greeted[name] = world.frame
        greeting = treatment_of(world, target).greeting
        world.journal.story(
            "greeting.given", name, None, standing.record, target=target, greeting=greeting
        )
        return


def _why_not(world: World, row: int, other: int, standing: Standing) -> tuple[str, dict[str, Any]]:
    name = world.get(Bodies).names[row]
    if name in standing.greeted:
        ago_s = (world.frame - standing.greeted[name]) * world.dt
        again_s = world.get(GreetingSettings).again_s
        return "just_greeted", compared(ago_s, again_s, "greetings.again_s")
    if archetype_of(world, row).group or unit_with(world, name):
        return "not_a_citizen", {}
    if recall(world, name, "saw_crime"):
        return "saw_a_crime", {}
    if mood_of(world, row) is not Mood.AMBIENT:
        return "not_at_ease", {}
    sight = look(world, row, other)
    return ("", {}) if sight.strength else (sight.reason, sight.numbers)
