"""Registers standing's types and data."""

from ai.law.standing import honor
from vw_runtime import Registry


def register(registry: Registry) -> None:
    registry.add(honor.HonorSettings, honor.Standing, honor.HONOR_CHANGED, *honor.DEEDS)
