"""Registers memory, mood and barks."""

from ai.barks.rules import RULES
from ai.barks.system import BARK_EVENTS, BarkSettings, Said
from ai.memory import MEMORABLES, RESIDENTS_MEMORY, Fact, MemorySettings
from ai.mood import MoodSettings
from vw_runtime import Registry


def register(registry: Registry) -> None:
    registry.add(Fact, MemorySettings, MoodSettings, *MEMORABLES, RESIDENTS_MEMORY)
    registry.add(BarkSettings, Said, *RULES, *BARK_EVENTS)
