"""Reactions of people with no brain: the same decision, and one simple task at a time."""

import attrs

from ai.bridge import Bridge, BridgeVerdict
from ai.decision import decide, nearby_rows, outranked_by
from ai.events import Event, ignore
from ai.slots import Slot, SlotState, Source
from ai.task import Reflex, Task, Tree
from vw_runtime import System, World
from vw_runtime.entities.people import (
    ROUTINE_PRIORITY,
    Worth,
    routine_of,
    routine_pace,
    start_routine,
)
from vw_runtime.motion.bodies import Bodies
from vw_runtime.motion.walking import Walking

_ALREADY_TOLD = 0


def routine_task(world: World, row: int) -> Task:
    task: Task = world.registry.find(Task.category, routine_of(world, row).name.lower())()
    return task


def routine_slot(world: World, row: int) -> Slot:
    """The slot of the routine that the row has already started."""
    task = routine_task(world, row)
    return Slot(Tree.PRIMARY, ROUTINE_PRIORITY, task, Source("routine"), record=_ALREADY_TOLD)


@attrs.define(eq=False)
class Reflexes(System):
    running: dict[str, Slot] = attrs.Factory(dict)  # By name.
    ending: dict[int, list[str]] = attrs.Factory(dict)  # Names, by the frame they may end in.

    def fingerprint(self) -> object:
        return len(self.running)  # Each start and end is in the story already.

    def control(self, world: World) -> None:
        for name in self.ending.pop(world.frame, ()):
            slot = self.running.get(name)
            if slot is not None and slot.wake_frame == world.frame:
                del self.running[name]
                if (row := world.get(Bodies).row_of.get(name)) is not None:
                    self._end(world, row, slot)

    def react(self, world: World, row: int, event: Event) -> None:
        name = world.get(Bodies).names[row]
        if world.get(Bodies).cells.condition[row]:
            ignore(world, name, event, "is_down")
            return
        wanted, running = decide(world, row, event, nearby_rows(world, row)), self.running.get(name)
        if wanted is None:
            return
        holder = running if running is not None and running.priority == wanted.priority else None
        verdict = world.get(Bridge).admit(wanted, holder)
        if verdict is not BridgeVerdict.APPLY:
            ignore(world, name, event, verdict.value)
        elif not isinstance(wanted.task, Reflex):
            ignore(world, name, event, "no_brain")
        elif running is not None and _rank(running) > _rank(wanted):
            ignore(world, name, event, "outranked", **outranked_by(running, wanted))
        else:
            self.start_unless_outranked(world, row, wanted)

    def start_unless_outranked(self, world: World, row: int, wanted: Slot) -> None:
        name = world.get(Bodies).names[row]
        running = self.running.get(name)
        if running is None or _rank(running) <= _rank(wanted):
            self._make_way(world, row, running, wanted)
            wanted.tell_started(world, name, wanted.source.type, wanted.source.tag)
            self.carry_on(world, row, wanted)

    def carry_on(self, world: World, row: int, slot: Slot) -> None:
        """Run a reflex that has been started, here or by a brain that has just been suspended."""
        assert isinstance(slot.task, Reflex)
        bodies = world.get(Bodies)
        slot.task.start_timer(world)
        slot.state, slot.wake_frame = SlotState.ACTIVE, max(slot.task.until_frame, world.frame + 1)
        self.running[bodies.names[row]] = slot
        self.ending.setdefault(slot.wake_frame, []).append(bodies.names[row])
        if slot.tree is Tree.PRIMARY:
            bodies.cells.activity[row] = slot.task.activity
        bodies.cells.worth[row] = slot.task.worth
        slot.task.act_alone(world, row)

    def give_up(self, name: str) -> Slot | None:
        """Hand someone's reflex to their new brain, which takes it up without a word."""
        slot = self.running.pop(name, None)
        if slot is not None:
            slot.state, slot.wake_frame = SlotState.PENDING, 0
        return slot

    def back_to_routine(self, world: World, row: int, cause: int | None) -> None:
        start_routine(world, row, routine_of(world, row), "resumed", cause)

    def _make_way(self, world: World, row: int, running: Slot | None, wanted: Slot) -> None:
        name = world.get(Bodies).names[row]
        if running is not None:
            running.tell_ended(world, name, "pre_empted", wanted)
        if wanted.tree is Tree.PRIMARY and (running is None or running.tree is not Tree.PRIMARY):
            routine_slot(world, row).tell_ended(world, name, "pre_empted", wanted)

    def _end(self, world: World, row: int, slot: Slot) -> None:
        bodies = world.get(Bodies)
        ended = slot.tell_ended(world, bodies.names[row], "completed", None)
        if slot.tree is Tree.PRIMARY:
            self.back_to_routine(world, row, ended)
        else:
            bodies.cells.worth[row] = Worth.ORDINARY
            world.get(Walking).set_pace(row, routine_pace(world, row))


def _rank(slot: Slot) -> tuple[bool, int]:
    """A row runs one task, so its trees compete, and the primary one wins."""
    return slot.tree is Tree.PRIMARY, slot.priority
