"""With nothing urgent: the schedule first, then a draw among urges.

Each think adds the urges' pull, times the time since the last, to a running total. The person acts
when that passes a drawn threshold, so neither the frame rate nor the timeslice changes how often.
"""

from typing import TYPE_CHECKING, Any, NamedTuple

import attrs
import numpy as np

from ai.life.urge import PASTIME_PRIORITY, LifeSettings, Urge
from ai.slots import Slot, Source
from ai.task import Task, Tree
from vw_runtime import WorldError, compared, maths, weighed
from vw_runtime.entities.people import ROUTINE_PRIORITY, Activity
from vw_runtime.fields.system import Fields
from vw_runtime.motion.bodies import NEAR, PED, SCRIPT, Bodies
from vw_runtime.motion.errands import Errands

if TYPE_CHECKING:
    from ai.agent import Agent

URGE = "urge"  # The reason of the tasks that urges start.
# Routines that can be left for a pastime, and for a pressing urge.
_AT_LEISURE = frozenset(map(int, (Activity.WANDER, Activity.STAND, Activity.ERRAND)))
_INTERRUPTIBLE = _AT_LEISURE | {int(Activity.REST)}
_STAND, _PRIMARY = int(Activity.STAND), Tree.PRIMARY  # An enum is slow to give up a member.
_IS_IDLE = np.zeros(len(Activity), np.bool_)
_IS_IDLE[[Activity.SIT, Activity.QUEUE, Activity.BUY, Activity.SMOKE, Activity.WATCH]] = True
_IS_IDLE[[Activity.REST, Activity.WALK_TO]] = True  # The second is on the way to a slot.


@attrs.define(eq=False)
class Appetite:
    """What a mind keeps between deliberations."""

    free: bool = False  # An actor or a player whom a command has set to live by their urges.
    pull: float = 0.0  # Summed over time, since the last choice.
    threshold: float = 0.0
    draw: int = 0  # The index of the next choice's draws; 0 before the first.
    leisure_pull: float = 0.0  # Of all the pastimes together, when they were last scored.
    scored_until: int = 0
    sated_until: int = 0  # The frame before which no pastime tempts.


class Hindrance(NamedTuple):
    reason: str
    numbers: dict[str, Any]


