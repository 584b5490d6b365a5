"""Turning a recording back into a slice."""
