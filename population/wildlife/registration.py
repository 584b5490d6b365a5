"""Registers the wildlife's types and data."""

from population.wildlife.gulls import GULL, GULL_EVENTS, Gull
from population.wildlife.settings import WildlifeSettings
from vw_runtime import Overlay, Registry
from vw_runtime.core.display import Mark
from vw_runtime.entities.food import FOOD_DROPPED, DropFood, Scrap

_FOOD = Overlay(
    "food",
    "Food that was dropped, and what became of it.",
    {"dropped": "yellow", "taken": "green", "left": "grey"},
    marks=(
        Mark("food.dropped", "dot", "dropped", stays_s=15.0),
        Mark("food.taken", "cross", "taken", label="{entity}"),
        Mark("food.left", "cross", "left", label="{reason}"),
    ),
)


def register(registry: Registry) -> None:
    registry.add(Scrap, DropFood, FOOD_DROPPED, WildlifeSettings, _FOOD)
    registry.add(Gull, GULL, *GULL_EVENTS)
