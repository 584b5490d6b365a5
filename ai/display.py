"""How minds show themselves: the four task trees, and the bridge into them."""

from ai.bridge import Bridge
from ai.intelligence import Mind
from ai.slots import SlotState
from ai.task import Tree
from vw_runtime import Chart, Inspector, World
from vw_runtime.core.display import StoryRow
from vw_runtime.entities.ped import Ped

_NO_TASK = "none"


def _untold_tasks(world: World) -> dict[str, dict[str, str]]:
    """What the story leaves out: delegated tasks, and those that wait their turn."""
    return {
        entity.name: _untold(entity.brain)
        for entity in world.entities()
        if isinstance(entity, Ped) and isinstance(entity.brain, Mind)
    }


def _untold(mind: Mind) -> dict[str, str]:
    slots = mind.trees.slots
    rows = {
        slot.tree.value: f"{slot.task_name}, for the {slot.parent.value} task"
        for slot in slots
        if slot.parent is not None and slot.state is SlotState.ACTIVE
    }
    if waiting := [slot.task_name for slot in slots if slot.pre_empted and slot.parent is None]:
        rows["waiting"] = ", ".join(waiting)
    return rows


def _bridged(world: World) -> dict[str, float]:
    bridge = world.get(Bridge)
    return {"passes": bridge.passes, "applications": bridge.applications} if bridge.passes else {}


DISPLAY = (
    Chart("bridge", "responses", _bridged),
    Inspector(
        "tasks",
        _untold_tasks,
        story=(
            *(
                StoryRow("entity.spawned", tree.value, _NO_TASK, where={"kind": ("ped", "player")})
                for tree in Tree
            ),
            StoryRow("task.started", "{tree}", "{task}"),
            StoryRow("task.ended", "{tree}", _NO_TASK, replaces="{task}"),
        ),
    ),
)
