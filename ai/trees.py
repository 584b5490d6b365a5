"""The four task trees. In each, the slot with the highest priority runs and the rest wait."""

from typing import TYPE_CHECKING

import attrs

from ai.slots import Slot, SlotState
from ai.task import Finish, Tree
from vw_runtime.core.clock import FOR_EVER

if TYPE_CHECKING:
    from ai.agent import Agent

# A finish lets a parent or a waiting task act in the same step; this bounds the chain.
_MOST_PASSES = 4
_TREES = tuple(Tree)


@attrs.define(eq=False)
class Trees:
    slots: list[Slot] = attrs.Factory(list)  # Highest priority first, then newest.
    wake_frame: int = 0  # When any of them next needs to run.
    last_ended: int | None = None  # The `task.ended` that lets a waiting task resume.

    def at(self, tree: Tree, priority: int, parent: Tree | None = None) -> Slot | None:
        """A delegated task has a slot of its own beside its parent's equals."""
        for slot in self.slots:
            if slot.priority == priority and slot.tree is tree and slot.parent is parent:
                return slot
        return None

    def active(self, tree: Tree) -> Slot | None:
        for slot in self.slots:
            if slot.tree is tree and slot.state is SlotState.ACTIVE:
                return slot
        return None

    def put(self, agent: "Agent", slot: Slot) -> None:
        """Write a pending slot, aborting whatever held its tree and priority."""
        if (holder := self.at(slot.tree, slot.priority, slot.parent)) is not None:
            self.abort(agent, holder, "replaced", slot)
        self.slots.insert(0, slot)
        self.slots.sort(key=lambda each: -each.priority)
        self.wake_frame = 0

    def abort(self, agent: "Agent", slot: Slot, reason: str, by: Slot | None = None) -> None:
        self._end(agent, slot, SlotState.ABORTED, reason, by)

    def wake(self) -> None:
        self.wake_frame = 0
        for slot in self.slots:
            slot.wake_frame = 0

    def run(self, agent: "Agent") -> None:
        frame = agent.world.frame
        for _ in range(_MOST_PASSES):
            if self.wake_frame > frame:
                return
            self.wake_frame = FOR_EVER
            for tree in _TREES:
                for top in self.slots:
                    if top.tree is tree:
                        self._run_slot(agent, top, frame)
                        break

    def _run_slot(self, agent: "Agent", top: Slot, frame: int) -> None:
        if top.state is SlotState.PENDING:
            self._start(agent, top)
        if top.wake_frame <= frame:
            agent.slot = top
            answer = top.task.advance(agent)
            if isinstance(answer, Finish):
                self._finish(agent, top, answer)
                return
            top.wake_frame = max(frame + 1, answer.until_frame if answer else 0)
        self.wake_frame = min(self.wake_frame, top.wake_frame)

    def _start(self, agent: "Agent", slot: Slot) -> None:
        for lower in [s for s in self.slots if s.tree is slot.tree and s is not slot]:
            if lower.is_under_way:
                state = SlotState.PENDING if lower.task.resumes else SlotState.ABORTED
                self._end(agent, lower, state, "pre_empted", slot)
                self._report(lower, Finish("pre_empted", succeeded=False))
        if slot.record is None:
            slot.tell_started(agent.world, agent.name, slot.source.type, slot.source.tag)
        elif slot.pre_empted:
            slot.tell_started(agent.world, agent.name, "resumed", self.last_ended)
        slot.state, slot.pre_empted = SlotState.ACTIVE, False
        slot.wake_frame, slot.delegated_result = 0, None
        agent.slot = slot
        slot.task.start(agent)

    def _finish(self, agent: "Agent", slot: Slot, finish: Finish) -> None:
        state = SlotState.COMPLETED if finish.succeeded else SlotState.ABORTED
        self._end(agent, slot, state, finish.reason, None)
        if finish.then is None:
            self._report(slot, finish)
        else:
            source = attrs.evolve(slot.source, tag=self.last_ended)
            self.put(agent, Slot(slot.tree, slot.priority, finish.then, source, parent=slot.parent))

    def _report(self, slot: Slot, finish: Finish) -> None:
        """Tell a parent that what it delegated has ended."""
        parent = None if slot.parent is None else self.at(slot.parent, slot.priority)
        if parent is not None and slot.state is not SlotState.PENDING:
            parent.delegated_result, parent.wake_frame = finish, 0

    def _end(
        self, agent: "Agent", slot: Slot, state: SlotState, reason: str, by: Slot | None
    ) -> None:
        """A slot that goes back to pending resumes when it is on top again."""
        was_active, already_told = slot.state is SlotState.ACTIVE, slot.pre_empted
        slot.state = state
        slot.pre_empted, self.wake_frame = state is SlotState.PENDING, 0
        if state is not SlotState.PENDING:
            self.slots.remove(slot)
        for child in list(self.slots):
            if child.parent is slot.tree and child.priority == slot.priority:
                self.abort(agent, child, "parent_ended")
        if was_active:
            running, agent.slot = agent.slot, slot
            slot.task.stop(agent)
            agent.slot = running
        if not already_told:
            self.last_ended = (
                slot.tell_ended(agent.world, agent.name, reason, by) or self.last_ended
            )
