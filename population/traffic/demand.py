"""How much traffic the hour and the place ask for."""

from population.density import DensityProfile, hour_of, population_field
from population.settings import PopulationSettings
from population.traffic.settings import TrafficSettings
from vw_runtime import World
from vw_runtime.core.clock import Calendar

_USUAL_PEOPLE = 250.0


def demand_now(world: World) -> float:
    """As a multiple of `traffic.vehicles_per_km`."""
    settings = world.get(TrafficSettings)
    profile = world.tuning.all(DensityProfile)[world.get(PopulationSettings).profile]
    hour = hour_of(world.get(Calendar).start, world.time)
    from_peak_h = min(abs(hour - settings.morning_peak_h), abs(hour - settings.evening_peak_h))
    peak = max(1.0 - 2.0 * from_peak_h / settings.peak_lasts_h, 0.0)
    scale = profile.people / _USUAL_PEOPLE * population_field(profile, hour, "civilian")
    return min(scale * (1.0 + (settings.peak_scale - 1.0) * peak), settings.most_scale)
