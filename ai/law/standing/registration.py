"""Registers standing's types and data."""

from ai.law.standing import commands, compass, encounter_kinds, encounters, greetings, honor
from vw_runtime import Reason, Registry


def register(registry: Registry) -> None:
    registry.add(honor.HonorSettings, honor.Standing, honor.HONOR_CHANGED)
    registry.add(*honor.DEEDS, *honor.TREATMENTS)
    registry.add(compass.CompassSettings, *compass.AXES, *compass.SCORES, *compass.COMPASS_EVENTS)
    registry.add(greetings.GreetingSettings, *greetings.GREETING_EVENTS)
    registry.add(encounter_kinds.EncounterSettings, encounters.Encounter, encounters.Accost)
    registry.add(*encounter_kinds.ENCOUNTER_KINDS, *encounter_kinds.CAST)
    registry.add(*encounter_kinds.ENCOUNTER_EVENTS)
    registry.add(*commands.COMMANDS, *map(Reason, ("encounter", *commands.REFUSALS)))
