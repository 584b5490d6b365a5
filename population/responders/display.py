"""How units show themselves: where each is bound, and how far it has got."""

from collections.abc import Iterator

from vw_runtime import World
from vw_runtime.core.display import Inspector, Mark, Overlay, Shape
from vw_runtime.entities.call_outs import CallOuts
from vw_runtime.entities.places import is_known, locate


def _ways(world: World) -> Iterator[Shape]:
    for unit in world.get(CallOuts).units.values():
        leader = next((name for name in unit.members if is_known(world, name)), None)
        if leader is not None and unit.state in ("travelling", "arrived"):
            style, at = "by air" if unit.airborne else "on the ground", locate(world, leader)
            yield Shape("dot", style, [(0.0, 0.0)], label=unit.kind, follows=leader)
            if unit.state == "travelling":
                yield Shape("line", style, [(at.x, at.y), (unit.to.x, unit.to.y)])


def _rows(world: World) -> dict[str, dict[str, str]]:
    return {
        name: {"unit": f"{unit.id}, {unit.kind}", "state": unit.state}
        for unit in world.get(CallOuts).units.values()
        for name in (*unit.members, unit.vehicle)
        if name is not None and is_known(world, name)
    }


DISPLAY = (
    Overlay(
        "units",
        "Units that were called out, where they set out, and where they are bound.",
        {"on the ground": "blue", "by air": "sky", "set out": "grey"},
        _ways,
        every_s=0.5,
        marks=(Mark("unit.set_out", "cross", "set out", stays_s=20.0, label="{reason}"),),
    ),
    Inspector("unit", _rows, every_s=1.0),
)
