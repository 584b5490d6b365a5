"""Registers ambient traffic."""

from population.traffic.adding import AddVehicle
from population.traffic.boundary import CAR
from population.traffic.commands import QUEUE_MEASURED, TRAFFIC_COMMANDS
from population.traffic.display import DISPLAY
from population.traffic.emergency import EMERGENCY_EVENTS, EMERGENCY_NAMES, Call
from population.traffic.link_classes import LinkClasses
from population.traffic.manager import TRAFFIC_COUNTED
from population.traffic.settings import TrafficSettings
from vw_runtime.core.records import Reason
from vw_runtime.core.registry import Registry

_REASONS = ("materialised", "dissolved", "parked", "portal", "stuck")


def register(registry: Registry) -> None:
    registry.add(TrafficSettings, LinkClasses, Call, AddVehicle)
    registry.add(*TRAFFIC_COMMANDS, TRAFFIC_COUNTED, QUEUE_MEASURED, *EMERGENCY_EVENTS)
    registry.add(*(Reason(name) for name in _REASONS))
    registry.add(CAR, *EMERGENCY_NAMES, *DISPLAY)
