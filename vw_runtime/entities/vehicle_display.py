"""How a vehicle shows itself: what it is, who is in it, and how fast it goes."""

from vw_runtime.core.display import Inspector, Mark, Overlay
from vw_runtime.core.world import World
from vw_runtime.entities.cabins import Cabins
from vw_runtime.entities.vehicle_models import model_of
from vw_runtime.motion.driving.fleet import Fleet
from vw_runtime.motion.driving.wheel import Wheel


def _model(world: World, name: str) -> dict[str, str]:
    row = world.get(Fleet).row_of.get(name)
    if row is None:
        return {}
    return {"model": model_of(world, row).name, "driver": "pretend", "occupants": "pretend"}


def _cabins(world: World) -> dict[str, dict[str, str]]:
    fleet, wheel, found = world.get(Fleet), world.get(Wheel), {}
    for row, cabin in world.get(Cabins).by_row.items():
        if cabin.riders or not cabin.pretend:
            rows = found[fleet.names[row]] = {
                "driver": cabin.driver or "none",
                "occupants": ", ".join(cabin.riders) or "none",
                "speed": "wrecked" if cabin.wrecked else f"{fleet.cells.speed[row]:.0f} m/s",
            }
            if row in wheel.off_lane:
                rows["steering"] = f"{round(wheel.steering_degrees(row))} degrees"
    return found


DISPLAY = (
    Inspector("vehicle", _cabins, every_s=2.0, once=_model),
    Overlay(
        "crashes",
        "Where vehicles ran into something or someone.",
        {"crash": "red", "bump": "yellow"},
        marks=(
            Mark("vehicle.crashed", "cross", "crash", stays_s=10.0, label="{reason}"),
            Mark("vehicle.hit_person", "cross", "crash", stays_s=10.0, label="{person}"),
            Mark("vehicle.bumped", "cross", "bump", label="{reason}"),
        ),
    ),
)
