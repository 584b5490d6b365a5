"""The bridge from a decision to a task slot."""

import enum

import attrs

from ai.responses import Response, check_responses
from ai.slots import Slot, SlotState
from vw_runtime import System, World
from vw_runtime.core.codec import derived


class BridgeVerdict(enum.Enum):
    APPLY = "apply"
    IDENTICAL = "identical"
    SLOT_ACTIVE = "slot_active"


def judge(wanted: Slot, holder: Slot | None) -> BridgeVerdict:
    """`holder` is what has the wanted tree and priority now."""
    if holder is None:
        return BridgeVerdict.APPLY
    if holder.task == wanted.task and holder.source == wanted.source:
        return BridgeVerdict.IDENTICAL
    return BridgeVerdict.SLOT_ACTIVE if holder.state is SlotState.ACTIVE else BridgeVerdict.APPLY


@attrs.define(eq=False)
class Bridge(System):
    passes: int = 0
    applications: int = 0
    responses: dict[str, list[Response]] = derived(dict)  # The tuned table, by event.

    def attach(self, world: World) -> None:
        check_responses(world)
        self.responses = {}
        for response in world.tuning.all(Response).values():
            self.responses.setdefault(response.event, []).append(response)

    def admit(self, wanted: Slot, holder: Slot | None) -> BridgeVerdict:
        verdict = judge(wanted, holder)
        self.passes += 1
        self.applications += verdict is BridgeVerdict.APPLY
        return verdict
