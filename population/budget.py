"""The one model from which spawn and cull budgets come. It is a pure function of its inputs."""

import math

import attrs

from population.density import DensityProfile, population_field
from population.ranges import Ranges
from population.settings import PopulationSettings
from vw_runtime.core.maths import PI, clamp


@attrs.frozen
class Demand:
    """The facts around one control point."""

    profile: DensityProfile
    hour: float
    zone_scale: float
    memory_scale: float
    speed: float
    core_pavement_m: float
    outer_pavement_m: float
    capacity: int  # The most people that this player's share of the tiers can hold.
    core_turnout: float = 1.0  # The mean of the population field there.
    outer_turnout: float = 1.0


@attrs.frozen
class Budget:
    core: int  # People wanted within the core radius,
    total: int  # and within the cull range.
    resting: int  # Of the core, those wanted at scenario points.
    police_share: float
    spacing_m: float
    spawns: int  # Allowances for this cycle.
    culls: int

    def spread_over(self, frames: int) -> "Budget":
        """One frame's share of the allowances."""
        spawns, culls = math.ceil(self.spawns / frames), math.ceil(self.culls / frames)
        return attrs.evolve(self, spawns=spawns, culls=culls)


def budget_for(demand: Demand, ranges: Ranges, settings: PopulationSettings) -> Budget:
    profile = demand.profile
    police = population_field(profile, demand.hour, "police")
    field = population_field(profile, demand.hour, "civilian") + police
    damper = 1.0 - (demand.speed - settings.damp_from_mps) * settings.damp_per_mps
    scale = field * demand.zone_scale * demand.memory_scale * settings.hardware_throttle
    scale *= clamp(damper, settings.least_damper, 1.0)
    scale *= settings.indoors_scale if ranges.indoors else 1.0
    wanted = profile.people * scale
    core_room = demand.core_pavement_m * settings.core_most_per_m
    core = round(min(wanted, core_room) * demand.core_turnout)
    outer = min(wanted * profile.outer_ratio, demand.outer_pavement_m * settings.outer_most_per_m)
    total = min(
        core + round(outer * demand.outer_turnout),
        max(demand.capacity - settings.headroom_people, 0),
    )
    radius_m = settings.core_radius_m
    return Budget(
        core=min(core, total),
        total=total,
        resting=int(core * profile.resting_share),
        police_share=police / field if field else 0.0,
        spacing_m=math.sqrt(PI * radius_m * radius_m / max(core, 1)),
        spawns=int(settings.spawns_per_cycle * ranges.spawn_rate_scale),
        culls=int(settings.culls_per_cycle * ranges.cull_rate_scale),
    )
