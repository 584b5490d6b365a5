"""Registers buses and trains."""

from vw_runtime.core.registry import Registry


def register(registry: Registry) -> None:
    pass
