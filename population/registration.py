"""Registers the population's types and data."""

from population.commands import COMMANDS
from population.crowd_source import VISITOR
from population.crowds.commands import CROWD_COMMANDS
from population.crowds.crowd import CROWD_EVENTS, Crowd
from population.crowds.gates import Gateway
from population.crowds.settings import CrowdSettings
from population.culling import CULL_REFUSED
from population.density import PROFILES
from population.economy_commands import ECONOMY_COMMANDS
from population.lod.reasons import LOD_CHANGED, LOD_REFUSED
from population.lod.settings import LodSettings
from population.manager import GATE_CHANGED, Gate
from population.ranges import Direction
from population.requests import SPAWN_ANSWERED, Ticket
from population.residents.deviations import Deviation, Lapse
from population.residents.directory import RESIDENT
from population.residents.manager import STAYED_IN
from population.residents.settings import ResidentSettings
from population.residents.trips import Trip
from population.settings import PopulationSettings
from population.spawning import SPAWN_REFUSED, BlockedPlace, PlaceStock
from population.zones import Zone
from vw_runtime import Registry


def register(registry: Registry) -> None:
    registry.add(BlockedPlace, Direction, Gate, PlaceStock, Ticket, Zone, *PROFILES)
    registry.add(*COMMANDS, *ECONOMY_COMMANDS, CULL_REFUSED, SPAWN_ANSWERED)
    registry.add(Crowd, Gateway, CrowdSettings, *CROWD_COMMANDS, *CROWD_EVENTS)
    registry.add(Deviation, Lapse, ResidentSettings, Trip, RESIDENT, STAYED_IN)
    registry.add(PopulationSettings, LodSettings)
    registry.add(GATE_CHANGED, LOD_REFUSED, LOD_CHANGED, SPAWN_REFUSED, VISITOR)
