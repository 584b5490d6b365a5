"""Fixed-time signals: each aspect follows from the frame and from when its cycle began."""

import attrs
import numpy as np

from vw_runtime.core.jit import Table, lean_kernel
from vw_runtime.core.tuning import Settings, setting
from vw_runtime.motion.driving.conditions import ALL_RED, AMBER, GREEN

TIMER = np.dtype(  # One for each junction whose signals work.
    [
        ("junction", "i8"),
        ("stages", "i8"),
        ("began_frame", "i8"),  # Its first green. All is red until then.
        ("change_frame", "i8"),
    ]
)


@attrs.frozen
class SignalSettings(Settings):
    registered_as = "signals"

    green_s: float = setting(20.0, "How long each stage is green.", low=1, high=3600)
    amber_s: float = setting(3.0, "The amber that follows.", low=1, high=60)
    all_red_s: float = setting(2.0, "The red for everyone between stages.", high=60)
    restart_s: float = setting(8.0, "The red for everyone when the power returns.", high=600)
    closing_depth_m: float = setting(0.3, "Deeper water closes a road.")


@lean_kernel
def set_lights(
    timers: Table, lights: Table, green: int, amber: int, all_red: int, frame: int, dt: float
) -> None:
    """The durations are in frames."""
    for index in range(len(timers)):
        timer = timers[index]
        light = lights[timer["junction"]]
        if frame >= timer["change_frame"]:
            run, whole = frame - timer["began_frame"], green + amber + all_red
            into = run % whole
            light["stage"] = run // whole % timer["stages"]
            if run < 0:
                light["aspect"], light["stage"], left = ALL_RED, timer["stages"] - 1, -run
            elif into < green:
                light["aspect"], left = GREEN, green - into
            elif into < green + amber:
                light["aspect"], left = AMBER, green + amber - into
            else:
                light["aspect"], left = ALL_RED, whole - into
            timer["change_frame"] = frame + left
        light["left_s"] = (timer["change_frame"] - frame) * dt
