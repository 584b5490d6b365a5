"""How props show themselves: the spheres that make them real, and what has happened to each."""

from collections.abc import Iterator

from population.conversion.converter import Converter
from vw_runtime import Inspector, Overlay, Shape, World
from vw_runtime.core.display import StoryRow
from vw_runtime.entities.props import Props


def _spheres(world: World) -> Iterator[Shape]:
    for name, (x, y, radius_m) in world.get(Converter).said.spheres.items():
        yield Shape("circle", "props kept real", [(x, y)], radius_m, label=name)


def _identity(world: World, name: str) -> dict[str, str]:
    props = world.get(Props)
    if (site := props.sites.index_of.get(name)) is None:
        return {}
    representation = props.representation(site).name.lower()
    return {"archetype": props.identity(site)[0], "representation": representation}


def _conditions(world: World) -> dict[str, dict[str, str]]:
    return {
        name: {
            "damage": f"{condition.damage:.0%}",
            "flags": ", ".join(sorted(condition.flags)) or "none",
            "carried by": condition.carrier or "nobody",
        }
        for name, condition in world.get(Props).conditions.items()
    }


DISPLAY = (
    Overlay(
        "spheres",
        "Where a script keeps props real.",
        {"props kept real": "green"},
        _spheres,
        shown=True,
    ),
    Inspector(
        "prop",
        _conditions,
        once=_identity,
        story=(
            StoryRow("prop.converted", "archetype", "{archetype}"),
            StoryRow("prop.converted", "representation", "{after}"),
            StoryRow("prop.converted", "because", "{reason}"),
        ),
    ),
)
