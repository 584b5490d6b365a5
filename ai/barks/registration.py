"""Registers memory, mood and barks."""

from ai.memory import MEMORABLES, Fact, MemorySettings
from ai.mood import MoodSettings
from vw_runtime import Registry


def register(registry: Registry) -> None:
    registry.add(Fact, MemorySettings, MoodSettings, *MEMORABLES)
