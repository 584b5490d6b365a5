"""How a resident's day shows in the inspector."""

from population.residents.asking import Address, day_of
from population.residents.directory import number_of
from population.residents.manager import Residents
from vw_runtime import Inspector, World


def _place(address: Address) -> str:
    return f"{address.name} ({address.kind})" if address.name else address.kind


def _day(world: World, name: str) -> dict[str, str]:
    if number_of(name) not in world.get(Residents).awake:
        return {}
    day = day_of(world, name)
    walks = {f"{walk.leaves:%H:%M}": f"to {_place(walk.end)}" for walk in day.walks}
    return {"lives as": day.archetype, **walks}


DISPLAY = (Inspector("day", once=_day),)
