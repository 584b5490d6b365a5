"""Registers fields, signals and crossings."""

import vw_runtime.fields.display
from vw_runtime.core.registry import Registry
from vw_runtime.fields.kinds import POWER, WATER_DEPTH
from vw_runtime.fields.system import FIELD_EVENTS, Fields
from vw_runtime.motion.driving.signals import SIGNAL_EVENTS, Signals
from vw_runtime.motion.driving.signals_timing import SignalSettings


def register(registry: Registry) -> None:
    registry.add(Fields, POWER, WATER_DEPTH, *FIELD_EVENTS, *vw_runtime.fields.display.DISPLAY)
    registry.add(Signals, SignalSettings, *SIGNAL_EVENTS)
