"""Registers perception's types and data."""

from ai.perception.contagion import SocialSettings
from ai.perception.earshot import Reached
from ai.perception.hazards import HAZARDS, EnvironmentSettings
from ai.perception.runners import Runner
from ai.perception.senses import CLASSES
from ai.perception.sight import SightSettings
from ai.perception.walls import MATERIALS, SoundSettings
from vw_runtime import Registry


def register(registry: Registry) -> None:
    registry.add(Reached, Runner, SocialSettings, SightSettings, SoundSettings, EnvironmentSettings)
    registry.add(*CLASSES, *MATERIALS, *HAZARDS)
