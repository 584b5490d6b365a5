"""Tells `why-not` what stands between someone and each of their urges."""

import attrs

from ai.agent import Agent
from ai.intelligence import Mind
from ai.life.deliberation import Hindrance, barred, no_leisure, open_urges, plan, pull_of
from ai.life.urge import Urge
from ai.task import Task, Tree
from vw_runtime import Link, Named, StoryEvent, System, World, compared
from vw_runtime.entities.people import Activity, ped_of
from vw_runtime.motion.bodies import Bodies

_EVERY_S = 0.5

URGE_UNMET = StoryEvent(
    "urge.unmet",
    "Trace: why the person who is being asked about is not acting on an urge.",
    ("urge", "task", "doing"),
    reasons=(
        *("no_brain", "scripted", "unable", "on_duty", "busy", "alarmed", "sated", "no_wish"),
        *("would_be_late", "enough_idle", "nothing_on_offer", "not_yet"),
    ),
    choices={"task": Named(Task.category)},
    trace_only=True,
    says="{entity} did not act on the urge to {urge} (doing: {doing})",
    instead_of=(Link("task.started", alike=True),),
)


@attrs.define(eq=False)
class UnmetUrges(System):
    def control(self, world: World) -> None:
        name = world.journal.watched
        if name is None or world.frame % world.clock.frames_in(_EVERY_S):
            return
        if (row := world.get(Bodies).row_of.get(name)) is None:
            return
        doing = Activity(world.get(Bodies).cells.activity[row]).name.lower()
        tasks = world.registry.all(Task.category)
        for urge in world.tuning.all(Urge).values():
            reason, numbers = _hindrance(world, row, urge)
            numbers = {"doing": doing, **numbers}
            for task in filter(tasks.__contains__, (urge.name, urge.starts)):
                world.journal.trace(
                    URGE_UNMET.name, name, reason, urge=urge.name, task=task, **numbers
                )


def _hindrance(world: World, row: int, urge: Urge) -> Hindrance:
    ped = ped_of(world, row)
    if ped is None or not isinstance(ped.brain, Mind):
        return Hindrance("no_brain", {"key": "lod.near_radius_m lod.near_budget"})
    agent, weight = Agent(world, ped, ped.brain), f"urge.{urge.name}.weight"
    if reason := barred(agent):
        return Hindrance(reason, {})
    if urge not in open_urges(agent):
        return _why_closed(agent, urge)
    if not pull_of(agent, urge):
        return Hindrance("no_wish", {"key": weight})
    if isinstance(found := plan(agent, urge), Hindrance):
        return found
    appetite = agent.mind.appetite
    return Hindrance("not_yet", compared(appetite.pull, appetite.threshold, weight))


def _why_closed(agent: Agent, urge: Urge) -> Hindrance:
    for slot in agent.mind.trees.slots:
        in_the_way = slot.parent is None and slot.tree in (Tree.PRIMARY, urge.tree)
        if in_the_way and slot.priority >= urge.priority:
            numbers = compared(urge.priority, slot.priority, f"urge.{urge.name}.priority")
            return Hindrance("busy", {"doing": slot.task_name, **numbers})
    reason = no_leisure(agent) or "busy"
    return Hindrance(reason, {"key": "life.between_s"} if reason == "sated" else {})