def deliberate(agent: "Agent", elapsed_s: float) -> None:
    if barred(agent):
        return
    world, appetite, urges = agent.world, agent.mind.appetite, open_urges(agent)
    if not appetite.draw:
        # A new brain must not repeat the draws of this person's last one.
        _draw_again(agent, (int(world.clock.time // 10.0) << 32) + 1)
    appetite.pull += _total_pull(agent, urges) * elapsed_s
    if appetite.pull >= appetite.threshold:
        pulls = [pull_of(agent, urge) for urge in urges]
        index = world.draws.weighted(pulls, "urge", agent.name, appetite.draw)
        if index is not None:
            odds = {urge.name: pull for urge, pull in zip(urges, pulls, strict=True) if pull}
            _act_on(agent, urges[index], odds)
        _draw_again(agent, appetite.draw + 1)


def _total_pull(agent: "Agent", urges: list[Urge]) -> float:
    """The wish for a pastime changes slowly, so it is not scored afresh at every think."""
    clock, appetite, total, at_leisure = agent.world.clock, agent.mind.appetite, 0.0, False
    if afresh := clock.frame >= appetite.scored_until:
        appetite.leisure_pull = 0.0
    for urge in urges:
        if urge.priority > PASTIME_PRIORITY:
            total += pull_of(agent, urge)
        else:
            at_leisure = True
            if afresh:
                appetite.leisure_pull += pull_of(agent, urge)
    if at_leisure and afresh:
        rescore_s = agent.world.get(LifeSettings).rescore_s
        appetite.scored_until = clock.frame + clock.frames_in(rescore_s)
    return total + appetite.leisure_pull * at_leisure


def is_engrossed(agent: "Agent", slot: Slot) -> bool:
    """Someone at a pastime near a player keeps their brain, though others pass nearer."""
    if slot.source.type != URGE or slot.priority > PASTIME_PRIORITY:
        return False
    distance_m = agent.cells.distance_m[agent.row]
    return bool(distance_m <= agent.world.get(LifeSettings).engrossed_m)


def barred(agent: "Agent") -> str | None:
    """Why this person follows no urge at all."""
    cells, row = agent.cells, agent.row
    if (cells.owner[row] == SCRIPT or cells.kind[row] != PED) and not agent.mind.appetite.free:
        return "scripted"
    if cells.riding[row] or cells.condition[row] or agent.mind.suppressed:
        return "unable"
    # A citizen who stands is waiting for something, such as a bus.
    waiting = cells.routine[row] == _STAND and not agent.mind.appetite.free
    return None if cells.routine[row] in _INTERRUPTIBLE and not waiting else "on_duty"


def open_urges(agent: "Agent") -> list[Urge]:
    """Those that outrank what is running, in their own tree and in the primary one."""
    primary = ROUTINE_PRIORITY
    others: dict[Tree, int] = {}
    for slot in reversed(agent.mind.trees.slots):
        if slot.tree is _PRIMARY:
            primary = slot.priority
        elif slot.parent is None:
            others[slot.tree] = slot.priority
    if primary < PASTIME_PRIORITY and no_leisure(agent):
        primary = PASTIME_PRIORITY
    return [
        urge
        for urge in agent.world.tuning.all(Urge).values()
        if urge.priority > primary and not (others and urge.priority <= others.get(urge.tree, 0))
    ]


def no_leisure(agent: "Agent") -> str | None:
    """Why no pastime tempts this person, though a pressing urge might."""
    cells, frame = agent.cells, agent.world.clock.frame
    if frame < cells.alarmed_until[agent.row]:
        return "alarmed"
    if frame < agent.mind.appetite.sated_until:
        return "sated"
    return None if cells.routine[agent.row] in _AT_LEISURE else "busy"


def pull_of(agent: "Agent", urge: Urge) -> float:
    pull = urge.score(agent) * urge.weight
    if urge.priority <= PASTIME_PRIORITY:
        pull *= agent.world.get(LifeSettings).scale
    return pull if pull > 0.0 else 0.0


def plan(agent: "Agent", urge: Urge) -> Task | Hindrance:
    """The checks that are too dear for every think."""
    world, settings = agent.world, agent.world.get(LifeSettings)
    if urge.tree is Tree.PRIMARY:
        spare_s = world.get(Errands).spare_s(world, agent.row)
        if spare_s < settings.spare_s:
            return Hindrance("would_be_late", compared(spare_s, settings.spare_s, "life.spare_s"))
        if urge.priority <= PASTIME_PRIORITY and not agent.mind.appetite.free:
            rows = world.get(Bodies).rows
            near = rows["activity"][(rows["tier"] == NEAR) & (rows["kind"] == PED)]
            idle = np.count_nonzero(_IS_IDLE[near]) / max(len(near), 1)
            if idle >= settings.most_idle:
                return Hindrance(
                    "enough_idle", compared(idle, settings.most_idle, "life.most_idle")
                )
    task = urge.task(agent)
    if task is None:
        return Hindrance("nothing_on_offer", {"key": "life.reach_m"})
    if not isinstance(task, Task):
        raise WorldError(f"the urge {urge.name} must give a task or None, not {task!r}")
    return task


def _draw_again(agent: "Agent", index: int) -> None:
    appetite, unit = agent.mind.appetite, agent.world.draws.unit("urge due", agent.name, index)
    appetite.draw, appetite.pull, appetite.threshold = index, 0.0, -maths.log(1.0 - unit)
    appetite.scored_until = 0


def _act_on(agent: "Agent", urge: Urge, pulls: dict[str, float]) -> None:
    task = plan(agent, urge)
    if isinstance(task, Task):
        odds = weighed(pulls, f"urge.{urge.name}.weight")
        source = Source(URGE, tag=_cause_of(agent, urge))
        agent.mind.trees.put(agent, Slot(urge.tree, urge.priority, task, source, decision=odds))


def _cause_of(agent: "Agent", urge: Urge) -> int | None:
    """The record behind a field that the urge's score reads."""
    read: list[str] = []
    agent.fields_read = read
    urge.score(agent)
    agent.fields_read = None
    fields, (x, y, _) = agent.world.get(Fields), attrs.astuple(agent.position)
    return next(filter(None, (fields.cause_at(agent.world, name, x, y) for name in read)), None)
