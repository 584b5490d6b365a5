"""Thin entities, and the values through which the population and the AI talk."""
