"""Registers the wildlife's types and data."""

from vw_runtime import Registry
from vw_runtime.entities.food import FOOD_DROPPED, DropFood, Scrap, Scraps


def register(registry: Registry) -> None:
    registry.add(Scraps, Scrap, DropFood, FOOD_DROPPED)
