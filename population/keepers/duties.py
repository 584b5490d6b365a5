"""Who keeps a venue, and where its hours and its state want them."""

import enum

import attrs

from vw_runtime import NameStem, Settings, World, setting
from vw_runtime.entities.venues import Venues

KEEPER = NameStem("keeper")


@attrs.frozen
class KeeperSettings(Settings):
    registered_as = "keepers"

    cycle_s: float = setting(1.0, "How often keepers are looked at.", low=0.001)
    within_m: float = setting(70.0, "The keeper of a venue this near a player can be seen.")
    most_awake: int = setting(24, "The most keepers in the street, for each player.")
    early_s: float = setting(120.0, "The longest before opening that one appears.")
    comes_from_m: float = setting(35.0, "About how far from the door they come and go unseen.")
    come_out_s: float = setting(8.0, "The longest that one takes to come out.")
    leave_by_s: float = setting(30.0, "So long after a venue shuts, its keeper has left.")
    lock_up_s: float = setting(4.0, "How long one stands at the door to lock up.")
    stand_aside_m: float = setting(2.0, "How far to the side of the door one stands.")


class Duty(enum.Enum):
    OFF = "off"
    OPEN_UP = "open_up"
    INSIDE = "inside"
    OUTSIDE = "no_power"
    CLOSE = "closing"
    GET_OUT = "evacuated"


def keeper_of(place: int) -> str:
    return f"{KEEPER.name}-{place + 1}"


def duty_at(world: World, place: int) -> tuple[Duty, int | None]:
    """With the record behind it, if there is one."""
    venues, settings = world.get(Venues), world.get(KeeperSettings)
    is_open, since_s, until_s = venues.spell(world, place)
    reason, promptness = venues.why_shut(world, place), _promptness(world, place)
    if reason == "demolished" or place in venues.unkept:
        return Duty.OFF, None
    if reason == "evacuated":
        evacuation = venues.evacuations[place]
        is_fresh = (world.frame - evacuation.frame) * world.dt <= settings.leave_by_s
        return Duty.GET_OUT if is_open and is_fresh else Duty.OFF, evacuation.record
    if venues.is_flooded(world, place):
        return Duty.INSIDE if is_open else Duty.OFF, None
    if not is_open:
        if since_s <= settings.leave_by_s:
            return Duty.CLOSE if since_s >= promptness * settings.come_out_s else Duty.INSIDE, None
        is_due = until_s <= settings.early_s * (1 - promptness / 3)
        return Duty.OPEN_UP if is_due else Duty.OFF, None
    if (upset := venues.upsets.get(place)) is None:
        return Duty.INSIDE, None
    is_out = (world.frame - upset.frame) * world.dt >= promptness * settings.come_out_s
    return Duty.OUTSIDE if place in venues.dark and is_out else Duty.INSIDE, upset.record


def quiet_for_s(world: World, place: int) -> float:
    """For at least this long, its hours alone will not bring its keeper into the street."""
    is_open, since_s, until_s = world.get(Venues).spell(world, place)
    settings = world.get(KeeperSettings)
    if is_open:
        return until_s
    return 0.0 if since_s <= settings.leave_by_s else until_s - settings.early_s


def _promptness(world: World, place: int) -> float:
    return world.draws.unit("keeper's delay", index=place)
