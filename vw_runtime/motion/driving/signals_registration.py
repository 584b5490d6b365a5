"""Registers fields, signals and crossings."""

import vw_runtime.fields.display
import vw_runtime.motion.driving.signals_display
from vw_runtime.core.registry import Registry
from vw_runtime.fields.kinds import POWER, WATER_DEPTH
from vw_runtime.fields.system import FIELD_EVENTS
from vw_runtime.motion.driving.crossings_state import CrossingSettings
from vw_runtime.motion.driving.events import CROSSING_EVENTS, SIGNAL_EVENTS
from vw_runtime.motion.driving.signals_timing import SignalSettings


def register(registry: Registry) -> None:
    registry.add(POWER, WATER_DEPTH, *FIELD_EVENTS, *vw_runtime.fields.display.DISPLAY)
    registry.add(SignalSettings, *SIGNAL_EVENTS)
    registry.add(CrossingSettings, *CROSSING_EVENTS)
    registry.add(*vw_runtime.motion.driving.signals_display.DISPLAY)
