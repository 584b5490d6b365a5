"""Registers the types and data of everything below the population and the AI."""

from vw_runtime.core.registry import Registry
from vw_runtime.entities.arrivals import DOOR_USED
from vw_runtime.entities.backdrop import BACKDROPS, SceneSettings
from vw_runtime.entities.cameras import CameraSettings, Rig
from vw_runtime.entities.commands import COMMANDS
from vw_runtime.entities.field_commands import FIELD_COMMANDS
from vw_runtime.entities.ground_commands import GROUND_COMMANDS
from vw_runtime.entities.identity import ARCHETYPES, PERSONALITIES
from vw_runtime.entities.moves import MoveSettings
from vw_runtime.entities.ped import Ped, PoolSettings
from vw_runtime.entities.people import TASK_EVENTS
from vw_runtime.entities.stimuli import STIMULUS_KINDS, STIMULUS_RAISED, Stimulus
from vw_runtime.motion.errands import ClosedErrand, Destination
from vw_runtime.motion.flows import FlowSettings
from vw_runtime.motion.legs import Legs
from vw_runtime.motion.routes import Routes
from vw_runtime.motion.walkers import SteeringSettings
from vw_runtime.motion.walking import PATH_FAILED, WalkingSettings
from vw_runtime.navigation.answers import Position
from vw_runtime.navigation.ground import GROUND_EVENTS, Demolition, GroundSettings
from vw_runtime.navigation.navigator import NavigationSettings
from vw_runtime.navigation.overlay import Obstacle, Overlay


def register(registry: Registry) -> None:
    registry.add(Ped, PoolSettings, Position, Rig, Stimulus, *COMMANDS)
    registry.add(CameraSettings, FlowSettings, MoveSettings, NavigationSettings, WalkingSettings)
    registry.add(Obstacle, Overlay, *GROUND_COMMANDS, *FIELD_COMMANDS, *GROUND_EVENTS)
    registry.add(Demolition, GroundSettings)
    registry.add(*ARCHETYPES, *PERSONALITIES, *STIMULUS_KINDS, *BACKDROPS, SceneSettings)
    registry.add(STIMULUS_RAISED, *TASK_EVENTS)
    registry.add(ClosedErrand, Destination, Legs)
    registry.add(Routes, SteeringSettings, PATH_FAILED, DOOR_USED)
