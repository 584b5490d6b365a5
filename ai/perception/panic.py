"""How far a frightening thing reaches, and the kernel that sweeps it over the crowd."""

import attrs
import numpy as np

from ai.perception.hearing import Spot, carries_m, left_between
from ai.perception.senses import keenness_of
from ai.perception.walls import Screen
from vw_runtime import Settings, setting
from vw_runtime.city.sight import first_blocker, inside_building
from vw_runtime.core.jit import Ints, Row, Table, helper, inlined, kernel
from vw_runtime.core.maths import length
from vw_runtime.entities.people import Activity
from vw_runtime.motion.bodies import PED

_DRIVE = int(Activity.DRIVE)


@attrs.frozen
class PanicSettings(Settings):
    registered_as = "panic"

    base_radius_m: float = setting(50.0, "How far a fresh gunshot reaches in the open.", low=0.1)
    occluded_factor: float = setting(0.55, "Scales the radius behind a building.", low=0.01, high=1)
    indoors_factor: float = setting(0.8, "Scales it for someone indoors.", low=0.01, high=1)
    aged_factor: float = setting(0.25, "Scales it once fully aged.", low=0.01, high=1)
    ageing_s: float = setting(45.0, "How long that takes.", low=0.1)
    sweep_every_s: float = setting(0.5, "How often latecomers are looked for.", low=0.001)
    least_delay_s: float = setting(0.15, "The quickest reaction.")
    most_delay_s: float = setting(1.2, "The slowest reaction.")
    trace_misses_within: float = setting(3.0, "How many radii away a miss is still traced.", low=1)
    most_per_frame: int = setting(
        32, "How many take in stimuli in one frame, nearest first. The rest wait.", low=1
    )


REACH = np.dtype(
    [
        ("row", "i8"),
        ("distance_m", "f8"),
        ("radius_m", "f8"),  # For this person; -1 if they can hear nothing of it.
        ("open_m", "f8"),  # What that would be with nothing between.
        ("covered", "i8"),
        ("enclosed", "i8"),
        ("muffled", "i8"),  # The walls' material set the radius.
    ]
)


@helper
def panic_radius_m(
    settings: Row, kind_factor: float, age_s: float, occluded: bool, indoors: bool
) -> float:
    aged = min(age_s / settings["ageing_s"], 1.0)
    radius_m = settings["base_radius_m"] * kind_factor
    radius_m *= 1.0 - aged * (1.0 - settings["aged_factor"])
    radius_m *= settings["occluded_factor"] if occluded else 1.0
    return float(radius_m * (settings["indoors_factor"] if indoors else 1.0))


@inlined
def is_among(ids: Ints, wanted: int) -> bool:
    """`ids` is sorted."""
    low, high = 0, len(ids)
    while low < high:
        middle = (low + high) // 2
        if ids[middle] < wanted:
            low = middle + 1
        else:
            high = middle
    return low < len(ids) and ids[low] == wanted


@kernel
def sweep(
    rows: Table,
    faculties: Table,
    screens: tuple[Screen, Screen],
    settings: Row,
    sound: Row,
    where: Spot,
    met: Ints,
    kind_factor: float,
    age_s: float,
    radii: float,
) -> Table:
    """Everyone within `radii` open-air radii whose id is not in the sorted `met`."""
    x, y, level = where
    buildings, barriers = screens
    found, count, keenest = np.empty(len(rows), REACH), 0, 0.0
    for index in range(len(faculties)):
        keenest = max(keenest, faculties[index]["hearing_gain"])
    open_m = panic_radius_m(settings, kind_factor, age_s, False, False)
    for row in range(len(rows)):
        body = rows[row]
        distance_m = length(body["x"] - x, body["y"] - y)
        if distance_m > open_m * keenest * radii or body["kind"] != PED or body["condition"]:
            continue
        if body["riding"] and body["routine"] != _DRIVE:  # Passengers notice once they are out.
            continue
        gain = keenness_of(faculties, body)["hearing_gain"]
        if distance_m > open_m * gain * radii or is_among(met, body["id"]):
            continue
        underground = body["level"] < 0
        covered = underground != (level < 0)
        covered = covered or first_blocker(buildings.grid, x, y, body["x"], body["y"]) >= 0
        enclosed = underground or inside_building(buildings.grid, body["x"], body["y"]) >= 0
        radius_m = panic_radius_m(settings, kind_factor, age_s, covered, enclosed) * gain
        ear = (body["x"], body["y"], body["level"])
        left = left_between(buildings, barriers, sound, where, ear)
        heard_m = carries_m(open_m, left, gain, sound["least_heard"])
        reach = found[count]
        reach["row"], reach["distance_m"], reach["open_m"] = row, distance_m, open_m * gain
        reach["covered"], reach["enclosed"] = covered, enclosed
        reach["radius_m"], reach["muffled"] = min(radius_m, heard_m), heard_m < radius_m
        count += 1
    return found[:count]
