"""Registers keepers, and what they write in the journal."""

from population.keepers.display import DISPLAY
from population.keepers.duties import KEEPER, KeeperSettings
from population.keepers.manager import Keeper
from vw_runtime import Link, Reason, Registry, StoryEvent

KEEPER_EVENTS = (
    StoryEvent(
        "keeper.opened",
        "A keeper opened their venue, near a player.",
        ("venue",),
        reasons=(),
        says="{entity} opened {venue}",
    ),
    StoryEvent(
        "keeper.stepped_out",
        "A keeper came out of their venue, near a player.",
        ("venue",),
        reasons=("closing", "no_power", "evacuated"),
        says="{entity} stepped out of {venue}",
    ),
    StoryEvent(
        "keeper.closed",
        "A keeper locked up.",
        ("venue",),
        reasons=(),
        says="{entity} closed {venue}",
        follows=(Link("keeper.stepped_out", {"reason": ("closing",)}),),
    ),
    StoryEvent(
        "keeper.gave_up",
        "A keeper could not get to their door.",
        ("venue",),
        reasons=("no_way",),
        says="{entity} could not get to {venue}",
        instead_of=("keeper.opened", "keeper.closed"),
    ),
)


def register(registry: Registry) -> None:
    registry.add(Keeper, KeeperSettings, KEEPER, *KEEPER_EVENTS, *DISPLAY)
    registry.add(*map(Reason, ("opening", "on_duty", "off_duty", "went_home")))
