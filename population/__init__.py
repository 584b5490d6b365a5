"""Who exists, as what, and at what cost. It runs nobody's AI."""

from population.census import Census
from population.occupancy import occupancy_of
from population.residents.asking import day_of, whereabouts
from population.traffic.emergency import request_vehicle
from vw_runtime.entities.call_outs import UnitKind

__all__ = ["Census", "UnitKind", "day_of", "occupancy_of", "request_vehicle", "whereabouts"]
