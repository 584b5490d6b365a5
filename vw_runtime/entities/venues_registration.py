"""Registers shops, cafes, restaurants and pubs."""

from vw_runtime.core.registry import Registry
from vw_runtime.entities.venues import Evacuation, Robbery, Upset, Visit
from vw_runtime.entities.venues_commands import VENUE_COMMANDS, VENUE_REFUSALS
from vw_runtime.entities.venues_events import VENUE_EVENTS
from vw_runtime.entities.venues_kinds import VENUE_KINDS, VenueSettings


def register(registry: Registry) -> None:
    registry.add(Evacuation, Robbery, Upset, Visit, VenueSettings, *VENUE_KINDS, *VENUE_EVENTS)
    registry.add(*VENUE_COMMANDS, *VENUE_REFUSALS)
