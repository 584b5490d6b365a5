"""Registers vehicles' entities and commands."""

from vw_runtime.core.registry import Registry


def register(registry: Registry) -> None:
    pass
