"""What each person's upper body is doing. It follows from the world, and changes nothing in it."""

import attrs
import numpy as np

from vw_runtime.city.sight import SightGrid, inside_building
from vw_runtime.core.draws import unit
from vw_runtime.core.jit import Ints, Row, Table, lean_kernel
from vw_runtime.core.tuning import Settings, setting
from vw_runtime.core.world import World
from vw_runtime.entities.ped import NO_ROW, Ped
from vw_runtime.entities.people import Activity
from vw_runtime.fields.kinds import Field, sample
from vw_runtime.fields.system import Fields
from vw_runtime.motion.bodies import PED, Bodies
from vw_runtime.navigation.ground import Ground

OVERLAYS = ("none", "phone", "cigarette", "umbrella", "carry")
_NONE, _PHONE, _CIGARETTE, UMBRELLA, _CARRY = range(len(OVERLAYS))
_OF_ITEM = {"phone": _PHONE, "cigarette": _CIGARETTE}
_TOO_BUSY = (Activity.FLEE, Activity.EVACUATE, Activity.PATROL, Activity.INVESTIGATE)
_TOO_BUSY_BITS = sum(1 << activity for activity in (*_TOO_BUSY, Activity.FIGHT))
_SHELTER = int(Activity.SHELTER)


@attrs.frozen
class AppearanceSettings(Settings):
    registered_as = "appearance"

    umbrella_share: float = setting(0.6, "The share of people who have an umbrella.", high=1)
    first_umbrella_rain: float = setting(0.05, "The rain at which the first one opens.", high=1)
    last_umbrella_rain: float = setting(0.5, "The rain at which the last one does.", high=1)
    sheltered_from: float = setting(0.5, "The shelter under which it stays furled.", low=0.01)
    run_from_mps: float = setting(2.2, "The speed from which someone is drawn running.")
    limp_from: float = setting(0.3, "The damage from which someone is drawn limping.", low=0.01)
    most_ragdolls: int = setting(12, "The most ragdolls for each player.")
    ragdoll_s: float = setting(2.0, "How long someone who goes down is a ragdoll.")
    glance_m: float = setting(4.0, "Near people look at a player who is this close, ahead.")


def items_in_hand(world: World) -> dict[int, str]:
    """By row. Only those with a brain can have taken anything in hand."""
    return {
        each.row: each.brain.item
        for each in world.entities()
        if isinstance(each, Ped) and each.brain and each.brain.item and each.row != NO_ROW
    }


def overlays_of(world: World, items: dict[int, str]) -> Ints:
    """For each row of the bodies, an index into `OVERLAYS`."""
    bodies = world.get(Bodies)
    overlays = np.zeros(len(bodies.rows), np.int64)
    rain = world.get(Fields).field(world, "rain")
    if rain.usual > 0.0 or rain.patches["value"].any():
        _open_umbrellas(
            bodies.rows,
            rain,
            world.get(Fields).field(world, "shelter"),
            world.get(Ground).sight,
            world.tuning.row(world.get(AppearanceSettings)),
            world.draws.stream("umbrella"),
            overlays,
        )
    for row, item in items.items():
        overlays[row] = _NONE if bodies.cells.condition[row] else _OF_ITEM.get(item, _CARRY)
    return overlays


@lean_kernel
def _open_umbrellas(
    rows: Table,
    rain: Field,
    shelter: Field,
    sight: SightGrid,
    settings: Row,
    stream: int,
    overlays: Ints,
) -> None:
    first, last = settings["first_umbrella_rain"], settings["last_umbrella_rain"]
    for row in range(len(rows)):
        body = rows[row]
        if body["kind"] != PED or body["condition"] or body["riding"] or body["level"] < 0:
            continue
        is_under_cover = body["activity"] == _SHELTER and body["speed"] == 0.0
        opens_at = first + (last - first) * unit(stream, body["key"], 1)
        if (
            not (is_under_cover or _TOO_BUSY_BITS >> body["activity"] & 1)
            and unit(stream, body["key"], 0) < settings["umbrella_share"]
            and sample(rain, body["x"], body["y"]) > opens_at
            and sample(shelter, body["x"], body["y"]) < settings["sheltered_from"]
            and (body["level"] > 0 or inside_building(sight, body["x"], body["y"]) < 0)
        ):
            overlays[row] = UMBRELLA
