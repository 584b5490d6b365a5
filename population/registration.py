"""Registers the population's types and data."""

from population.commands import COMMANDS
from population.crowd_source import VISITOR
from population.crowds.commands import CROWD_COMMANDS
from population.crowds.crowd import CROWD_EVENTS, Crowd
from population.crowds.gates import Gateway
from population.crowds.settings import CrowdSettings
from population.lod.manager import LOD_CHANGED
from population.lod.settings import LodSettings
from population.manager import GATE_CHANGED, Gate
from population.ranges import Direction
from population.settings import PopulationSettings
from population.spawning import SPAWN_REFUSED, BlockedPlace, Spawner
from vw_runtime import Registry


def register(registry: Registry) -> None:
    registry.add(BlockedPlace, Direction, Gate, Spawner, *COMMANDS)
    registry.add(Crowd, Gateway, CrowdSettings, *CROWD_COMMANDS, *CROWD_EVENTS)
    registry.add(PopulationSettings, LodSettings)
    registry.add(GATE_CHANGED, LOD_CHANGED, SPAWN_REFUSED, VISITOR)
