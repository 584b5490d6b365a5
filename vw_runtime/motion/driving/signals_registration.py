"""Registers fields, signals and crossings."""

from vw_runtime.core.registry import Registry


def register(registry: Registry) -> None:
    pass
