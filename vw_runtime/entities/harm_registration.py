"""Registers the types and data of harm, and of how people look."""

from vw_runtime.core.records import Reason
from vw_runtime.core.registry import Registry
from vw_runtime.entities import harm
from vw_runtime.entities.appearance_overlays import AppearanceSettings
from vw_runtime.entities.harm_commands import HARM_COMMANDS


def register(registry: Registry) -> None:
    registry.add(harm.Blow, harm.Casualty, harm.Health, harm.HarmSettings, harm.INJURY)
    registry.add(*harm.HARM_EVENTS, *HARM_COMMANDS, AppearanceSettings)
    registry.add(*map(Reason, ("fallen", "unconscious", "dead", "surplus_corpses")))
