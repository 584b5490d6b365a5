"""Ends the tasks of those who go down, and takes their routine up again when they rise."""

import attrs

from ai.agent import Agent
from ai.intelligence import Mind
from ai.reflexes import Reflexes
from ai.slots import Slot, SlotState
from ai.task import Tree
from vw_runtime import System, World
from vw_runtime.entities.harm import Casualty, Harm, Health, condition_of, show_condition
from vw_runtime.entities.ped import Ped
from vw_runtime.entities.people import ROUTINE_PRIORITY, ped_of, routine_of, start_routine
from vw_runtime.entities.reservations import Reservations
from vw_runtime.motion.bodies import Bodies


@attrs.define(eq=False)
class Collapses(System):
    """Nobody thinks while they are down, so being down needs no task of its own."""

    def fingerprint(self) -> object:
        return 0

    def control(self, world: World) -> None:
        harm = world.get(Harm)
        if not harm.changes:
            return
        changes, harm.changes = harm.changes, []
        for change in changes:
            if (row := change.row_in(world.get(Bodies))) is not None:
                (_go_down if change.condition else _rise)(world, row, change)


def _go_down(world: World, row: int, casualty: Casualty) -> None:
    ped = ped_of(world, row)
    if ped is not None and isinstance(ped.brain, Mind):
        _stop_mind(world, ped, ped.brain, casualty)
    else:
        _stop_row(world, casualty)
    world.get(Reservations).release_all(casualty.name)
    if condition_of(world, row):
        show_condition(world, row)


def _stop_mind(world: World, ped: Ped, mind: Mind, casualty: Casualty) -> None:
    agent = Agent(world, ped, mind)
    mind.inbox.clear()
    mind.events.clear()
    for slot in [slot for slot in mind.trees.slots if slot.parent is None]:
        if slot.is_under_way:
            _tell_ended(world, slot, casualty)
        slot.pre_empted = True  # Its end has been told, with the right cause.
        mind.trees.abort(agent, slot, "went_down")
        if _outlasts(slot, casualty.condition):
            slot.state, slot.pre_empted = SlotState.PENDING, slot.record is not None
            mind.trees.put(agent, slot)
    mind.item = mind.wanted_item = None


def _outlasts(slot: Slot, condition: Health) -> bool:
    """A fall only interrupts, but the unconscious remember nothing except their routine."""
    is_routine = slot.tree is Tree.PRIMARY and slot.priority == ROUTINE_PRIORITY
    return is_routine or (condition is Health.FALLEN and slot.task.resumes)


def _stop_row(world: World, casualty: Casualty) -> None:
    reflex = world.get(Reflexes).give_up(casualty.name)
    if reflex is not None:
        _tell_ended(world, reflex, casualty)
    if casualty.interrupted is not None and (reflex is None or reflex.tree is not Tree.PRIMARY):
        fields = {"task": casualty.interrupted, "tree": Tree.PRIMARY.value}
        world.journal.story("task.ended", casualty.name, "went_down", casualty.record, **fields)


def _tell_ended(world: World, slot: Slot, casualty: Casualty) -> None:
    fields = {"task": slot.task_name, "tree": slot.tree.value}
    world.journal.story("task.ended", casualty.name, "went_down", casualty.record, **fields)


def _rise(world: World, row: int, casualty: Casualty) -> None:
    ped = ped_of(world, row)
    if ped is None or not isinstance(ped.brain, Mind):
        start_routine(world, row, routine_of(world, row), "resumed", casualty.record)
        return
    for slot in ped.brain.trees.slots:  # A brain that was given meanwhile has yet to tell this.
        slot.pre_empted = slot.record is not None
    ped.brain.trees.last_ended, ped.wake_frame = casualty.record, 0
