"""Fixed-time signals: each aspect follows from the frame and from when its cycle began."""

import attrs
import numpy as np

from vw_runtime.city.model import City
from vw_runtime.core.jit import Ints, Table, lean_kernel
from vw_runtime.core.tuning import Settings, setting
from vw_runtime.motion.driving.conditions import ALL_RED, AMBER, GREEN
from vw_runtime.motion.driving.signals_linking import LinkedPlans

TIMER = np.dtype(  # One for each junction whose signals work.
    [
        ("junction", "i8"),
        ("leader", "i8"),  # Of the signals that it is linked with; or itself.
        ("slots", "i8"),  # In its cycle. Each is a green, an amber and an all-red long.
        ("first_slot", "i8"),  # Into the plans, which give the stage of each.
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
    linked_within_m: float = setting(30.0, "Signals with less road between them work as one.")
    closing_depth_m: float = setting(0.3, "Deeper water closes a road.")
    closing_heat: float = setting(0.15, "Greater heat closes a road.", high=1)


def make_timers(city: City, junctions: Ints, settings: SignalSettings) -> tuple[Table, Ints]:
    """With their plans, end to end. The caller says when each began."""
    timers, plans = np.zeros(len(junctions), TIMER), list[int]()
    linked = city.derived(LinkedPlans(settings.linked_within_m))
    stages = city.roads.junctions["stages"]
    for index, junction in enumerate(junctions.tolist()):
        leader, plan = linked.get(junction, (junction, range(stages[junction])))
        timers[index] = junction, leader, len(plan), len(plans), 0, 0
        plans += plan
    return timers, np.array(plans, np.int64)


def end_green(
    timers: Table, junction: int, durations: tuple[int, int, int], least: int, frame: int
) -> Table:
    """Ends the green of a slot that has had `least` frames, at a junction and at those in step
    with it. Gives their timers."""
    timer = timers[np.searchsorted(timers["junction"], junction)]
    into = (frame - int(timer["began_frame"])) % sum(durations)  # portable: whole frames
    moved = (timers["leader"] == timer["leader"]) & (timers["began_frame"] == timer["began_frame"])
    moved &= least <= into < durations[0]
    timers["began_frame"][moved] -= durations[0] - into
    timers["change_frame"][moved] = frame
    hurried: Table = timers[moved]
    return hurried


@lean_kernel
def set_lights(
    timers: Table,
    plans: Ints,
    lights: Table,
    green: int,
    amber: int,
    all_red: int,
    frame: int,
    dt: float,
) -> None:
    """The durations are in frames."""
    for index in range(len(timers)):
        timer = timers[index]
        light = lights[timer["junction"]]
        if frame >= timer["change_frame"]:
            run, whole = frame - timer["began_frame"], green + amber + all_red
            first, slots, slot = timer["first_slot"], timer["slots"], max(run // whole, -1)
            stage, into = plans[first + slot % slots], run % whole
            for ahead in range(1, slots):  # A stage that has the next slot too stays green.
                if plans[first + (slot + ahead) % slots] != stage:
                    break
                into -= whole
            light["stage"] = stage
            if run < 0:
                light["aspect"], left = ALL_RED, -run
            elif into < green:
                light["aspect"], left = GREEN, green - into
            elif into < green + amber:
                light["aspect"], left = AMBER, green + amber - into
            else:
                light["aspect"], left = ALL_RED, whole - into
            timer["change_frame"] = frame + left
        light["left_s"] = (timer["change_frame"] - frame) * dt
