"""Registers driving."""

from vw_runtime.core.registry import Registry
from vw_runtime.motion.driving.display import DISPLAY
from vw_runtime.motion.driving.events import DRIVING_EVENTS
from vw_runtime.motion.driving.itineraries import Itineraries
from vw_runtime.motion.driving.settings import DrivingSettings


def register(registry: Registry) -> None:
    registry.add(DrivingSettings, Itineraries, *DRIVING_EVENTS, *DISPLAY)
