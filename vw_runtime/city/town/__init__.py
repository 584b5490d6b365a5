"""A seeded town, written as OpenStreetMap data so that it gets the same bake as a real map."""

from vw_runtime.city.town.generate import generate_town

__all__ = ["generate_town"]
