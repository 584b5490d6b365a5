"""Runs the six phases: in each, the systems in their declared order, then the entities' bucket."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING

from vw_runtime.core.commands import Order, carry_out
from vw_runtime.core.entity import Entity, System
from vw_runtime.core.errors import HookError, InputError, WorldError, unknown_name
from vw_runtime.core.phases import HOOK_NAMES, Contact, Phase, Physics
from vw_runtime.core.registry import registered_name
from vw_runtime.core.roster import Roster
from vw_runtime.core.statistics import Cost, Statistics, now

if TYPE_CHECKING:
    from vw_runtime.core.world import World

_SystemHook = tuple[str, Callable[["World"], None], Cost]
_CONTROL_BIT = Phase.CONTROL.value


def in_frame_order(systems: Mapping[str, type[System]]) -> list[str]:
    """The order of registration, with each `runs_before` honoured."""
    order: list[str] = []
    for name, system in systems.items():
        if system.runs_before is None:
            order.append(name)
        elif system.runs_before in order:
            order.insert(order.index(system.runs_before), name)
        else:
            problem = unknown_name("earlier system", system.runs_before, order)
            raise InputError(f"{system.__name__}.runs_before: {problem}")
    return order


def blame(world: "World", phase: str, culprit: str, error: Exception) -> HookError:
    return HookError(world.frame, phase, culprit, f"{type(error).__name__}: {error}")


class Scheduler:
    def __init__(self, roster: Roster, systems: Mapping[str, System], max_substeps: int) -> None:
        self.statistics = Statistics(systems={name: Cost() for name in systems})
        self.contacts: dict[int, Contact] = {}
        self.takes_contacts = False
        self._roster = roster
        self._max_substeps = max_substeps
        self._phases = [
            (hook, self._hooks_of(systems, hook), phase.value) for phase, hook in HOOK_NAMES.items()
        ]

    def _hooks_of(self, systems: Mapping[str, System], hook: str) -> list[_SystemHook]:
        return [
            (name, getattr(system, hook), self.statistics.systems[name])
            for name, system in systems.items()
            if getattr(type(system), hook) is not getattr(System, hook)
        ]

    def run_phases(self, world: "World", orders: Sequence[Order]) -> None:
        started = now()
        self.takes_contacts = True
        self._roster.line_up()
        for order in orders:
            try:
                carry_out(order, world)
            except Exception as error:
                culprit = f"command {registered_name(type(order.command))}"
                raise blame(world, "control", culprit, error) from error
        for hook, system_hooks, bit in self._phases:
            cost = self.statistics.phases[hook]
            _run_systems(world, hook, system_hooks)
            if line := self._roster.lines[bit]:
                cost.calls += self._run_bucket(world, hook, line)
            if hook == "post_physics":
                self.contacts.clear()
                self.takes_contacts = False
            finished = now()
            cost.seconds += finished - started
            started = finished
        self.statistics.frames += 1

    def _run_bucket(self, world: "World", hook: str, line: list[Entity]) -> int:
        """Returns how many hooks ran. The loops are spelt out: `getattr` costs a third more."""
        if hook == "physics":
            return self._run_physics(world, line)
        gap = self._roster.gap
        gap.passed = 0
        try:
            if hook == "control":
                for entity in line:
                    stays = entity.control(world)
                    if stays is not None and not stays:  # numpy's False fails `is False`.
                        self._roster.request_bits(entity.handle.serial, off=_CONTROL_BIT)
            elif hook == "pre_physics":
                for entity in line:
                    entity.pre_physics(world)
            elif hook == "post_physics":
                for entity in line:
                    entity.post_physics(world)
            elif hook == "pre_render":
                for entity in line:
                    entity.pre_render(world)
            else:
                for entity in line:
                    entity.post_pre_render(world)
        except Exception as error:
            raise blame(world, hook, entity.name, error) from error
        return len(line) - gap.passed

    def _run_physics(self, world: "World", waiting: list[Entity]) -> int:
        """Everyone takes a step before anyone takes another."""
        counts = self.statistics.physics
        calls = done = 0
        for _ in range(self._max_substeps):
            unfinished: list[Entity] = []
            try:
                for entity in waiting:
                    if entity._marked_for_removal:
                        continue
                    answer = entity.physics(world)
                    if answer is None:
                        done += 1
                        continue
                    if not isinstance(answer, Physics):
                        raise WorldError(f"a physics hook answers with Physics, not {answer!r}")
                    calls += 1
                    counts[answer] += 1
                    if answer is Physics.NEEDS_ANOTHER_STEP:
                        unfinished.append(entity)
            except Exception as error:
                raise blame(world, "physics", entity.name, error) from error
            waiting = unfinished
        counts[Physics.DONE] += done
        self.statistics.physics_capped += len(waiting)
        return calls + done


def _run_systems(world: "World", hook: str, system_hooks: Sequence[_SystemHook]) -> None:
    started = now()
    for name, run, cost in system_hooks:
        try:
            run(world)
        except Exception as error:
            raise blame(world, hook, f"system {name}", error) from error
        finished = now()
        cost.calls += 1
        cost.seconds += finished - started
        started = finished
