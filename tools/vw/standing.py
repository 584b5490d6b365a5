"""How someone stands with the law and with people, as one value for scripts to read."""

import attrs

from ai.law.standing.compass import compass_of, experience_of
from ai.law.standing.honor import band_of, honor_of
from ai.law.wanted.ledger import wanted_of
from vw_runtime import World


@attrs.frozen
class Standing:
    heat: float
    stars: int
    bounty: float
    fine: float  # What `pay_off` would cost.
    clears_in_s: float | None  # While they lie low.
    honor: float
    band: str
    compass: float
    experience: float


def standing_of(world: World, name: str) -> Standing:
    return Standing(
        **attrs.asdict(wanted_of(world, name)),
        honor=honor_of(world, name),
        band=band_of(world, name),
        compass=compass_of(world, name),
        experience=experience_of(world, name),
    )
