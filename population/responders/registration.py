"""Registers call-outs, and the units that answer them."""

from population.responders.commands import COMMANDS
from population.responders.crews import SPAWNED, Roster, vehicle_stem
from population.responders.display import DISPLAY
from population.responders.journeys import Departure, Entrance, Journey
from population.responders.leaving import REMOVED
from population.responders.settings import ResponderSettings
from vw_runtime import NameStem, Reason, Registry
from vw_runtime.entities.call_outs import CALL_OUT_EVENTS, UNIT_KINDS, Unit


def register(registry: Registry) -> None:
    registry.add(Unit, Journey, Departure, Entrance, Roster, ResponderSettings)
    registry.add(*UNIT_KINDS, *CALL_OUT_EVENTS, *COMMANDS, *DISPLAY)
    stems = [kind.stem for kind in UNIT_KINDS]
    stems += [vehicle_stem(kind.vehicle) for kind in UNIT_KINDS if kind.vehicle]
    known = registry.all(NameStem.category)
    registry.add(*(NameStem(stem) for stem in dict.fromkeys(stems) if stem not in known))
    reasons = (SPAWNED, REMOVED, "deployed", "no_unit")
    registry.add(*(Reason(name) for name in reasons if name not in registry.all(Reason.category)))
