"""The commands that a client may give, with what it may say in them and how often.

Nothing else reaches the simulation from a socket: no command of a plugin, and none that adds
people, vehicles or props. Whatever these leave in the world ends by itself.
"""

from collections.abc import Mapping
from typing import Any

import attrs

from vw.live.limits import Rate
from vw.live.protocol import ProtocolError
from vw_runtime import Command

_LONGEST_TEXT = 120
_PLACES = ("at", "to", "about")
_OFF_MAP_M = 50.0

# Rations are by player, on the simulation's clock. Commands of one ration share it.
RATIONS = {
    "control": Rate(240, 480),
    "errand": Rate(2, 10),
    "deed": Rate(2, 10),
    "weather": Rate(2, 10),
    "jump": Rate(0.5, 4),
    "disaster": Rate(0.1, 3),
}
# A jump refills a street, which takes many frames' work. So all players share these as well.
SHARED_RATIONS = {"jump": Rate(0.5, 8), "disaster": Rate(0.2, 6)}
LONGEST_FADE_S = 3.0  # Behind a fade, the population works in every frame.


@attrs.frozen
class Allowance:
    ration: str
    own: str | None = "target"  # The argument that is always the client's player.
    most: Mapping[str, float] = attrs.Factory(dict)


_CONTROL, _ERRAND = Allowance("control"), Allowance("errand")
_TRIP, _DEED = Allowance("errand", most={"speed": 40}), Allowance("deed", "by")
_RELIEF = Allowance("weather", None)

ALLOWED: Mapping[str, Allowance] = {
    **dict.fromkeys(("move", "place", "look", "steer", "set_camera"), _CONTROL),
    **dict.fromkeys(("walk_to", "wander", "drive_to", "cruise"), _TRIP),
    **dict.fromkeys(("stand", "sit", "phone", "enter_vehicle", "leave_vehicle"), _ERRAND),
    **dict.fromkeys(("board", "alight", "ride", "buy", "pay_off"), _ERRAND),
    **dict.fromkeys(("crime", "attack", "gunshot", "shout"), _DEED),
    "noise": Allowance("deed", "by", {"loudness": 4}),
    "rob": Allowance("deed"),
    **dict.fromkeys(("set_weather", "reset_weather", "put_out", "restore_power", "drain"), _RELIEF),
    "teleport": Allowance("jump"),
    "explosion": Allowance("disaster", "by"),
    "fire": Allowance("disaster", None, {"radius_m": 12, "seconds": 120}),
    "flood": Allowance("disaster", None, {"radius_m": 60, "depth_m": 2, "seconds": 120}),
    "power_cut": Allowance("disaster", None, {"radius_m": 300, "seconds": 120}),
}


def allowance_of(command: str) -> Allowance:
    if command not in ALLOWED:
        raise ProtocolError(
            "not_allowed", f"a client may not give {command[:40]!r}; welcome lists the commands"
        )
    return ALLOWED[command]


def refuse_misplaced(command: type[Command], sent: Mapping[str, Any]) -> None:
    """Ignored like other unknown keys, an argument would leave the command to do something else."""
    for key in attrs.fields_dict(command):
        if sent.get(key) is not None:
            raise ProtocolError("bad_arguments", f"{key!r} belongs inside 'arguments'")


def ration_of(command: str, arguments: Mapping[str, Any]) -> str:
    is_fade = command == "set_camera" and arguments.get("faded") is True
    return "jump" if is_fade else ALLOWED[command].ration


def permitted(
    allowance: Allowance,
    given: Mapping[str, Any],
    player: str,
    bounds: tuple[float, float, float, float],
) -> dict[str, Any]:
    """The arguments to carry it out with. Their types are for `Simulation.do` to check."""
    arguments = dict(given)
    if allowance.own is not None:
        if arguments.get(allowance.own) not in (None, player):
            raise ProtocolError(
                "not_allowed", f"{allowance.own!r} can only be your own player; leave it out"
            )
        arguments[allowance.own] = player
    if "seconds" in allowance.most and arguments.get("seconds") is None:
        arguments["seconds"] = allowance.most["seconds"]  # Or it might never end.
    for name, value in arguments.items():
        if len(name) > _LONGEST_TEXT or (isinstance(value, str) and len(value) > _LONGEST_TEXT):
            raise ProtocolError("bad_arguments", f"text may have {_LONGEST_TEXT} characters")
        most = allowance.most.get(name)
        if most is not None and isinstance(value, int | float) and value > most:
            raise ProtocolError("bad_arguments", f"{name!r} may be at most {most:g} from a client")
        if name in _PLACES:
            require_on_map(value, bounds)
    return arguments


def require_on_map(place: object, bounds: tuple[float, float, float, float]) -> None:
    match place:
        case [int(x) | float(x), int(y) | float(y)]:
            west, south, east, north = bounds
            margin = _OFF_MAP_M
            if not (west - margin <= x <= east + margin and south - margin <= y <= north + margin):
                raise ProtocolError(
                    "bad_arguments",
                    f"this is off the map, which spans x {west:.0f} to {east:.0f} "
                    f"and y {south:.0f} to {north:.0f}",
                )
