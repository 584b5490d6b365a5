"""How smart objects show themselves: their slots, free and held."""

from collections.abc import Iterator

from vw_runtime import Overlay, Shape, World
from vw_runtime.entities.cameras import Cameras
from vw_runtime.entities.offers import Offers
from vw_runtime.entities.reservations import Reservations
from vw_runtime.entities.smart_objects import BENCH, ObjectKind, SmartObject
from vw_runtime.motion.bodies import Bodies

_WITHIN_M = 70.0
_SLOT_M = 0.35


def _near_players(world: World) -> dict[SmartObject, None]:
    bodies, offers = world.get(Bodies), world.get(Offers)
    rows = [bodies.row_of[r.name] for r in world.get(Cameras).rigs if r.name in bodies.row_of]
    return {
        thing: None
        for at in map(bodies.position, rows)
        for kind in world.tuning.all(ObjectKind)
        for thing in offers.around(world, kind, at.x, at.y, _WITHIN_M)
        if offers.is_usable(world, thing)
    }


def _slots(world: World) -> Iterator[Shape]:
    held = world.get(Reservations).holders
    points: dict[str, list[tuple[float, float]]] = {"free": [], "held": []}
    for thing in _near_players(world):
        slots = world.get(Offers).slots(world, thing)
        for offer in slots:
            points["held" if offer.slot in held else "free"].append((offer.at.x, offer.at.y))
        if thing.kind != BENCH and any(offer.slot in held for offer in slots):
            yield Shape("cross", "held", [(thing.at.x, thing.at.y)], label=thing.kind)
    for style, found in points.items():
        if found:
            yield Shape("circle", style, found, _SLOT_M)


DISPLAY = (
    Overlay(
        "slots",
        "Where people near a player can sit, queue, smoke, shelter or watch.",
        {"free": "green", "held": "orange"},
        _slots,
    ),
)
