"""A cue's `only_if`: whether someone's standing lets it fire."""

from ai.law.standing.compass import compass_of
from ai.law.standing.honor import band_of
from vw.slices.model import Gate
from vw_runtime import World
from vw_runtime.entities.cameras import Cameras


def why_shut(gate: Gate, world: World) -> str:
    """Empty if the gate is open."""
    rigs = world.get(Cameras).rigs
    if gate.who is None and not rigs:
        return "there was no player"
    name = gate.who or rigs[0].name
    band, compass = band_of(world, name), compass_of(world, name)
    if gate.band is not None and band not in gate.bands:
        return f"the band of {name} was {band}"
    if not gate.compass_from <= compass <= gate.compass_to:
        return f"the compass of {name} was {compass:.3g}"
    return ""
