"""Cues: which commands are due in a frame, and which story record prompted each."""

import heapq
from collections.abc import Sequence
from typing import Any

from vw.script.gates import why_shut
from vw.slices.model import Cue
from vw_runtime import Order, Record, World


class CueSheet:
    """`progress` is what an earlier sheet's `progress()` gave."""

    def __init__(self, cues: Sequence[Cue], world: World, progress: Any = None) -> None:
        self._triggers = [cue.trigger for cue in cues]
        self._commands = [cue.call.build(world.registry) for cue in cues]
        self._world, self._clock = world, world.clock
        self._due: list[tuple[int, int, int | None]]  # A heap of frame, cue and cause.
        self._armed: list[int]
        self._fired: set[int] = set(progress.get("fired", ()) if progress else ())
        # By cue: why its `only_if` last held it back.
        self._gated: dict[int, str] = dict(progress.get("gated", ()) if progress else ())
        if progress is not None:
            self._due = [(frame, cue, cause) for frame, cue, cause in progress["due"]]
            self._armed = list(progress["armed"])
            return
        self._armed = [cue for cue, trigger in enumerate(self._triggers) if trigger.when]
        self._due = sorted(
            (max(1, self._clock.frames_in(trigger.time)), cue, None)
            for cue, trigger in enumerate(self._triggers)
            if trigger.time is not None
        )

    def progress(self) -> dict[str, Any]:
        cues = {"due": list(self._due), "armed": list(self._armed), "fired": sorted(self._fired)}
        return cues | ({"gated": sorted(self._gated.items())} if self._gated else {})

    def unfired(self) -> dict[int, str]:
        due_frames = {cue: frame for frame, cue, _ in sorted(self._due, reverse=True)}
        return {
            cue: f"it is not due until {due_frames[cue] / self._clock.hz:.2f} s"
            if cue in due_frames
            else self._gated.get(cue) or f"nothing matched {trigger.when}"
            for cue, trigger in enumerate(self._triggers)
            if cue not in self._fired
        }

    def see(self, record: Record) -> None:
        for cue in self._armed:
            trigger = self._triggers[cue]
            if trigger.when and trigger.when.matches(record):
                frame = record.frame + max(1, self._clock.frames_in(trigger.delay))
                heapq.heappush(self._due, (frame, cue, record.id))
                if not trigger.repeat:
                    self._armed = [other for other in self._armed if other != cue]

    def take(self, frame: int) -> list[Order]:
        """The orders for `frame`, in the order in which the slice lists their cues."""
        orders = []
        while self._due and self._due[0][0] <= frame:
            _, cue, cause = heapq.heappop(self._due)
            if self._is_held_back(cue):
                continue
            self._fired.add(cue)
            orders.append(Order(self._commands[cue], cause))
        return orders

    def _is_held_back(self, cue: int) -> bool:
        """One that waits for an event then waits for the next."""
        trigger = self._triggers[cue]
        if trigger.only_if is None or not (why := why_shut(trigger.only_if, self._world)):
            return False
        self._gated[cue] = f"its only_if did not hold: {why}"
        if trigger.when and not trigger.repeat:
            self._armed = sorted([*self._armed, cue])
        return True
