"""A slot: one task's place in a tree, where it came from, and how it is told in the journal."""

import enum
from typing import Any

import attrs

from ai.task import Finish, Task, Tree
from vw_runtime import Handle, World
from vw_runtime.core.registry import registered_name


class SlotState(enum.Enum):
    PENDING = "pending"
    ACTIVE = "active"
    COMPLETED = "completed"
    ABORTED = "aborted"


@attrs.frozen
class Source:
    """The event, command or routine that asked for a task."""

    type: str
    priority: int = 0
    handle: Handle | None = None  # Of whoever caused the event.
    tag: int | None = attrs.field(default=None, eq=False)  # Its story record.


@attrs.define(eq=False)
class Slot:
    tree: Tree
    priority: int
    task: Task
    source: Source
    state: SlotState = SlotState.PENDING
    parent: Tree | None = None  # Set if that tree's task of the same priority delegated this.
    record: int | None = None  # Its latest `task.started`.
    pre_empted: bool = False  # Waiting to resume.
    wake_frame: int = 0
    delegated_result: Finish | None = None
    decision: dict[str, Any] | None = None  # The odds that it had, until its start is told.

    @property
    def is_under_way(self) -> bool:
        """Also true of a task that was started before the brain that now holds it."""
        return self.state is SlotState.ACTIVE or (self.record is not None and not self.pre_empted)

    @property
    def task_name(self) -> str:
        return registered_name(type(self.task))

    def tell_started(self, world: World, name: str, reason: str, cause: int | None) -> None:
        fields, self.decision = {"priority": self.priority, **(self.decision or {})}, None
        self.record = self._tell(world, "task.started", name, reason, cause, **fields)

    def tell_ended(self, world: World, name: str, reason: str, by: "Slot | None") -> int | None:
        if by is None:
            return self._tell(world, "task.ended", name, reason, self.record or self.source.tag)
        return self._tell(world, "task.ended", name, reason, by.source.tag, by=by.task_name)

    def _tell(
        self, world: World, event: str, name: str, reason: str, cause: int | None, **more: object
    ) -> int | None:
        # What a task delegates is detail, so it goes to the trace and not the story.
        if self.parent is not None and not world.journal.tracing:
            return None
        write = world.journal.story if self.parent is None else world.journal.trace
        return write(event, name, reason, cause, task=self.task_name, tree=self.tree.value, **more)
