"""How venues and their keepers show themselves."""

from collections.abc import Iterator

from population.keepers.duties import duty_at, keeper_of
from population.keepers.manager import Keepers
from vw_runtime import Inspector, Mark, Overlay, Shape, StoryRow, World
from vw_runtime.entities.cameras import Cameras
from vw_runtime.entities.venues import Venues

_DRAWN_WITHIN_M, _NAMED_WITHIN_M = 200.0, 40.0


def _state(world: World, place: int) -> tuple[str, str]:
    """Its style, and the words for it."""
    venues = world.get(Venues)
    count, capacity = venues.count(world, place), venues.capacity(world, place)
    reason, robbed = venues.why_shut(world, place), ", robbed" * venues.robbed(place)
    if reason == "closed":
        return "closed", f"closed{robbed}"
    words = f"{count}/{capacity}{robbed}"
    if reason:
        return "shut", f"{reason.replace('_', ' ')}, {words}"
    return "full" if count >= capacity else "open", words


def _venues(world: World) -> Iterator[Shape]:
    venues, rigs = world.get(Venues), world.get(Cameras).rigs
    named = {place for rig in rigs for place in venues.near(rig.x, rig.y, _NAMED_WITHIN_M)}
    for place in {p: None for rig in rigs for p in venues.near(rig.x, rig.y, _DRAWN_WITHIN_M)}:
        (style, words), site = _state(world, place), venues.site(place)
        label = f"{venues.name(place)}: {words}" if place in named else words * (style != "closed")
        yield Shape("cell", style, [(site.x, site.y)], 0.8, label=label)


def _keepers(world: World) -> dict[str, dict[str, str]]:
    return {
        keeper_of(place): {
            "keeps": world.get(Venues).name(place),
            "its state": _state(world, place)[1],
            "duty": duty_at(world, place)[0].name.lower().replace("_", " "),
        }
        for place in world.get(Keepers).awake
    }


DISPLAY = (
    Overlay(
        "venues",
        "Shops, cafes, restaurants and pubs near a player: open or shut, and how many are inside.",
        {
            "open": "green",
            "full": "orange",
            "closed": "grey",
            "shut": "red",
            "turned away": "purple",
        },
        _venues,
        every_s=2.0,
        marks=[Mark("venue.refused", "cross", "turned away", label="{reason}")],
    ),
    Inspector(
        "venue",
        _keepers,
        story=[
            StoryRow("venue.entered", "last visit", "{venue}"),
            StoryRow("venue.refused", "turned away", "{venue}: {reason}"),
            StoryRow("venue.robbed", "robbed", "{venue}"),
        ],
    ),
)
