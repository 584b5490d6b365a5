"""Quantities that can be sampled anywhere in the city."""
