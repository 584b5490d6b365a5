"""Counts and timings of the frames run by this process. They are never part of the state."""

import time

import attrs

from vw_runtime.core.phases import HOOK_NAMES, Physics

now = time.perf_counter


@attrs.define
class Cost:
    calls: int = 0  # Hooks run.
    seconds: float = 0.0


@attrs.define
class Statistics:
    frames: int = 0
    # A phase's seconds include its systems'; its calls are those of entities alone.
    phases: dict[str, Cost] = attrs.Factory(lambda: {name: Cost() for name in HOOK_NAMES.values()})
    systems: dict[str, Cost] = attrs.Factory(dict)
    physics: dict[Physics, int] = attrs.Factory(lambda: dict.fromkeys(Physics, 0))
    physics_capped: int = 0  # Entities that still wanted another step at the cap.
