"""What a task sees of its NPC. It lasts for one control step, so tasks must not keep it."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import TYPE_CHECKING

from ai.slots import Slot
from ai.task import Finish, Task, Tree
from vw_runtime import World, WorldError
from vw_runtime.entities.ped import Ped
from vw_runtime.fields.probe import value_at
from vw_runtime.fields.system import Fields
from vw_runtime.motion.bodies import Bodies
from vw_runtime.motion.walking import Walking
from vw_runtime.navigation.answers import Position

if TYPE_CHECKING:
    from ai.intelligence import Mind


class Agent:
    __slots__ = (
        "_bodies",
        "afterwards",
        "fields_read",
        "leaving",
        "mind",
        "name",
        "row",
        "slot",
        "world",
    )

    def __init__(self, world: World, ped: Ped, mind: "Mind") -> None:
        self.world = world
        self.name = ped.name
        self.row = ped.row
        self.mind = mind
        self.slot: Slot | None = None  # The one whose task is running.
        self.leaving: tuple[str, int | None] | None = None
        # Done once the trees have run: for what replaces the task that asks for it.
        self.afterwards: Callable[[], None] | None = None
        self.fields_read: list[str] | None = None  # Kept while an urge's cause is being sought.
        self._bodies = world.get(Bodies)

    @property
    def cells(self) -> SimpleNamespace:
        """Everyone's bodies by column, as in `cells.speed[agent.row]`."""
        return self._bodies.cells

    def field(self, name: str) -> float:
        """A field's value where this person stands."""
        if self.fields_read is not None:
            self.fields_read.append(name)
        field = self.world.get(Fields).field(self.world, name)
        if not (len(field.patches) or len(field.fixtures)):
            return field.usual
        return value_at(field, self.cells.x[self.row], self.cells.y[self.row])

    @property
    def position(self) -> Position:
        return self._bodies.position(self.row)

    @property
    def walk_speed(self) -> float:
        return float(self.cells.walk_speed[self.row])

    @property
    def walking(self) -> Walking:
        return self.world.get(Walking)

    @property
    def cause(self) -> int | None:
        """The running task's `task.started`: the cause of whatever it writes in the story."""
        return self._running.record

    @property
    def delegated_result(self) -> Finish | None:
        """How the task that this one delegated has ended, once it has."""
        return self._running.delegated_result

    def delegate(self, tree: Tree, task: Task) -> None:
        """Run a task in another tree, for no longer than this one runs."""
        parent = self._running
        if tree is parent.tree:
            raise WorldError(f"{parent.task_name} can delegate only to a tree other than its own")
        parent.delegated_result = None
        self.mind.trees.put(
            self, Slot(tree, parent.priority, task, parent.source, parent=parent.tree)
        )

    def hold(self, item: str | None) -> None:
        """Take something in hand, or with `None` put it away."""
        self.mind.wanted_item = item

    def leave(self, reason: str, cause: int | None) -> None:
        """Leave the world at the end of this control step."""
        self.leaving = reason, cause

    @property
    def _running(self) -> Slot:
        if self.slot is None:
            raise WorldError("only a running task can do this")
        return self.slot
