"""A rehearsal before a game. Kernels load, or compile, when they are first called, and that would
otherwise freeze the city at the first shot."""

import contextlib
from typing import Any

from vw.simulation import Simulation
from vw.slices.model import Slice
from vw_runtime import InputError
from vw_runtime.core.progress import Progress

_FRAMES_EACH = 12
_REHEARSED: tuple[tuple[str, dict[str, Any]], ...] = (
    ("move", {"heading": 0.0, "speed": 1.0}),
    ("claim_near", {}),
    ("report_poses", {"heard": 0}),
    ("gunshot", {}),
    ("crime", {"crime": "trespass"}),
    ("set_wanted", {"stars": 2}),
    ("enter_vehicle", {}),
)


def warm_up(scene: Slice, progress: Progress) -> None:
    with Simulation(scene, progress=progress) as rehearsal:
        for done, (command, arguments) in enumerate(_REHEARSED, 1):
            with contextlib.suppress(InputError):  # A plugin may have changed what it takes.
                rehearsal.do(command, **arguments)
            for _ in range(_FRAMES_EACH):
                rehearsal.step()
            progress("warming up", done, len(_REHEARSED))
