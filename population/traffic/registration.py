"""Registers ambient traffic."""

from vw_runtime.core.registry import Registry


def register(registry: Registry) -> None:
    pass
