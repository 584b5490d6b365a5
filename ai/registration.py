"""Registers the AI's types and data."""

from ai.commands import COMMANDS
from ai.decision import DecisionSettings
from ai.events import EVENT_IGNORED, Event
from ai.intelligence import BrainSettings, Mind
from ai.perception.panic import PanicSettings
from ai.perception.system import PERCEPTION_EVENTS
from ai.player_commands import PLAYER_COMMANDS
from ai.responses import RESPONSES
from ai.slots import Slot, SlotState, Source
from ai.task import Finish, Tree
from ai.tasks.driving import DRIVE_ARRIVED, Cruise, Drive, DriveTo, PullUp, Ride, SpeedAway
from ai.tasks.entering import EnterVehicle
from ai.tasks.keeping import KeepShop
from ai.tasks.movement import FollowErrand, FollowField, MoveAway, MoveTo, Pace, Roam
from ai.tasks.played import HostMoved, Move, PlaySettings
from ai.tasks.reactions import Flee, ReactionSettings, Startle, Watch
from ai.tasks.routine import (
    ROUTINE_EVENTS,
    Errand,
    Evacuate,
    FollowCrowd,
    Phone,
    Rest,
    Stand,
    WalkTo,
    Wander,
)
from ai.trees import Trees
from ai.vehicle_commands import VEHICLE_COMMANDS
from vw_runtime import Registry


def register(registry: Registry) -> None:
    registry.add(Mind, Event, Finish, Slot, SlotState, Source, Tree, Trees, *COMMANDS)
    registry.add(Rest, Stand, Wander, WalkTo, Phone, Flee, Watch, Startle)
    registry.add(FollowCrowd, Evacuate, Errand, FollowErrand, KeepShop)
    registry.add(EnterVehicle, Ride, Drive, DriveTo, Cruise, PullUp, SpeedAway)
    registry.add(DRIVE_ARRIVED, *VEHICLE_COMMANDS)
    registry.add(Move, HostMoved, PlaySettings, *PLAYER_COMMANDS)
    registry.add(FollowField, MoveTo, Roam, MoveAway, Pace, *RESPONSES)
    registry.add(BrainSettings, DecisionSettings, PanicSettings, ReactionSettings)
    registry.add(EVENT_IGNORED, *PERCEPTION_EVENTS, *ROUTINE_EVENTS)
