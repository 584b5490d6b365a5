"""Registers ambient traffic."""

from population.traffic.settings import TrafficSettings
from vw_runtime.core.registry import Registry


def register(registry: Registry) -> None:
    registry.add(TrafficSettings)
