"""The animals that have no state: they are worked out only when someone asks for poses."""

import attrs

from population.wildlife.grazers import cows, pigeons
from population.wildlife.kittiwakes import kittiwakes
from population.wildlife.settings import WildlifeSettings
from vw_runtime import World
from vw_runtime.entities.animals import Animal, Fauna


@attrs.define(eq=False)
class Wildlife(Fauna):
    def animals(self, world: World) -> list[Animal]:
        counts = world.get(WildlifeSettings)
        kinds = (counts.cows, cows), (counts.kittiwakes, kittiwakes), (counts.pigeons, pigeons)
        return [animal for count, kind in kinds if count for animal in kind(world)]
