"""Registers buses and trains."""

from population.transit.commands import TRANSIT_COMMANDS
from population.transit.display import DISPLAY
from population.transit.events import TRANSIT_EVENTS
from population.transit.passenger import Passenger, Stage
from population.transit.run import Run
from population.transit.settings import TransitSettings
from population.transit.track_walks import Column, TrackWalker
from vw_runtime import NameStem, Reason, Registry
from vw_runtime.city.transit.feed import Mode


def register(registry: Registry) -> None:
    registry.add(Run, Passenger, Stage, Column, TrackWalker, TransitSettings)
    registry.add(Reason("transit"), Reason("timetable"), Reason("trip_ended"))
    registry.add(*TRANSIT_COMMANDS, *TRANSIT_EVENTS, *DISPLAY)
    registry.add(*(NameStem(mode.value) for mode in Mode))
