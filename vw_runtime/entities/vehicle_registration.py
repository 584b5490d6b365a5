"""Registers vehicles' entities and commands."""

from vw_runtime.core.registry import Registry
from vw_runtime.entities.cabins import Cabin, Cabins
from vw_runtime.entities.occupants import OCCUPANT_EVENTS
from vw_runtime.entities.vehicle_models import VEHICLE_MODELS
from vw_runtime.entities.vehicles import Vehicle


def register(registry: Registry) -> None:
    registry.add(Vehicle, Cabin, Cabins, *VEHICLE_MODELS, *OCCUPANT_EVENTS)
