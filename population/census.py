"""The population's counters, as of the end of its last frame."""

import attrs

from vw_runtime import System


@attrs.define(eq=False)
class Census(System):
    """Read it with `world.get(Census)`. Players are in none of the counts, and the tiers'
    are as of their last ranking."""

    people: int = 0
    near: int = 0
    mid: int = 0
    far: int = 0
    spawned: int = 0  # Ambient people, since the start.
    culled: int = 0
    vehicles: int = 0  # Awake, whoever owns them.
    real_vehicles: int = 0
    dummy_vehicles: int = 0
    superdummy_vehicles: int = 0
    vehicles_in_cells: int = 0
    vehicles_lifted: int = 0  # Stuck, and put back in the cells as a last resort; since the start.
    bodyguards: int = 0
    target: int = 0  # Wanted within the core radius of the first player.
    worst_step_s: float = 0.0  # The longest that a brain goes without a full update.
    over_cap: bool = False
    faded_frames: int = 0  # How many frames in a row every camera has been faded out.
