"""What a client shows round the edge of its screen. Numbers are rounded, so it seldom changes."""

import math
from typing import Any

import attrs

from vw.standing import standing_of
from vw_runtime import World
from vw_runtime.entities.cabins import Cabins
from vw_runtime.fields.weather import weather_of
from vw_runtime.motion.bodies import Bodies
from vw_runtime.motion.driving.fleet import Fleet


def status_of(world: World, player: str | None) -> dict[str, Any]:
    weather = {name: round(value, 2) for name, value in attrs.asdict(weather_of(world)).items()}
    weather["wind_from"] = round(weather["wind_from"]) % 360
    status: dict[str, Any] = {"standing": None, "vehicle": None, "driving": False}
    if player is not None and (row := world.get(Bodies).row_of.get(player)) is not None:
        status["standing"] = _standing(world, player)
        cabins = world.get(Cabins)
        if (vehicle := cabins.vehicle_of.get(row)) is not None:
            status["vehicle"] = world.get(Fleet).names[vehicle]
            status["driving"] = cabins.driven_by(world, row) is not None
    return {**status, "weather": weather}


def _standing(world: World, player: str) -> dict[str, Any]:
    standing = attrs.asdict(standing_of(world, player))
    if standing["clears_in_s"] is not None:
        standing["clears_in_s"] = math.ceil(standing["clears_in_s"])
    return {k: round(v, 2) if isinstance(v, float) else v for k, v in standing.items()}
