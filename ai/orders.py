"""Gives tasks to people by name, and tells the giver nothing of where they are."""

from ai.agent import Agent
from ai.intelligence import Mind
from ai.slots import Slot, Source
from ai.task import Task, Tree
from vw_runtime import World
from vw_runtime.entities.ped import Ped
from vw_runtime.entities.people import archetype_of, ped_of
from vw_runtime.motion.bodies import PED, Bodies


def group_of(world: World, name: str) -> str | None:
    row = world.get(Bodies).row_of.get(name)
    return None if row is None else archetype_of(world, row).group


def has_order(world: World, name: str, priority: int) -> bool | None:
    """Whether that primary slot is taken. None unless they are on their feet, with a brain."""
    found = _able(world, name)
    return None if found is None else found[1].trees.at(Tree.PRIMARY, priority) is not None


def order(
    world: World, name: str, task: Task, priority: int, reason: str, cause: int | None
) -> None:
    if (found := _able(world, name)) is not None:
        ped, mind = found
        slot = Slot(Tree.PRIMARY, priority, task, Source(reason, tag=cause))
        mind.trees.put(Agent(world, ped, mind), slot)
        ped.wake_frame = min(ped.wake_frame, world.frame)


def withdraw(world: World, name: str, priority: int) -> None:
    if (found := _able(world, name)) is not None:
        ped, mind = found
        if (slot := mind.trees.at(Tree.PRIMARY, priority)) is not None:
            mind.trees.abort(Agent(world, ped, mind), slot, "stood_down")
            ped.wake_frame = min(ped.wake_frame, world.frame)


def _able(world: World, name: str) -> tuple[Ped, Mind] | None:
    bodies = world.get(Bodies)
    row, cells = bodies.row_of.get(name), bodies.cells
    if row is None or cells.kind[row] != PED or cells.condition[row] or cells.riding[row]:
        return None
    ped = ped_of(world, row)
    return (ped, ped.brain) if ped is not None and isinstance(ped.brain, Mind) else None
