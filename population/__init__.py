"""Who exists, as what, and at what cost. It runs nobody's AI."""

from population.census import Census
from population.occupancy import occupancy_of
from population.residents.asking import day_of, whereabouts
from population.traffic.emergency import request_vehicle

__all__ = ["Census", "day_of", "occupancy_of", "request_vehicle", "whereabouts"]
