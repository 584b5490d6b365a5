"""Which simulation this is."""

SIMULATION_VERSION = 1
"""Raise it with any change that makes the same slice and seed run differently."""
