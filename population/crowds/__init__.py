"""Crowds that an event sets moving: out of a building, or away from danger."""
