"""How far a frightening thing reaches, and the kernel that sweeps it over the crowd."""

import attrs
import numpy as np

from vw_runtime import Settings, setting
from vw_runtime.city.sight import SightGrid, first_blocker, inside_building
from vw_runtime.core.jit import Ints, Row, Table, helper, kernel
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


REACH = np.dtype(
    [("row", "i8"), ("distance_m", "f8"), ("radius_m", "f8"), ("covered", "i8"), ("enclosed", "i8")]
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


@kernel
def sweep(
    rows: Table,
    sight: SightGrid,
    settings: Row,
    where: tuple[float, float, int],
    met: Ints,
    kind_factor: float,
    age_s: float,
    radii: float,
) -> Table:
    """Everyone within `radii` open-air radii whose id is not in the sorted `met`."""
    x, y, level = where
    found, count = np.empty(len(rows), REACH), 0
    farthest_m = panic_radius_m(settings, kind_factor, age_s, False, False) * radii
    for row in range(len(rows)):
        body = rows[row]
        distance_m = length(body["x"] - x, body["y"] - y)
        if distance_m > farthest_m or body["kind"] != PED:
            continue
        if body["riding"] and body["routine"] != _DRIVE:  # Passengers notice once they are out.
            continue
        position = np.searchsorted(met, body["id"])
        if position < len(met) and met[position] == body["id"]:
            continue
        underground = body["level"] < 0
        covered = (
            underground != (level < 0) or first_blocker(sight, x, y, body["x"], body["y"]) >= 0
        )
        enclosed = underground or inside_building(sight, body["x"], body["y"]) >= 0
        reach = found[count]
        reach["row"], reach["distance_m"] = row, distance_m
        reach["covered"], reach["enclosed"] = covered, enclosed
        reach["radius_m"] = panic_radius_m(settings, kind_factor, age_s, covered, enclosed)
        count += 1
    return found[:count]
