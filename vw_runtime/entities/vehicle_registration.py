"""Registers vehicles' types and data."""

from vw_runtime.core.records import Reason
from vw_runtime.core.registry import Registry
from vw_runtime.entities.cabins import Cabin
from vw_runtime.entities.crashes import CRASH_EVENTS
from vw_runtime.entities.occupants import OCCUPANT_EVENTS
from vw_runtime.entities.vehicle_display import DISPLAY
from vw_runtime.entities.vehicle_models import VEHICLE_MODELS
from vw_runtime.entities.vehicle_settings import CrashSettings, VehicleSettings
from vw_runtime.entities.vehicles import VEHICLE_CLAIMED, Vehicle
from vw_runtime.motion.driving.wheel_bodies import WheelSettings

_REASONS = (  # For coming, going and refusing.
    *("vehicle_real", "vehicle_dummy", "cleared"),
    *("in_vehicle", "on_foot", "no_driver", "not_drivable", "no_room"),
)


def register(registry: Registry) -> None:
    registry.add(Vehicle, Cabin, *VEHICLE_MODELS)
    registry.add(CrashSettings, VehicleSettings, WheelSettings)
    registry.add(VEHICLE_CLAIMED, *OCCUPANT_EVENTS, *CRASH_EVENTS, *DISPLAY)
    registry.add(*map(Reason, _REASONS))
