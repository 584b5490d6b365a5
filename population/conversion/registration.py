"""Registers the types and data of props and their conversion."""

from population.conversion.commands import PROP_COMMANDS, PROP_DAMAGED
from population.conversion.converter import CONVERSION_EVENTS, Deferral
from population.conversion.facts import Circumstances
from population.conversion.settings import ConversionSettings
from population.conversion.verdict import Request, Resolution
from vw_runtime import Registry
from vw_runtime.entities.props import PROP_STEMS, Condition, Prop, PropSettings, Representation


def register(registry: Registry) -> None:
    registry.add(Prop, Condition, Representation, PropSettings, *PROP_STEMS)
    registry.add(Circumstances, Deferral, Request, Resolution, ConversionSettings)
    registry.add(*PROP_COMMANDS, *CONVERSION_EVENTS, PROP_DAMAGED)
